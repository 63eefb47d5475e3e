import { svgText } from '../survey';

export interface Line {
  readonly name: string;
  /** In order of x. */
  readonly points: readonly (readonly [x: number, y: number])[];
}

export interface Plot {
  readonly title: string;
  /** Says whether the figures are from real engines, replayed or simulated. */
  readonly subtitle: string;
  readonly x: string;
  readonly y: string;
  /** Ours comes last, and stands out. */
  readonly lines: readonly Line[];
}

const PAGE = { width: 720, height: 380 };
const AREA = { left: 70, right: 500, top: 76, bottom: 328 };
const OTHERS = ['#6b7280', '#d97706', '#7c3aed'];
const OURS = '#0b7285';
const NOTE = 'font-size="12" fill="#54555a"';
const LABEL_HEIGHT = 16;
const MOST_STEPS = 6;

interface Axis {
  readonly ticks: readonly number[];
  readonly place: (value: number) => number;
}

/** As SVG. The background is white, so that it reads on a dark page too. */
export function drawLinePlot({ title, subtitle, x, y, lines }: Plot): string {
  const { left, right, top, bottom } = AREA;
  const points = lines.flatMap((line) => line.points);
  const [across, up] = [
    axisOf(
      points.map(([x]) => x),
      left,
      right,
    ),
    axisOf(
      points.map(([, y]) => y),
      bottom,
      top,
    ),
  ];
  const drawn = lines
    .map(({ name, points }, i) => ({
      name,
      isOurs: i === lines.length - 1,
      colour: i === lines.length - 1 ? OURS : OTHERS[i % OTHERS.length],
      at: points.map(([x, y]) => [across.place(x), up.place(y)]),
    }))
    .filter(({ at }) => at.length > 0);

  let freeAbove = bottom + LABEL_HEIGHT;
  const labels = drawn
    .toSorted((a, b) => b.at.at(-1)![1] - a.at.at(-1)![1])
    .map(({ name, isOurs, colour, at }) => {
      freeAbove = Math.min(at.at(-1)![1] + 4, freeAbove - LABEL_HEIGHT);
      return svgText(
        right + 12,
        freeAbove,
        name,
        `font-size="13" fill="${colour}"${isOurs ? ' font-weight="bold"' : ''}`,
      );
    });

  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${PAGE.width}" height="${PAGE.height}" viewBox="0 0 ${PAGE.width} ${PAGE.height}" font-family="sans-serif">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    svgText(20, 30, title, 'font-size="18" font-weight="bold" fill="#3c3c41"'),
    svgText(20, 52, subtitle, NOTE),
    ...up.ticks.flatMap((tick) => [
      `<path d="M${left} ${up.place(tick)}H${right}" stroke="${tick === 0 ? '#54555a' : '#dbdee4'}"/>`,
      svgText(left - 8, up.place(tick) + 4, String(tick), `${NOTE} text-anchor="end"`),
    ]),
    ...across.ticks.map((tick) =>
      svgText(across.place(tick), bottom + 18, String(tick), `${NOTE} text-anchor="middle"`),
    ),
    svgText((left + right) / 2, bottom + 40, x, `${NOTE} text-anchor="middle"`),
    svgText(-(top + bottom) / 2, 24, y, `${NOTE} text-anchor="middle" transform="rotate(-90)"`),
    ...drawn.flatMap(({ isOurs, colour, at }) => [
      `<polyline points="${at.join(' ')}" fill="none" stroke="${colour}" stroke-width="${isOurs ? 3 : 2}"/>`,
      ...at.map(([x, y]) => `<circle cx="${x}" cy="${y}" r="3.5" fill="${colour}"/>`),
    ]),
    ...labels,
    '</svg>\n',
  ].join('\n');
}

/** It holds 0 and all the values, in round steps. */
function axisOf(values: readonly number[], from: number, to: number): Axis {
  const least = Math.min(0, ...values);
  const most = Math.max(least + 1, ...values);
  const rough = (most - least) / MOST_STEPS;
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough)!;
  const [first, last] = [Math.floor(least / step), Math.ceil(most / step)];
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, n) => +((first + n) * step).toPrecision(12)),
    place: (value) => +(from + ((to - from) * (value / step - first)) / (last - first)).toFixed(1),
  };
}
