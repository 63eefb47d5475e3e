import { distance, Random, type Vec3 } from '../../../src/common';
import { type Game, sleep } from '../../../src/lab/engines';
import { type Experiment, runExperiment, type ScriptedClient, settle, timed } from '../../../src/lab/match';
import { badFrames, bestShift, drawnFrames, type Level, reportedTrack, type Window } from '../../../src/lag';
import { type Frame, randomInput } from '../../../src/player';
import { Limit } from '../../../src/q3proto';
import { type Both, GAMES, mapBoth } from '../both';
import { type Finding, finding, meanNoHigher, untargeted } from '../findings';

const MAP = 'oa_dm1';
/** The start of a long, level floor from which much of the map is in sight. */
const STAND: Vec3 = [-440, 768, 24];
const BOTS = 3;
const WATCH_MS = 24_000;
/** Lag and smoothness are worked out for each stretch this long. */
const STRETCH_MS = 2000;

interface Heard {
  readonly slot: number;
  /** With its counter bits, which tell it from the three before. */
  readonly event: number;
  readonly time: number;
}

interface Watcher {
  readonly client: ScriptedClient;
  readonly heard: (Heard & { readonly gap: number })[];
}

interface Watch {
  readonly watchers: Both<Watcher>;
  readonly slots: readonly number[];
  readonly window: Window;
}

/** Bots never do the same twice, so here the two watchers stand side by side on one server. */
export async function others(): Promise<Finding[]> {
  const watches: Watch[] = [];
  for (const game of GAMES) watches.push(await runExperiment((experiment) => watch(experiment, game)));
  return watches.flatMap(({ watchers, slots, window }, n) => {
    const game = GAMES[n];
    const real = mapBoth(watchers, ({ client }) => client.fromServer());
    // The server's clock minus ours, by the snapshot that came soonest.
    const offset = Math.max(...real.plain.snapshots.map(({ timeMs, snapshot }) => snapshot.serverTime - timeMs));
    const seen = mapBoth(watchers, ({ client }) =>
      stretches(client, real[client === watchers.plain.client ? 'plain' : 'meshed'], slots, window, offset),
    );
    const events = {
      plain: tally(watchers.plain, real.plain, slots, window),
      meshed: tally(watchers.meshed, real.meshed, slots, window),
    };
    const rate = mapBoth(
      watchers,
      ({ client }) => within(client.recording.levels[0], window).length / (WATCH_MS / 1000),
    );
    const { due, wrong } = events.meshed;
    return [
      untargeted(`${game}, snapshots a second`, rate),
      meanNoHigher(
        `${game}, drawn after the snapshot's arrival, ms`,
        mapBoth(seen, (all) => all.map((it) => it.lagMs)),
        1,
      ),
      meanNoHigher(
        `${game}, bad frames, %`,
        mapBoth(seen, (all) => all.map((it) => it.badPercent)),
        2,
      ),
      finding(
        `${game}, events lost or repeated`,
        mapBoth(events, (it) => `${it.wrong} of ${it.due}`),
        'none',
        due > 0 && wrong === 0,
      ),
      meanNoHigher(
        `${game}, an event's distance from its drawn player, units`,
        mapBoth(watchers, ({ heard }) => heard.map(({ gap }) => gap)),
        2,
      ),
    ];
  });
}

async function watch(experiment: Experiment, game: Game): Promise<Watch> {
  const match = await experiment.match({ game, map: MAP, cvars: { bot_enable: 1, bot_nochat: 1, g_knockback: 0 } });
  const [plain, meshed, peer, runner] = await Promise.all([
    match.scripted('plain'),
    match.scripted('meshed', { sidecar: {} }),
    match.scripted('peer', { sidecar: {}, unchecked: true }),
    match.scripted('runner'),
  ]);
  for (const client of match.scriptedClients) client.command('god');
  const [x, y, z] = STAND;
  // The foremost first, since a teleport kills whoever stands at its end.
  for (const [n, client] of [runner, peer, meshed, plain].entries()) await client.place([x + 50 * (3 - n), y, z], 0);
  runner.script = randomInput(new Random('runner'));
  await Promise.all([match.mesh(meshed, peer), match.server.addBots(BOTS)]);
  await settle();

  const slots = [runner.slot, ...Array.from({ length: BOTS }, (_, n) => match.scriptedClients.length + n)];
  const watchers = mapBoth({ plain, meshed }, (client): Watcher => ({ client, heard: [] }));
  for (const { client, heard } of [watchers.plain, watchers.meshed])
    client.onFrame = (frame) => heard.push(...eventsOf(frame, slots));
  const window = await timed(() => sleep(WATCH_MS));
  return { watchers, slots, window };
}

function eventsOf(frame: Frame, slots: readonly number[]): Watcher['heard'] {
  return frame.events.flatMap((event) => {
    if (event.kind !== 'entity' || !slots.includes(event.entity.number)) return [];
    const { number: slot } = event.entity;
    const drawn = frame.entities.find(({ state }) => state.number === slot)!;
    return { slot, event: event.entity.event, time: frame.time, gap: distance(event.origin, drawn.origin) };
  });
}

const within = ({ snapshots }: Level, { fromMs, toMs }: Window): Level['snapshots'] =>
  snapshots.filter(({ timeMs }) => timeMs >= fromMs && timeMs <= toMs);

/** Holds what was heard against the changes of `event` in the server's own snapshots. */
function tally(
  { heard }: Watcher,
  real: Level,
  slots: readonly number[],
  window: Window,
): { due: number; wrong: number } {
  const snapshots = within(real, { fromMs: window.fromMs + 500, toMs: window.toMs - 500 }).map((it) => it.snapshot);
  const due = snapshots.slice(1).flatMap(({ entities, serverTime }, i) =>
    entities.flatMap(({ number, event }): Heard[] => {
      const before = snapshots[i].entities.find((entity) => entity.number === number);
      const isNew = before && event !== before.event && (event & 0xff) !== 0;
      return slots.includes(number) && isNew ? [{ slot: number, event, time: serverTime }] : [];
    }),
  );
  // The server keeps an event for a while, and may give the same number to another once that has passed.
  const follows = (it: Heard, event: Heard): boolean =>
    it.slot === event.slot &&
    it.event === event.event &&
    it.time >= event.time &&
    it.time < event.time + Limit.eventValidMs;
  const unclaimed = new Set(heard);
  const lost = due.filter((event) => !unclaimed.delete([...unclaimed].find((it) => follows(it, event))!));
  const last = snapshots.at(-1)!.serverTime;
  const repeated = [...unclaimed].filter((it) => it.time <= last && due.some((event) => follows(it, event)));
  return { due: due.length, wrong: lost.length + repeated.length };
}

/** The drawn tracks against those in the server's snapshots. */
function stretches(client: ScriptedClient, real: Level, slots: readonly number[], window: Window, offset: number) {
  return slots.flatMap((slot) => {
    const truth = reportedTrack(real, slot);
    const drawn = drawnFrames(client.recording, slot).map((frame) => ({ ...frame, timeMs: frame.timeMs + offset }));
    return Array.from({ length: WATCH_MS / STRETCH_MS }, (_, n) => window.fromMs + offset + n * STRETCH_MS).flatMap(
      (from) => {
        const frames = drawn.filter(({ timeMs }) => timeMs >= from && timeMs < from + STRETCH_MS);
        const lagMs = bestShift(frames, truth);
        if (lagMs === undefined) return [];
        const { judged, freezes, jumps } = badFrames(frames, truth, [lagMs]);
        return { lagMs, badPercent: (100 * (freezes.length + jumps.length)) / judged };
      },
    );
  });
}
