import type { Face, Plan } from '../bsp';
import { centreOf } from './floors';
import { extent, type TopView } from './top-view';

/** Hue in degrees and saturation from 0 to 1. Lightness is left to show height. */
export type Tint = readonly [number, number];

/** Faces are painted from the lowest layer up, so that a floor hides what lies under it. */
const LAYER_HEIGHT = 16;
/** Steps and trim are lower than this, and would only clutter the plan. */
const LOWEST_WALL = 40;
const UPRIGHT = 0.3;
const WALL_COLOUR = '#1f2933';

/** SVG elements for the floors, each in the tint of its cell, and for the walls. */
export function drawLayers(plan: Plan, view: TopView, tintOf: (cell: number) => Tint): string[] {
  const layers = new Map<number, Map<string, Set<string>>>();
  const add = (layer: number, paint: string, path: string): void => {
    if (path === '') return;
    const paths = layers.get(layer) ?? new Map<string, Set<string>>();
    layers.set(layer, paths.set(paint, (paths.get(paint) ?? new Set<string>()).add(path)));
  };

  const floorLayers = [...new Set(plan.floors.map(layerOfFloor))].sort((a, b) => a - b);
  for (const floor of plan.floors) {
    const layer = layerOfFloor(floor);
    const colour = shade(tintOf(floor.cluster), (floorLayers.indexOf(layer) + 0.5) / floorLayers.length);
    // The stroke closes the hairline gaps between neighbours.
    add(layer, `fill="${colour}" stroke="${colour}"`, view.outline(floor));
  }
  for (const wall of plan.walls) {
    const { high, size } = extent(wall.polygon, 2);
    if (size < LOWEST_WALL || Math.abs(wall.normal[2]) > UPRIGHT) continue;
    add(Math.round(high / LAYER_HEIGHT) + 0.5, `stroke="${WALL_COLOUR}" stroke-width="2.5"`, view.edge(wall));
  }

  return [...layers]
    .sort(([a], [b]) => a - b)
    .flatMap(([, paths]) => [...paths].map(([paint, data]) => `<path ${paint} d="${[...data].join('')}"/>`));
}

/** `height` runs from 0 for the lowest floor to 1 for the highest. */
export function shade([hue, saturation]: Tint, height: number): string {
  const lightness = 0.54 + 0.3 * height;
  const chroma = saturation * Math.min(lightness, 1 - lightness);
  const channels = [0, 8, 4].map((offset) => {
    const k = (offset + hue / 30) % 12;
    return Math.round(255 * (lightness - chroma * Math.max(-1, Math.min(k - 3, 9 - k, 1))));
  });
  return `#${Buffer.from(channels).toString('hex')}`;
}

function layerOfFloor({ polygon }: Face): number {
  return Math.round(centreOf(polygon)[2] / LAYER_HEIGHT);
}
