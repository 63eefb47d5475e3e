// Behind any router: npm run bench:routes -- [CASE]... [--seconds N]. docs/routers.md has the figures.

import { Argument, Command } from 'commander';
import type { Lag } from '../src/lag';
import { withLab } from '../src/lab/engines';
import type { RouterOptions } from '../src/lab/nat';
import { count } from './arguments';
import { loadRelay } from './routes/load';
import { type Match, type Outcome, type Phase, plainLag, play, startMatch } from './routes/matches';
import { conclude, fail, type Verdict } from './verdicts';

const SYMMETRIC: RouterOptions = { randomPorts: true };
const Target = { ofPlain: 0.6, changeMs: 1000, remapMs: 10_000, coreShare: 0.5, growth: 1.1, delivered: 0.99 };
const nothing = (): void => {};

const inMatch = (routers: RouterOptions[], relay: boolean, phases: (match: Match) => Phase[]): Promise<Outcome[]> =>
  withLab(async (lab) => {
    const match = await startMatch(lab, routers, relay);
    return play(match, phases(match));
  });

const lagText = (lag: Lag | undefined): string =>
  `${lag?.displayLagMs.toFixed(1)} ms of display lag, ${lag?.reactionMs.toFixed(1)} ms of reaction, ${(100 * (lag?.badShare ?? NaN)).toFixed(2)}% bad frames`;

function change(what: string, outcome: Outcome, wanted: string, withinMs: number): Verdict[] {
  const { route, settledLagMs, settledAfterMs, jumps, freezes } = outcome;
  return [
    {
      met: route === wanted && settledAfterMs < withinMs,
      text: `${what}: ${route} after ${settledAfterMs.toFixed(0)} ms, at ${settledLagMs.toFixed(0)} ms of display lag`,
    },
    { met: jumps === 0, text: `  with ${jumps} jumps and ${freezes} frozen frames` },
  ];
}

const CASES: Record<string, (ms: number) => Promise<Verdict[]>> = {
  async relay(ms) {
    const plain = await withLab((lab) => plainLag(lab, ms));
    const [{ lag, route }, killed] = await inMatch([SYMMETRIC, SYMMETRIC], true, ({ relay }) => [
      [nothing, ms],
      [() => relay!.stop('SIGKILL'), 5000],
    ]);
    const ratios = (['displayLagMs', 'reactionMs'] as const).map((key) => (lag?.[key] ?? NaN) / (plain?.[key] ?? NaN));
    return [
      {
        met: route === 'relay' && ratios.every((ratio) => ratio <= Target.ofPlain),
        text: `Two symmetric NATs: ${route}, ${lagText(lag)}; ${ratios.map((it) => it.toFixed(3)).join(' and ')} of the plain game's ${lagText(plain)}`,
      },
      ...change('The relay is killed', killed, 'server', Target.changeMs),
    ];
  },

  async mapped() {
    const routers = [SYMMETRIC, { ...SYMMETRIC, mapper: { protocol: 'PCP' } } as const];
    const [{ lag, route }, cut, mended] = await inMatch(routers, true, ({ internet }) => [
      [nothing, 4000],
      [() => internet.cutDirectRoutes(), 5000],
      [() => internet.cutDirectRoutes(false), 10_000],
    ]);
    return [
      { met: route === 'direct', text: `A symmetric NAT and a router that maps ports: ${route}, ${lagText(lag)}` },
      ...change('The direct route is cut', cut, 'relay', Target.changeMs),
      ...change('It is mended', mended, 'direct', Infinity),
    ];
  },

  async remapped() {
    const verdicts: Verdict[] = [];
    for (const lax of [false, true]) {
      const [, remapped] = await inMatch([{ lax }, { lax }], false, ({ mover }) => [
        [nothing, 2000],
        [() => mover.home.remap(), Target.remapMs + 2000],
      ]);
      const what = `A router changes its mapping, with no relay and ${lax ? 'no input filters' : 'ordinary routers'}`;
      verdicts.push(...change(what, remapped, 'direct', Target.remapMs));
    }
    return verdicts;
  },

  async load(ms) {
    const { posesPerSecond, deliveredShare, meanDelayMs, coreShare, residentMiB } = await withLab((lab) =>
      loadRelay(lab, 2 * ms),
    );
    const traffic = `${posesPerSecond.toFixed(0)} poses a second, ${(100 * deliveredShare).toFixed(2)}% delivered after ${meanDelayMs.toFixed(1)} ms`;
    return [
      {
        met:
          coreShare < Target.coreShare &&
          deliveredShare > Target.delivered &&
          residentMiB[2] < Target.growth * residentMiB[0],
        text: `The relay with 64 players: ${coreShare.toFixed(2)} of a core and ${residentMiB.map((it) => it.toFixed(1)).join(', ')} MiB; ${traffic}`,
      },
    ];
  },
};

new Command('bench:routes')
  .addArgument(new Argument('[cases...]', 'by default all').choices(Object.keys(CASES)))
  .option('--seconds <n>', 'for which lag is measured; the load lasts twice as long', count, 15)
  .action(async (cases: string[], { seconds }: { seconds: number }) => {
    const verdicts: Verdict[] = [];
    for (const name of cases.length > 0 ? cases : Object.keys(CASES))
      verdicts.push(...(await CASES[name](1000 * seconds)));
    conclude([], verdicts);
  })
  .parseAsync()
  .catch(fail);
