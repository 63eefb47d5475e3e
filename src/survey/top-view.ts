import type { Vec3 } from '../common';
import type { Face } from '../bsp';

export type Point = readonly [number, number];

/** Fits faces, seen from above, into a frame. A map that is deeper than it is wide is turned on its side. */
export class TopView {
  readonly height: number;
  /** Drawing units to a map unit. */
  readonly scale: number;
  private readonly turned: boolean;
  private readonly middle: Point;

  constructor(
    faces: readonly Face[],
    readonly width: number,
    maxHeight: number,
  ) {
    const corners = faces.flatMap((face) => face.polygon);
    const [x, y] = [extent(corners, 0), extent(corners, 1)];
    const [long, short] = [Math.max(x.size, y.size, 1), Math.max(Math.min(x.size, y.size), 1)];
    this.turned = y.size > x.size;
    this.middle = [x.middle, y.middle];
    this.scale = Math.min(width / long, maxHeight / short);
    this.height = Math.ceil(short * this.scale);
  }

  /** In whole drawing units, which keeps the file small. */
  project(point: Vec3): Point {
    const [x, y] = [point[0] - this.middle[0], point[1] - this.middle[1]];
    const [right, down] = this.turned ? [y, x] : [x, -y];
    return [Math.round(this.width / 2 + right * this.scale), Math.round(this.height / 2 + down * this.scale)];
  }

  /** SVG path data for the face's outline. */
  outline({ polygon }: Face): string {
    const steps = pathThrough(polygon.map((corner) => this.project(corner)));
    return steps && `${steps}z`;
  }

  /** SVG path data for an upright face, which is a line from above. */
  edge({ polygon }: Face): string {
    const points = polygon.map((corner) => this.project(corner));
    const farthestFrom = ([x, y]: Point): Point =>
      points.reduce((a, b) => (Math.hypot(b[0] - x, b[1] - y) > Math.hypot(a[0] - x, a[1] - y) ? b : a));
    const end = farthestFrom(points[0]);
    return pathThrough([end, farthestFrom(end)].sort((a, b) => a[0] - b[0] || a[1] - b[1]));
  }
}

export function extent(points: readonly Vec3[], axis: number): { high: number; middle: number; size: number } {
  const first = points.at(0)?.[axis] ?? 0;
  const low = points.reduce((least, point) => Math.min(least, point[axis]), first);
  const high = points.reduce((most, point) => Math.max(most, point[axis]), first);
  return { high, middle: (low + high) / 2, size: high - low };
}

/** Empty if all the points are one. */
function pathThrough(points: readonly Point[]): string {
  const steps = points.slice(1).map(([x, y], i) => {
    const [dx, dy] = [x - points[i][0], y - points[i][1]];
    if (dy === 0) return dx === 0 ? '' : `h${dx}`;
    return dx === 0 ? `v${dy}` : `l${dx} ${dy}`;
  });
  return steps.some((step) => step !== '') ? `M${points[0].join(' ')}${steps.join('')}` : '';
}
