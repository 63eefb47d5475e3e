import { drawPlot } from '../plot';
import { type Case, PLOTTED } from './cases';
import type { Results } from './report';

export function plotLag(cases: readonly Case[], results: Results): void {
  drawPlot('lag', {
    title: 'How late you see another player',
    subtitle: 'Real OpenArena clients and server, measured from a packet capture',
    x: 'Delay to the server, one way (ms)',
    y: 'Display lag (ms)',
    lines: Object.entries(PLOTTED).map(([base, name]) => ({
      name,
      points: cases
        .filter((each) => each.name.split('@')[0] === base)
        .map((each) => [each.toServer!.delayMs!, results.get(each.name)!.displayLagMs!] as const)
        .sort(([a], [b]) => a - b),
    })),
  });
}
