import { mean } from '../../src/common';
import { align } from '../table';
import { type Both, mapBoth } from './both';

export type Judgement = 'met' | 'level' | 'MISSED' | '';

/** One line of the table. */
export interface Finding {
  readonly what: string;
  readonly plain: string;
  readonly meshed: string;
  readonly target: string;
  readonly verdict: Judgement;
}

export function finding(what: string, shown: Partial<Both<string>>, target = '', met?: boolean): Finding {
  const verdict = met === undefined ? '' : met ? 'met' : 'MISSED';
  return { what, plain: shown.plain ?? '', meshed: shown.meshed ?? '', target, verdict };
}

const fixed = (figures: Both<number>, digits: number): Both<string> => mapBoth(figures, (x) => x.toFixed(digits));

/** In all of these a figure that could not be measured is NaN, and so a miss. */
export const noHigher = (what: string, figures: Both<number>, digits = 0): Finding =>
  finding(what, fixed(figures, digits), 'no higher', figures.meshed <= figures.plain);

export const noLower = (what: string, figures: Both<number>, digits = 0): Finding =>
  finding(what, fixed(figures, digits), 'no lower', figures.meshed >= figures.plain);

export const untargeted = (what: string, figures: Both<number>, digits = 0): Finding =>
  finding(what, fixed(figures, digits));

/**
 * For a mean that the sidecar is built to leave as it is, where chance alone would decide every other run. It is
 * `level` if it is higher by less than two standard errors of the difference.
 */
export const meanNoHigher = (what: string, samples: Both<readonly number[]>, digits: number): Finding =>
  compareMeans(what, samples, digits, 'no higher');

export const meanNoLower = (what: string, samples: Both<readonly number[]>, digits: number): Finding =>
  compareMeans(what, samples, digits, 'no lower');

function compareMeans(
  what: string,
  samples: Both<readonly number[]>,
  digits: number,
  target: 'no higher' | 'no lower',
): Finding {
  const [means, errors] = [mapBoth(samples, mean), mapBoth(samples, standardError)];
  const show = (way: keyof Both<number>): string => `${means[way].toFixed(digits)} ±${errors[way].toFixed(digits)}`;
  const excess = (means.meshed - means.plain) * (target === 'no higher' ? 1 : -1);
  const verdict = excess <= 0 ? 'met' : excess < 2 * Math.hypot(errors.plain, errors.meshed) ? 'level' : 'MISSED';
  return { what, plain: show('plain'), meshed: show('meshed'), target, verdict };
}

function standardError(samples: readonly number[]): number {
  const middle = mean(samples);
  return Math.sqrt(mean(samples.map((x) => (x - middle) ** 2)) / (samples.length - 1));
}

export function table(title: string, findings: readonly Finding[]): string {
  const rows = [
    [title, 'plain', 'sidecar', 'target', ''],
    ...findings.map(({ what, plain, meshed, target, verdict }) => [`  ${what}`, plain, meshed, target, verdict]),
  ];
  return align(rows, rows[0].length);
}
