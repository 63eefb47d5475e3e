import type { Vec3 } from '../src/common';
import type { PlayerState } from '../src/q3proto';

/** Half of the 106° that the default `cg_fov` spans on a 16:9 screen. */
const HALF_FIELD_COSINE = Math.cos((53 * Math.PI) / 180);

export function isInView({ origin, viewangles }: PlayerState, point: Vec3): boolean {
  const yaw = (viewangles[1] * Math.PI) / 180;
  const [x, y] = [point[0] - origin[0], point[1] - origin[1]];
  return x * Math.cos(yaw) + y * Math.sin(yaw) >= HALF_FIELD_COSINE * Math.hypot(x, y);
}
