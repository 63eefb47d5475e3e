import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawLinePlot, type Plot } from '../src/cli/line-plot';

export type { Line } from '../src/cli/line-plot';

/** Writes `docs/NAME.svg`. */
export function drawPlot(name: string, plot: Plot): void {
  writeFileSync(join(__dirname, '../docs', `${name}.svg`), drawLinePlot(plot));
}
