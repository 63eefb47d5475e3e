import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { init } from 'echarts';

export interface Line {
  readonly name: string;
  readonly points: readonly (readonly [x: number, y: number])[];
}

export interface Plot {
  readonly title: string;
  /** Says whether the figures are from real engines or simulated. */
  readonly subtitle: string;
  readonly x: string;
  readonly y: string;
  /** Ours comes last, and stands out. */
  readonly lines: readonly Line[];
}

const OTHERS = ['#6b7280', '#d97706', '#7c3aed'];
const OURS = '#0b7285';

/** Writes `docs/NAME.svg`. The background is white, so that it reads on a dark page too. */
export function drawPlot(name: string, { title, subtitle, x, y, lines }: Plot): void {
  const chart = init(null, null, { renderer: 'svg', ssr: true, width: 720, height: 380 });
  chart.setOption({
    animation: false,
    backgroundColor: '#fff',
    textStyle: { fontFamily: 'sans-serif' },
    title: { text: title, subtext: subtitle, left: 16, top: 8 },
    grid: { left: 70, right: 220, top: 76, bottom: 52 },
    xAxis: { name: x, nameLocation: 'middle', nameGap: 28, max: 'dataMax' },
    yAxis: { name: y, nameLocation: 'middle', nameGap: 46 },
    series: lines.map(({ name, points }, i) => {
      const isOurs = i === lines.length - 1;
      const color = isOurs ? OURS : OTHERS[i % OTHERS.length];
      return {
        type: 'line',
        name,
        data: points.map((point) => [...point]),
        color,
        symbol: 'circle',
        symbolSize: 7,
        lineStyle: { width: isOurs ? 3 : 2 },
        endLabel: { show: true, formatter: name, color, fontSize: 13, fontWeight: isOurs ? 'bold' : 'normal' },
        labelLayout: { moveOverlap: 'shiftY' },
      };
    }),
  });
  writeFileSync(join(__dirname, '../docs', `${name}.svg`), chart.renderToSVGString());
  chart.dispose();
}
