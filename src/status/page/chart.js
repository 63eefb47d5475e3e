/** Room for the ticks of an empty chart. */
const LEAST_TOP = 20;
const FONT = '12px system-ui, sans-serif';

/** Read at each drawing, so that the chart follows a change between light and dark. */
const colour =
  (name, opacity = '') =>
  () =>
    getComputedStyle(document.body).getPropertyValue(name) + opacity;

const axis = (more) => ({ font: FONT, stroke: colour('--muted'), ticks: { show: false }, ...more });

/**
 * A chart that fills `box`, of one sample a second. `colours` are names of CSS variables, one for each line. With `band`
 * the space between the two lines is shaded. Returns a function that draws the lines' samples, the last `ageS` old.
 */
export function makeChart(box, { colours, unit, band = false }) {
  const size = () => ({ width: box.clientWidth, height: box.clientHeight });
  const line = (name) => ({ stroke: colour(name), width: 2, points: { show: false } });
  const options = {
    ...size(),
    padding: [10, 20, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false }, y: { range: (_, least, most) => [0, Math.max(LEAST_TOP, most * 1.2)] } },
    series: [{}, ...colours.map(line)],
    bands: band ? [{ series: [1, 2], fill: colour(colours[1], '22') }] : [],
    axes: [
      axis({
        size: 28,
        gap: 10,
        incrs: [30, 60],
        grid: { show: false },
        values: (_, ticks) => ticks.map((s) => (s === 0 ? 'now' : `−${-s} s`)),
      }),
      axis({
        size: 56,
        grid: { stroke: colour('--line'), width: 1 },
        values: (_, ticks) => ticks.map((value) => (value === 0 ? '' : `${value}${unit}`)),
      }),
    ],
  };
  const plot = new uPlot(options, [[], ...colours.map(() => [])], box);
  new ResizeObserver(() => plot.setSize(size())).observe(box);
  return (lines, ageS = 0) => plot.setData([lines[0].map((_, i, { length }) => i + 1 - length - ageS), ...lines]);
}
