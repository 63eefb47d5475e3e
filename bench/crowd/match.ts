import { readFileSync } from 'node:fs';
import { measureLag, Recordings, type Window } from '../../src/lag';
import { Random } from '../../src/common';
import { PmFlag, PmType } from '../../src/q3proto';
import { type Client, type Lab, type Program, sleep } from '../../src/lab/engines';
import { Observer, openArenaMap, readDatagrams } from './built';
import { fighter } from './fighter';
import { Member, type MemberOptions, type Mode } from './member';
import { type Kind, KINDS, News } from './news';
import { DELAY_MS, local, Town } from './town';

const JOIN_EVERY_MS = 150;
/** Sidecars learn their games' clocks, and `--offload` waits three seconds more. */
const WARM_UP_MS = 7000;
/** A player who was on the real client's screen for fewer frames gives no figure. */
const ENOUGH_FRAMES = 125;
/** The server discards a command that follows another within a second. */
const FLOOD_GAP_MS = 1200;
const LINK_LOST = 'is shown through the server';

export interface MatchOptions {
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
  /** Of each scripted player that the real client saw for long enough. */
  readonly displayLagsMs: readonly number[];
  /** For each event on a witness's screen, how much later its player had it, if at all. */
  readonly news: ReadonlyMap<Kind, readonly (number | undefined)[]>;
  /** That were up at the end. */
  readonly links: number;
  /** Players dropped, links lost, peers distrusted, and warnings of the cores. */
  readonly troubles: readonly string[];
}

/** Of the main thread. A server uses so little that clock ticks would be too coarse. */
const cpuMsOf = ({ pid }: { pid: number }): number =>
  parseInt(readFileSync(`/proc/${pid}/schedstat`, 'latin1'), 10) / 1e6;

/** A free-for-all on the real server: the scripted players, their witnesses, and a real client that stands and watches. */
export async function play(lab: Lab, mode: Mode, options: MatchOptions): Promise<Outcome> {
  const { players, witnesses, fps, seconds } = options;
  const cvars = { sv_maxclients: players + witnesses + 1 };
  const [server, map] = await Promise.all([lab.server({ map: options.map, cvars }), openArenaMap(options.map)]);
  const town = new Town(lab);
  try {
    const route = await lab.relay().route(server.port, { delayMs: DELAY_MS.server });
    const args = mode === 'offload' ? ['--offload'] : [];
    const sidecar = mode === 'plain' ? undefined : await lab.sidecar({ name: 'real', server, via: route, args });
    const port = lab.freePort();
    const capture = await lab.capture(`udp port ${port}`);
    const client = await lab.client({ name: 'real', server, port, via: sidecar ?? route });
    await client.gameCommand('god');

    const random = new Random('crowd');
    const all: Member[] = [];
    const join = async (name: string, own: Pick<MemberOptions, 'mode' | 'script'>): Promise<void> => {
      all.push(new Member(town, { name, random: random.fork(name), fps, server: local(server), map, ...own }));
      await sleep(JOIN_EVERY_MS);
    };
    // A witness needs a token too, or `--offload` would expect a plain player round the corner.
    for (let n = 0; n < witnesses; n++) await join(`w${n}`, { mode: sidecar ? 'mesh' : 'plain', script: () => ({}) });
    for (let n = 0; n < players; n++)
      await join(`p${n}`, { mode, script: fighter(random.fork(`${n}`), map.collision) });
    const crowd = all.slice(witnesses);
    await lab.until('everybody to enter the game', () => all.every(({ game }) => game.frame));
    if (sidecar) await lab.until('all links to form', () => all.every(({ links }) => links === all.length));
    const pairs = await Promise.all(all.slice(0, witnesses).map((witness, n) => follow(lab, witness, crowd[n])));
    const marks = { events: all.map(({ events }) => events.length), log: sidecar?.mark() };
    await sleep(WARM_UP_MS);

    const meters = () => ({
      ms: performance.now(),
      bytes: bytesTo(crowd),
      followedBytes: bytesTo(crowd.slice(0, witnesses)),
      witnessBytes: bytesTo(all.slice(0, witnesses)),
      datagrams: sum(crowd.map(({ fromServer }) => fromServer.datagrams)),
      server: cpuMsOf(server),
      sidecar: sidecar?.cpuMs() ?? NaN,
      crowd: cpuMsOf(process),
    });
    const before = meters();
    await sleep(1000 * seconds);
    const after = meters();
    const perMs = (meter: keyof typeof before): number => (after[meter] - before[meter]) / (after.ms - before.ms);
    await sleep(500);
    town.close();

    const troubles = [
      ...all.flatMap(({ game }) => game.dropReason ?? []),
      ...all
        .flatMap(({ events }, n) => events.slice(marks.events[n]))
        .filter(
          ({ level, code, message }) => level !== 'info' || code === 'disconnected' || message.includes(LINK_LOST),
        )
        .map(({ message }) => message),
      ...linesOf(sidecar, marks.log, new RegExp(`${LINK_LOST}|warn|error`)),
      ...linesOf(server, 0, /ClientDisconnect/),
    ];
    const meshedByReal = new Set(sidecar?.log.match(/\w+ is meshed/g)).size;
    const window = { fromMs: performance.timeOrigin + before.ms, toMs: performance.timeOrigin + after.ms };
    const lateness = (kind: Kind): (number | undefined)[] =>
      pairs.flatMap(({ player, witness }) => player.after(witness, kind, before.ms, after.ms));
    return {
      bytesPerSecond: (1000 * perMs('bytes')) / players,
      bytesOfFullRate: perMs('followedBytes') / perMs('witnessBytes'),
      datagramsPerSecond: (1000 * perMs('datagrams')) / players,
      cpuShare: { server: perMs('server'), sidecar: perMs('sidecar'), crowd: perMs('crowd') },
      links: (sum(all.map(({ links }) => links)) + meshedByReal) / 2,
      troubles,
      displayLagsMs: await displayLags(await capture.finish(), client, crowd, window),
      news: new Map(KINDS.map((kind) => [kind, lateness(kind)])),
    };
  } finally {
    town.close();
  }
}

/** The server then sends the witness what it would send the player at the full rate. */
async function follow(lab: Lab, witness: Member, player: Member): Promise<{ witness: News; player: News }> {
  await lab.until('a witness to follow its player', async () => {
    const spectating = witness.game.frame!.ps.pm_type === PmType.SPECTATOR;
    witness.game.command(spectating ? `follow ${player.game.clientNum}` : 'team spectator');
    await sleep(FLOOD_GAP_MS);
    return (witness.game.frame!.ps.pm_flags & PmFlag.FOLLOW) !== 0;
  });
  const pair = { witness: new News(), player: new News() };
  witness.news = pair.witness;
  player.news = pair.player;
  return pair;
}

async function displayLags(file: string, client: Client, crowd: readonly Member[], window: Window): Promise<number[]> {
  await client.stop('SIGKILL');
  const [observer, recordings] = [new Observer(), new Recordings()];
  for await (const datagram of readDatagrams(file)) recordings.see(observer.see(datagram));
  const [watcher] = recordings.filter(() => true);
  const lags = crowd.map(({ recording }) => measureLag(watcher, recording, window));
  return lags.flatMap((lag) => (lag && lag.frames >= ENOUGH_FRAMES ? lag.displayLagMs : []));
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

const bytesTo = (members: readonly Member[]): number => sum(members.map(({ fromServer }) => fromServer.bytes));

const linesOf = (program: Program | undefined, since: number | undefined, pattern: RegExp): string[] =>
  (program?.log.slice(since).split('\n') ?? []).filter((line) => pattern.test(line));
