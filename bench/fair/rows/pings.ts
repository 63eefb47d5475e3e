import { mean } from '../../../src/common';
import { type Client, QUAKE3E, sleep } from '../../../src/lab/engines';
import { runExperiment, settle, timed, Traffic } from '../../../src/lab/match';
import { startDuel } from '../../../src/lab/plays';
import type { Recording, Window } from '../../../src/lag';
import { bothWays, mapBoth } from '../both';
import { type Finding, finding, noHigher, untargeted } from '../findings';
import { usercmdsIn } from '../usercmds';

const ROUND_TRIPS_MS = [6, 20, 32, 70];
/** The server's ping is the mean of this long. */
const SCOREBOARD_MS = 1600;
const READINGS = 3;
const WANDER_MS = 8000;

/** The ping that the server's `status` shows for the real client. */
export function scoreboard(): Promise<Finding[]> {
  return runExperiment(async (experiment) => {
    const duels = await bothWays((meshed) => startDuel(experiment, meshed, { game: 'baseq3' }));
    const findings: Finding[] = [];
    for (const tripMs of ROUND_TRIPS_MS) {
      const pings = await bothWays(async (meshed) => {
        const { client, route, match } = duels[meshed ? 'meshed' : 'plain'];
        await route.set({ delayMs: tripMs / 2 });
        await settle();
        const readings: number[] = [];
        while (readings.length < READINGS) {
          await sleep(SCOREBOARD_MS);
          const [, ping] = await match.server.ask('status', new RegExp(`(\\d+) ${client.name}`));
          readings.push(Number(ping));
        }
        return mean(readings);
      });
      findings.push(noHigher(`round trip of ${tripMs} ms`, pings));
    }
    return findings;
  });
}

/** The ping that a fast game works out for itself, far from the server, before and after it takes the log's advice. */
export function ownPing(): Promise<Finding[]> {
  return runExperiment(async (experiment) => {
    const match = await experiment.match({ game: 'baseq3' });
    const pings = await bothWays(async (meshed) => {
      const { client, route, sidecar } = await match.realPlayer(meshed ? 'meshed' : 'plain', meshed);
      await route.set({ delayMs: 100 });
      await client.script(['com_maxfps 333']);
      await settle();
      const before = await medianPing(client);
      const advice = await sidecar?.waitFor(/console: \/(.*cl_maxpackets \d+)/);
      if (advice) await client.script([advice[1]]);
      await settle();
      return { before, after: await medianPing(client) };
    });
    const at = (when: 'before' | 'after') => mapBoth(pings, (ping) => ping[when]);
    return [untargeted('at 333 fps and 200 ms', at('before')), noHigher('with the advice taken', at('after'))];
  });
}

/** Quake3e's clock under `cl_autoNudge 0.5`, with a peer in sight. */
export async function autoNudge(): Promise<Finding[]> {
  if (!QUAKE3E) return [finding('skipped: QUAKE3E_DIR is not set', {})];
  const { traffic, runs } = await runExperiment(async (experiment) => {
    const capture = await experiment.lab.capture();
    const runs = await bothWays(async (meshed) => {
      const options = { game: 'baseq3', clientEngine: 'quake3e' } as const;
      const { client } = await startDuel(experiment, meshed, options, { cl_autoNudge: 0.5 });
      await settle();
      const window = await timed(() => sleep(WANDER_MS));
      return { client, window, timescale: await client.cvar('timescale'), ping: await medianPing(client) };
    });
    return { runs, traffic: await Traffic.of(capture) };
  });
  const timescale = mapBoth(runs, (run) => run.timescale);
  return [
    finding('timescale', timescale, '1.0001', timescale.meshed === '1.0001'),
    untargeted(
      "the game's median ping, ms",
      mapBoth(runs, ({ ping }) => ping),
    ),
    noHigher(
      'the clock wanders by, ms',
      mapBoth(runs, ({ client, window }) => wanderOf(traffic.atClient(client), window)),
    ),
  ];
}

async function medianPing(client: Client): Promise<number> {
  const since = client.mark();
  await client.script(['cl_shownet 3', 'wait 200', 'cl_shownet 0']);
  const pings = [...client.log.slice(since).matchAll(/ ping:(\d+)/g)].map(([, ms]) => Number(ms));
  return pings.sort((a, b) => a - b)[pings.length >> 1];
}

/** The spread of usercmd time against real time. A packet may leave late, so the outer twentieths are left out. */
function wanderOf(recording: Recording, window: Window): number {
  const offsets = usercmdsIn(recording, window)
    .flatMap(({ usercmd, sentMs }) => (sentMs === undefined ? [] : [usercmd.serverTime - sentMs]))
    .sort((a, b) => a - b);
  const outer = Math.ceil(offsets.length / 20);
  return offsets.at(-outer)! - offsets[outer];
}
