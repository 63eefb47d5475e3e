import { ARENA_NAME, buildArena } from '../../../src/arena';
import type { Recording, Window } from '../../../src/lag';
import { sleep } from '../../../src/lab/engines';
import { type Duel, duel, hold, missesDuring } from '../duel';
import { type Finding, finding, mapBoth, mean, noHigher, noLower } from '../findings';
import { evenPercent, timed, Traffic, usercmdsIn } from '../traffic';
import { bothWays, inSession, type Session, settle } from '../venue';
import { dropsOf } from './clients';

const MEASURE_MS = 3000;
/** Without cheats the client really draws, in software. */
const TINY_WINDOW = { r_customwidth: 32, r_customheight: 24, cg_draw2D: 0, cg_drawGun: 0 };
/** In thousandths. The game's own nudges make up to this much over the time measured. */
const SAME_SPEED = 3;

const STEPS: readonly { name: string; enter(match: Duel): Promise<unknown> }[] = [
  { name: 'at first', enter: async () => {} },
  { name: 'after map_restart', enter: (match) => reenter(match, 'map_restart 0') },
  { name: 'after a map change', enter: (match) => reenter(match, `map ${ARENA_NAME}`) },
];

/** On a server without cheats the engine resets `timescale` whenever it loads a map or gets a systeminfo. */
export async function clock(): Promise<Finding[]> {
  const { traffic, runs } = await inSession(async (session) => {
    const capture = await session.lab.capture();
    const runs = await bothWays(async (meshed) => {
      const match = await duelWithoutCheats(session, meshed);
      const { client, rival } = match;
      const steps: { window: Window; timescale: string; misses: number }[] = [];
      for (const { enter } of STEPS) {
        await enter(match);
        await settle();
        let window!: Window;
        const misses = await missesDuring(client, async () => {
          window = await timed(() => hold(client, ['moveup'], () => sleep(MEASURE_MS)));
        });
        steps.push({ window, misses, timescale: await client.cvar('timescale') });
      }
      const drops = dropsOf(match);
      rival.command('team spectator');
      await settle();
      return { match, steps, drops, alone: await client.cvar('timescale') };
    });
    return { runs, traffic: await Traffic.of(capture) };
  });

  const sent = mapBoth(runs, ({ match }) => traffic.atClient(match.client));
  const both = <T>(n: number, figure: (recording: Recording, window: Window) => T) => ({
    plain: figure(sent.plain, runs.plain.steps[n].window),
    meshed: figure(sent.meshed, runs.meshed.steps[n].window),
  });
  const broken = traffic.brokenRules(runs.meshed.match);
  for (const line of broken.slice(0, 5)) console.error(line);
  return [
    ...STEPS.flatMap(({ name }, n) => {
      const [timescale, speed] = [mapBoth(runs, ({ steps }) => steps[n].timescale), both(n, speedOf)];
      return [
        finding(`${name}, timescale`, timescale, '1.0001', timescale.meshed === '1.0001'),
        noLower(`${name}, usercmds of 8 ms, %`, both(n, evenPercent), 1),
        finding(
          `${name}, speed of the game's clock`,
          mapBoth(speed, (it) => it.toFixed(4)),
          `1 ±0.00${SAME_SPEED}`,
          Math.abs(speed.meshed - 1) <= SAME_SPEED / 1000,
        ),
      ];
    }),
    noHigher(
      'prediction misses',
      mapBoth(runs, ({ steps }) => steps.reduce((sum, { misses }) => sum + misses, 0)),
    ),
    finding(
      'with no peer in sight, timescale',
      mapBoth(runs, ({ alone }) => alone),
      '1',
      runs.meshed.alone === '1',
    ),
    finding(
      'times dropped',
      mapBoth(runs, ({ drops }) => `${drops}`),
      'none',
      runs.meshed.drops === 0,
    ),
    finding('rules broken', { meshed: `${broken.length}` }, 'none', broken.length === 0),
  ];
}

export const duelWithoutCheats = (session: Session, meshed: boolean): Promise<Duel> =>
  duel(session, meshed, { game: 'baseq3', cheats: false, arena: arenaWithHallSpawns() }, TINY_WINDOW);

export async function reenter({ client, rival, venue }: Duel, command: string): Promise<void> {
  const since = venue.server.mark();
  venue.server.tell(command);
  await Promise.all([client, rival].map(({ name }) => venue.server.entered(name, since)));
}

/** The slope of usercmd time against real time. */
function speedOf(recording: Recording, window: Window): number {
  const points = usercmdsIn(recording, window).flatMap(({ usercmd, sentMs }) =>
    sentMs === undefined ? [] : [[sentMs, usercmd.serverTime]],
  );
  const [x, y] = [0, 1].map((axis) => mean(points.map((point) => point[axis])));
  return mean(points.map(([a, b]) => (a - x) * (b - y))) / mean(points.map(([a]) => (a - x) ** 2));
}

/** Nobody can be teleported here, so all must start in one room. The hall's four corners come first. */
function arenaWithHallSpawns(): Buffer {
  const spawn = '"info_player_deathmatch"';
  let seen = 0;
  const text = buildArena().toString('latin1');
  return Buffer.from(
    text.replaceAll(spawn, () => (seen++ < 4 ? spawn : '"info_null"'.padEnd(spawn.length))),
    'latin1',
  );
}
