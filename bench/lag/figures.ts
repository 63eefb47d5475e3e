import { mean } from '../../src/common';

function worst(values: readonly number[]): number {
  return Math.max(...values);
}

/** Each figure's heading, its decimals, and how several runs make one value. A run that lacks it gives NaN, a miss. */
export const FIGURES = {
  displayLagMs: { label: 'display lag ms', digits: 1, combine: mean },
  reactionMs: { label: 'reaction ms', digits: 1, combine: mean },
  badPercent: { label: 'bad frames %', digits: 2, combine: mean },
  estimateErrorMs: { label: "page's lag off by ms", digits: 1, combine: worst },
  keyChanges: { label: 'key changes', digits: 0, combine: mean },
  serverDelayMs: { label: 'server delay ms', digits: 2, combine: mean },
  peerDelayMs: { label: 'peer delay ms', digits: 2, combine: mean },
  stolenPercent: { label: 'CPU stolen %', digits: 1, combine: mean },

  packetsPerSecond: { label: 'packets/s up', digits: 1, combine: mean },
  serverBytesPerSecond: { label: 'bytes/s down', digits: 0, combine: mean },
  evenUsercmdPercent: { label: '8 ms usercmds %', digits: 1, combine: mean },
  clientCpuPercent: { label: 'client CPU %', digits: 1, combine: mean },
  proxyCpuPercent: { label: 'proxy CPU %', digits: 1, combine: mean },
  residentMiB: { label: 'proxy resident MiB', digits: 1, combine: mean },

  firstPoseMs: { label: 'gamestate to first pose ms', digits: 0, combine: worst },
  fallbackMs: { label: 'fallback ms', digits: 0, combine: worst },
  recoveryMs: { label: 'recovery ms', digits: 0, combine: worst },
  jumps: { label: 'jumps', digits: 0, combine: worst },
  freezes: { label: 'freezes', digits: 0, combine: worst },
  longestGapMs: { label: 'longest snapshot gap ms', digits: 0, combine: worst },
  gamestates: { label: 'gamestates', digits: 0, combine: worst },
};

export type Figure = keyof typeof FIGURES;
export type Figures = Partial<Record<Figure, number>>;

export function namesIn(figures: Figures): Figure[] {
  return (Object.keys(FIGURES) as Figure[]).filter((name) => name in figures);
}

export function combine(runs: readonly Figures[]): Figures {
  const names = namesIn(Object.assign({}, ...runs));
  return Object.fromEntries(names.map((name) => [name, FIGURES[name].combine(runs.map((run) => run[name] ?? NaN))]));
}

export function show(name: Figure, value: number | undefined): string {
  return value === undefined ? '' : Number.isNaN(value) ? 'none' : value.toFixed(FIGURES[name].digits);
}
