// Real clients and a real server, with each player behind a Linux router of its own.

import { join } from 'node:path';
import { Observer, readDatagrams } from '../../src/capture';
import { type Endpoint, Random } from '../../src/common';
import {
  badFrames,
  bestShift,
  drawnFrames,
  type Lag,
  measureLag,
  Recordings,
  reportedTrack,
  settlingTime,
  trueTrack,
  type Window,
} from '../../src/lag';
import {
  type Capture,
  type Client,
  FACE_TO_FACE,
  type Lab,
  type Program,
  sleep,
  strafeScript,
} from '../../src/lab/engines';
import { DIST, HOST } from '../../src/lab/engines/workspace';
import { DELAY_MS } from '../../src/lab/match';
import {
  CLI,
  GAME_SERVER,
  type Home,
  Internet,
  MESH_PORT,
  RCON_PASSWORD,
  RELAY_PORT,
  type RouterOptions,
  STUN,
} from '../../src/lab/nat';
import { startPair } from '../lag/pair';

/** Strafing goes on for this long on either side of what is measured. */
const MARGIN_MS = 500;
/** A sidecar learns its game's clock, and a pair tries its routes. */
const SETTLE_MS = 2500;
/** The end of a phase, by which the picture has long settled. */
const SETTLED_MS = 1500;
/** A picture that loses its poses passes through this lag, the server's behind a sidecar, on its way to the next route's. */
const SERVER_LAG_MS = 106;

interface Player {
  readonly client: Client;
  readonly sidecar: Program;
  readonly home: Home;
  /** Of its game's packets. */
  readonly capture: Capture;
}

export interface Match {
  readonly internet: Internet;
  readonly relay: Program | undefined;
  readonly mover: Player;
  readonly watcher: Player;
  readonly atServer: Capture;
}

/** The server and the relay are 25 ms from every home, and the homes are next to each other. */
export async function startMatch(lab: Lab, routers: readonly RouterOptions[], withRelay: boolean): Promise<Match> {
  const internet = await Internet.around(lab, (namespace) =>
    namespace.lab.server({ cvars: { rconPassword: RCON_PASSWORD } }),
  );
  const { server, namespace } = internet;
  const behind = (port: number): Endpoint => ({ address: HOST, port });
  const relayAt = behind(lab.freePort());
  const lines = [
    { listen: { address: GAME_SERVER, port: 27960 }, target: behind(server.port) },
    { listen: { address: GAME_SERVER, port: RELAY_PORT }, target: relayAt },
  ].map((line) => JSON.stringify({ ...line, forth: { delayMs: DELAY_MS.server } }));
  await namespace
    .run('delay-proxy', [process.execPath, join(DIST, 'lab/net/main.js'), ...lines])
    .waitFor(`${RELAY_PORT} leads`);
  const command = [...CLI, 'relay', server.address, '--listen', `${HOST}:${relayAt.port}`];
  const relay = withRelay ? namespace.run('relay', command, { Q3MESH_RCON_PASSWORD: RCON_PASSWORD }) : undefined;
  if (relay) server.tell(`sets q3mesh_relay ${RELAY_PORT}`);
  const atServer = await namespace.capture('lo', `udp port ${server.port}`);

  const startPlayer = async (name: string, i: number): Promise<Player> => {
    const home = await internet.home(routers[i]);
    const machine = (await home.machine()).namespace;
    const args = ['--mesh', `0.0.0.0:${MESH_PORT}`, '--stun', STUN.coturn];
    const sidecar = await machine.lab.sidecar({ name, server, via: { address: GAME_SERVER }, args });
    const capture = await machine.capture('lo', `udp port ${sidecar.port}`);
    const client = await machine.lab.client({ name, server, via: sidecar });
    await Promise.all([client.place(...FACE_TO_FACE[i]), sidecar.waitFor('is meshed')]);
    return { client, sidecar, home, capture };
  };
  const [mover, watcher] = await Promise.all(['mover', 'watcher'].map(startPlayer));
  await sleep(SETTLE_MS);
  return { internet, relay, mover, watcher, atServer };
}

/** What a sidecar said last of its peer. */
export function routeOf({ sidecar }: Player): string {
  const news = sidecar.log.match(/is (meshed|shown through).*/g)!.at(-1)!;
  return news.includes('meshed') ? (news.includes('relay') ? 'relay' : 'direct') : 'server';
}

/** One thing that happens, and for how long the match then goes on. */
export type Phase = readonly [begin: () => unknown, ms: number];

/** The mover strafes throughout. Gives the time of each phase, from just before its beginning. */
async function strafeThrough(mover: Client, phases: readonly Phase[]): Promise<Window[]> {
  const totalMs = phases.reduce((sum, [, ms]) => sum + ms, 3 * MARGIN_MS);
  const strafing = mover.script(strafeScript(new Random(1), totalMs), 2 * totalMs + 30_000);
  const windows: Window[] = [];
  await sleep(MARGIN_MS);
  for (const [begin, ms] of phases) {
    const fromMs = Date.now();
    await Promise.all([begin(), sleep(ms)]);
    windows.push({ fromMs, toMs: Date.now() });
  }
  await strafing;
  return windows;
}

async function recordingsIn(capture: Capture): Promise<Recordings> {
  const [observer, recordings] = [new Observer(), new Recordings()];
  for await (const datagram of readDatagrams(await capture.finish())) recordings.see(observer.see(datagram));
  return recordings;
}

export async function plainLag(lab: Lab, ms: number): Promise<Lag | undefined> {
  const capture = await lab.capture();
  const { mover, watcher } = await startPair(lab, { through: 'nothing', toServer: { delayMs: DELAY_MS.server } });
  await sleep(SETTLE_MS);
  const [window] = await strafeThrough(mover.client, [[() => {}, ms]]);
  const recordings = await recordingsIn(capture);
  const [watched, moved] = [watcher, mover].map(
    ({ client }) => recordings.filter((it) => it.client.port === client.port)[0],
  );
  return measureLag(watched, moved, window);
}

export interface Outcome {
  /** Over the whole phase. */
  readonly lag: Lag | undefined;
  /** At its end. */
  readonly route: string;
  readonly settledLagMs: number;
  /** From its beginning until the watcher's picture keeps to that lag. */
  readonly settledAfterMs: number;
  readonly jumps: number;
  readonly freezes: number;
}

/** Throws if the server has dropped anybody. */
export async function play(
  { internet, mover, watcher, atServer }: Match,
  phases: readonly Phase[],
): Promise<Outcome[]> {
  const routes: string[] = [];
  const noteRoute = (): unknown => routes.push([...new Set([mover, watcher].map(routeOf))].join(' and '));
  const windows = await strafeThrough(mover.client, [
    ...phases.map(([begin, ms]): Phase => [() => (noteRoute(), begin()), ms]),
    [noteRoute, 0],
  ]);
  if (internet.server.log.includes('ClientDisconnect')) throw new Error('The server has dropped a player.');

  const [moved, watched, served] = await Promise.all([mover.capture, watcher.capture, atServer].map(recordingsIn));
  const [[ofMover], [ofWatcher]] = [moved, watched].map((recordings) => recordings.filter(() => true));
  const { slot } = mover.client;
  const drawn = drawnFrames(ofWatcher, slot);
  const truth = trueTrack(ofMover);
  const reported = reportedTrack(
    served.filter(({ clientNum }) => clientNum === watcher.client.slot)[0].levels[0],
    slot,
  );
  const lagsMs: number[] = [];
  return phases.map((_, i) => {
    const { fromMs, toMs } = windows[i];
    const route = routes[i + 1];
    const frames = drawn.filter(({ timeMs }) => timeMs >= fromMs && timeMs <= toMs);
    const isLate = (_: unknown, n: number): boolean => frames[n].timeMs >= toMs - SETTLED_MS;
    lagsMs.push(bestShift(frames.filter(isLate), truth) ?? NaN);
    // By server time, a picture that comes through the server can be held against the snapshots themselves.
    const points =
      route === 'server' ? frames.map(({ renderTime, origin }) => ({ timeMs: renderTime, origin })) : frames;
    const track = route === 'server' ? reported : truth;
    const settledAt = settlingTime(points, track, bestShift(points.filter(isLate), track) ?? NaN);
    const { jumps, freezes } = badFrames(frames, truth, [...lagsMs.slice(-2), SERVER_LAG_MS]);
    return {
      lag: measureLag(ofWatcher, ofMover, windows[i]),
      route,
      settledLagMs: lagsMs[i],
      settledAfterMs: (frames[points.findIndex(({ timeMs }) => timeMs === settledAt)]?.timeMs ?? NaN) - fromMs,
      jumps: jumps.length,
      freezes: freezes.length,
    };
  });
}
