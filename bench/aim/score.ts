import { hitRate, type Shot } from '../../src/lab/plays';
import { type Both, mapBoth } from '../fair/both';
import { type Finding, finding } from '../fair/findings';

const ALLOWED_POINTS = 2;

function standardError(shots: readonly Shot[]): number {
  const share = Math.min(1, hitRate(shots) / 100);
  return 100 * Math.sqrt((share * (1 - share)) / shots.length);
}

const showRate = (shots: readonly Shot[]): string =>
  `${hitRate(shots).toFixed(1)} ±${standardError(shots).toFixed(1)} (${shots.length})`;

/** With no shots the rate is NaN, and so a miss. */
export function hitsAsWell(what: string, shots: Both<readonly Shot[]>): Finding {
  const met = hitRate(shots.meshed) >= hitRate(shots.plain) - ALLOWED_POINTS;
  return finding(`${what}, % hits`, mapBoth(shots, showRate), `at most ${ALLOWED_POINTS} lower`, met);
}
