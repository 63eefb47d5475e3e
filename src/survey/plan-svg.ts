import type { Vec3 } from '../common';
import type { GameMap } from '../bsp';
import { Frontiers, type Frontier } from '../frontier';
import type { CellPair } from './figures';
import { placeOf, playedPlan, showcasePair } from './floors';
import { drawLayers, shade, type Tint } from './plan-layers';
import { escaped, svgText } from './svg-text';
import { TopView } from './top-view';

/** Lengths are in drawing units, two to a pixel. */
const WIDTH = 1680;
const MARGIN = 48;
const HEADER = 150;
const MAX_PLAN_HEIGHT = 1040;
const LEGEND = 150;
const MAX_NAME = 48;

/** Blue and orange stay apart under every common form of colour blindness. */
const SIDES = [
  { letter: 'A', tint: [208, 0.82], mark: '#0b4f96' },
  { letter: 'B', tint: [30, 0.95], mark: '#9c4400' },
] as const;
const NEITHER: Tint = [210, 0.04];
const INK = '#1f2933';
const FAINT_INK = '#52606d';

/**
 * A plan of the map with two cells and their frontier sets. Without `pair` it picks one that draws well.
 * The plan has a ground of its own, so that it reads the same on light and dark pages.
 */
export function drawPlan(map: GameMap, name: string, pair?: CellPair): string {
  const plan = playedPlan(map);
  const cells = pair ?? showcasePair(map, plan);
  const frontier = cells && new Frontiers(map.visibility).between(...cells);
  const tintOf = (cell: number): Tint => {
    if (frontier?.ours.has(cell)) return SIDES[0].tint;
    return frontier?.theirs.has(cell) ? SIDES[1].tint : NEITHER;
  };

  const view = new TopView(plan.floors.length > 0 ? plan.floors : plan.walls, WIDTH - 2 * MARGIN, MAX_PLAN_HEIGHT);
  const height = HEADER + view.height + LEGEND;
  const title = `${[...name].slice(0, MAX_NAME).join('')} from above`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH / 2}" height="${height / 2}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="Helvetica, Arial, sans-serif">`,
    `<title>${escaped(title)}</title>`,
    `<rect x="1" y="1" width="${WIDTH - 2}" height="${height - 2}" rx="16" fill="#f8f9fb" stroke="#cbd2d9" stroke-width="2"/>`,
    svgText(MARGIN, 66, title, `font-size="36" font-weight="bold" fill="${INK}"`),
    svgText(MARGIN, 110, caption(cells, frontier), `font-size="28" fill="${FAINT_INK}"`),
    `<g transform="translate(${MARGIN} ${HEADER})">`,
    `<svg x="-4" y="-4" width="${view.width + 8}" height="${view.height + 8}" viewBox="-4 -4 ${view.width + 8} ${view.height + 8}" stroke-linecap="round" stroke-linejoin="round">`,
    ...drawLayers(plan, view, tintOf),
    '</svg>',
    ...(cells ?? []).map((cell, side) => marker(view, placeOf(plan, cell), side)),
    `</g>\n<g transform="translate(${MARGIN} ${height - LEGEND + 44})">`,
    ...(cells && frontier ? legend(cells, frontier, map.visibility.clusterCount) : []),
    '</g>\n</svg>\n',
  ].join('\n');
}

function caption(cells: CellPair | undefined, frontier: Frontier | undefined): string {
  if (frontier)
    return 'No blue cell sees an orange one. While A stays on blue and B on orange, neither sends a position.';
  if (cells) return `Cells ${cells[0]} and ${cells[1]} see each other, so they have no frontier.`;
  return 'Every cell sees every other, so this map has no frontier.';
}

function marker(view: TopView, place: Vec3 | undefined, side: number): string {
  if (!place) return '';
  const [x, y] = view.project(place);
  const { letter, mark } = SIDES[side];
  const disc = `<circle cx="${x}" cy="${y}" r="27" fill="${mark}" stroke="#fff" stroke-width="5"/>`;
  return disc + svgText(x, y + 11, letter, 'font-size="32" font-weight="bold" fill="#fff" text-anchor="middle"');
}

function legend(cells: CellPair, { ours, theirs }: Frontier, clusters: number): string[] {
  const entries: [Tint, string, string][] = [
    [SIDES[0].tint, "A's frontier set", `${ours.size} cells, grown from cell ${cells[0]}`],
    [SIDES[1].tint, "B's frontier set", `${theirs.size} cells, grown from cell ${cells[1]}`],
    [NEITHER, 'In sight of both sets', `${clusters - ours.size - theirs.size} cells; lighter floors are higher`],
  ];
  return entries.flatMap(([tint, heading, detail], column) => {
    const x = (column * (WIDTH - 2 * MARGIN)) / entries.length;
    return [
      ...[0.85, 0.5, 0.15].map(
        (height, row) => `<rect x="${x}" y="${row * 20}" width="44" height="20" fill="${shade(tint, height)}"/>`,
      ),
      svgText(x + 62, 24, heading, `font-size="28" font-weight="bold" fill="${INK}"`),
      svgText(x + 62, 58, detail, `font-size="25" fill="${FAINT_INK}"`),
    ];
  });
}
