import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { Random, sum } from '../../src/common';
import { FLOOD_GAP_MS, type Lab, type Program, sleep } from '../../src/lab/engines';
import { type Experiment, type ScriptedClient, timed, Traffic } from '../../src/lab/match';
import { fighter } from '../../src/lab/plays';
import { type DrawnFrame, type Lag, measureLag, type Recording, type Window } from '../../src/lag';
import { lastUpTo } from '../../src/lag/track';
import type { Script } from '../../src/player';
import { PmFlag, PmType } from '../../src/q3proto';
import { HEADER_BYTES } from '../../src/sim';
import { isInView } from '../field-of-view';
import { EventLog, type Kind, KINDS } from './event-log';

export type Mode = 'plain' | 'mesh' | 'offload';

const JOIN_EVERY_MS = 150;
/** Sidecars learn their games' clocks, and `--offload` waits three seconds more. */
const WARM_UP_MS = 7000;
/** A player who was on the real client's screen for fewer frames gives no figure. */
const ENOUGH_FRAMES = 125;
const LINK_LOST = 'is shown through the server';

export interface FightOptions {
  readonly map: string;
  readonly players: number;
  /** Spectators who each follow a player at the full rate of snapshots. */
  readonly witnesses: number;
  readonly fps: number;
  readonly seconds: number;
}

export interface Outcome {
  /** To one scripted player, headers included. */
  readonly bytesPerSecond: number;
  readonly datagramsPerSecond: number;
  /** The followed players' bytes over their witnesses'. No two fights are alike, but these see the same one. */
  readonly bytesOfFullRate: number;
  /** Of one core. */
  readonly cpuShare: { readonly server: number; readonly sidecar: number; readonly crowd: number };
  /** Of all cores. */
  readonly machineBusyShare: number;
  /** Of each scripted player that the real client had in its field of view for long enough. */
  readonly lags: readonly Lag[];
  /** For each event on a witness's screen, how much later its player had it, if at all. */
  readonly lateness: ReadonlyMap<Kind, readonly (number | undefined)[]>;
  /** That were up at the end. */
  readonly links: number;
  /** Links lost, peers distrusted, and warnings of the cores. */
  readonly troubles: readonly string[];
}

/** Of the main thread. A server uses so little that clock ticks would be too coarse. */
const cpuMsOf = ({ pid }: { pid: number }): number =>
  parseInt(readFileSync(`/proc/${pid}/schedstat`, 'latin1'), 10) / 1e6;

/** A free-for-all on the real server: the scripted players, their witnesses, and a real client that stands and watches. */
export async function play(experiment: Experiment, mode: Mode, options: FightOptions): Promise<Outcome> {
  const { players, witnesses, fps, seconds } = options;
  const { lab } = experiment;
  const cvars = { sv_maxclients: players + witnesses + 1, sv_floodProtect: 1 };
  const match = await experiment.match({ map: options.map, cvars });
  const { server, map, scriptedClients: all } = match;
  const port = lab.freePort();
  const capture = await lab.capture(`udp port ${port}`);
  const args = mode === 'offload' ? ['--offload'] : [];
  const { client, sidecar } = await match.realPlayer('real', mode !== 'plain', { args, port });
  await client.gameCommand('god');

  const random = new Random('crowd');
  const join = async (n: number, name: string, offload: boolean, script?: Script): Promise<ScriptedClient> => {
    await sleep(n * JOIN_EVERY_MS);
    return match.scripted(name, {
      script,
      fps,
      sidecar: sidecar && { offload },
      unchecked: true,
      forgetsEntities: true,
    });
  };
  const joined = await Promise.all([
    // A witness needs a token too, or `--offload` would expect a plain player round the corner.
    ...Array.from({ length: witnesses }, (_, n) => join(n, `w${n}`, false)),
    ...Array.from({ length: players }, (_, n) =>
      join(witnesses + n, `p${n}`, mode === 'offload', fighter(random.fork(`${n}`), map.collision)),
    ),
  ]);
  const [followers, crowd] = [joined.slice(0, witnesses), joined.slice(witnesses)];
  if (sidecar) await match.mesh(client, ...all);
  const pairs = await Promise.all(followers.map((witness, n) => follow(lab, witness, crowd[n])));
  const marks = { events: all.map(({ events }) => events.length), log: sidecar?.mark() };
  await sleep(WARM_UP_MS);

  const cpuMs = () => ({ server: cpuMsOf(server), sidecar: sidecar?.cpuMs() ?? NaN, crowd: cpuMsOf(process) });
  const idleMs = (): number => sum(cpus().map(({ times }) => times.idle));
  const [before, idleBefore] = [cpuMs(), idleMs()];
  const window = await timed(() => sleep(1000 * seconds));
  const [after, idleAfter] = [cpuMs(), idleMs()];
  const elapsedMs = window.toMs - window.fromMs;
  const share = (who: keyof typeof before): number => (after[who] - before[who]) / elapsedMs;
  await sleep(500);
  experiment.network.close();

  const troubles = [
    ...all
      .flatMap(({ events }, n) => events.slice(marks.events[n]))
      .filter(({ level, code, message }) => level !== 'info' || code === 'disconnected' || message.includes(LINK_LOST))
      .map(({ message }) => message),
    ...linesOf(sidecar, marks.log, new RegExp(`${LINK_LOST}|warn|error`)),
    ...linesOf(server, 0, /ClientDisconnect/),
  ];
  const meshedByReal = new Set(sidecar?.log.match(/\w+ is meshed/g)).size;
  const lateness = (kind: Kind): (number | undefined)[] =>
    pairs.flatMap(({ player, witness }) => player.after(witness, kind, window.fromMs, window.toMs));
  const sizes = sizesTo(crowd, window);
  return {
    bytesPerSecond: (1000 * sum(sizes)) / elapsedMs / players,
    bytesOfFullRate: sum(sizesTo(crowd.slice(0, witnesses), window)) / sum(sizesTo(followers, window)),
    datagramsPerSecond: (1000 * sizes.length) / elapsedMs / players,
    cpuShare: { server: share('server'), sidecar: share('sidecar'), crowd: share('crowd') },
    links: (sum(all.map(({ meshedSlots }) => meshedSlots.length)) + meshedByReal) / 2,
    troubles,
    machineBusyShare: 1 - (idleAfter - idleBefore) / elapsedMs / cpus().length,
    lags: lagsInView((await Traffic.of(capture)).atClient(client), crowd, window),
    lateness: new Map(KINDS.map((kind) => [kind, lateness(kind)])),
  };
}

/** The server then sends the witness what it would send the player at the full rate. */
async function follow(
  lab: Lab,
  witness: ScriptedClient,
  player: ScriptedClient,
): Promise<{ witness: EventLog; player: EventLog }> {
  await lab.until('a witness to follow its player', async () => {
    const spectating = witness.game.frame!.ps.pm_type === PmType.SPECTATOR;
    witness.game.command(spectating ? `follow ${player.game.clientNum}` : 'team spectator');
    await sleep(FLOOD_GAP_MS);
    return (witness.game.frame!.ps.pm_flags & PmFlag.FOLLOW) !== 0;
  });
  return { witness: logEventsOf(witness), player: logEventsOf(player) };
}

function logEventsOf(client: ScriptedClient): EventLog {
  const log = new EventLog();
  client.onFrame = (frame) => log.frame(frame);
  client.onSnapshot = (snapshot) => log.snapshot(snapshot);
  return log;
}

function lagsInView(watcher: Recording, crowd: readonly ScriptedClient[], window: Window): Lag[] {
  const { snapshots } = watcher.levels[0];
  const inView = ({ timeMs, origin }: DrawnFrame): boolean =>
    isInView(snapshots[lastUpTo(snapshots, timeMs, (arrival) => arrival.timeMs)].snapshot.ps, origin);
  const lags = crowd.map(({ recording }) => measureLag(watcher, recording, window, inView));
  return lags.flatMap((lag) => (lag && lag.frames >= ENOUGH_FRAMES ? lag : []));
}

/** Of each datagram that the server sent them, headers included. */
const sizesTo = (clients: readonly ScriptedClient[], { fromMs, toMs }: Window): number[] =>
  clients.flatMap(({ serverLeg, toServer }) =>
    serverLeg
      .filter(({ to, timeMs }) => to.port === toServer.port && timeMs >= fromMs && timeMs <= toMs)
      .map(({ payload }) => payload.length + HEADER_BYTES),
  );

const linesOf = (program: Program | undefined, since: number | undefined, pattern: RegExp): string[] =>
  (program?.log.slice(since).split('\n') ?? []).filter((line) => pattern.test(line));
