import { Arena } from '../../src/arena';
import { type Lag, measureLag } from '../../src/lag';
import { type Frame, strafe } from '../../src/player';
import type { Participant, ParticipantOptions, Simulation } from '../../src/sim';
import { Configstring, infoGet, isConnectionless, readConnectionless } from '../../src/q3proto';

export type Settings = Partial<ParticipantOptions>;

export interface Duel {
  readonly mover: Participant;
  readonly watcher: Participant;
}

/** Long enough to connect, and for the game's clock to settle. */
export const WARM_UP_MS = 3500;

/** Two players face to face. One strafes and the other stands. */
export function joinDuel(sim: Simulation, both: Settings = {}, ofWatcher: Settings = {}): Duel {
  const script = strafe(sim.random.fork('strafe'));
  return {
    mover: sim.join({ name: 'mover', start: Arena.duel[0], script, records: true, ...both }),
    watcher: sim.join({ name: 'watcher', start: Arena.duel[1], records: true, ...both, ...ofWatcher }),
  };
}

/** A duel that is under way: with sidecars, the mover is being drawn from the mesh. */
export function startDuel(sim: Simulation, both: Settings = {}, ofWatcher: Settings = {}): Duel {
  const duel = joinDuel(sim, both, ofWatcher);
  sim.run(WARM_UP_MS);
  expectPlaying(sim, duel.mover, duel.watcher);
  expectMesh(sim, duel.watcher);
  return duel;
}

export function expectPlaying(sim: Simulation, ...players: Participant[]): void {
  sim.until(() => players.every(({ playing }) => playing), 20_000);
  const states = players.map(({ playing, game }) =>
    playing ? 'playing' : (game.dropReason ?? `stuck, ${game.status}`),
  );
  expect(states).toEqual(players.map(() => 'playing'));
}

export const meshFrames = ({ sidecar }: Participant): number => sidecar?.counters.peerFramesFromMesh ?? 0;

/** With sidecars, the watcher soon draws a peer from the mesh. */
export function expectMesh(sim: Simulation, watcher: Participant, withinMs = 10_000): void {
  if (!sim.sidecars) return;
  const before = meshFrames(watcher);
  sim.until(() => meshFrames(watcher) > before + 10, withinMs);
  const outcome = meshFrames(watcher) > before + 10 ? 'from the mesh' : watcher.events.map(({ message }) => message);
  expect(outcome).toBe('from the mesh');
}

/** Plays on for this long, and measures that stretch. */
export function lagOver(sim: Simulation, { mover, watcher }: Duel, ms: number): Lag {
  const window = { fromMs: sim.now, toMs: sim.now + ms };
  sim.run(ms + 300);
  return measureLag(watcher.recording, mover.recording, window)!;
}

/** Plays on for this long. The frames have the simulation's time in `now`. */
export function framesOver(sim: Simulation, player: Participant, ms: number): Frame[] {
  const frames: Frame[] = [];
  player.on.frame = (frame) => frames.push({ ...frame, now: sim.now });
  sim.run(ms);
  player.on.frame = undefined;
  return frames;
}

export const carriesToken = (sim: Simulation, { game }: Participant): boolean =>
  infoGet(sim.server.configstring(Configstring.PLAYERS + game.clientNum!), 'c2') !== '5';

export const said = ({ events }: Participant, code: string): string[] =>
  events.filter((event) => event.code === code).map(({ message }) => message);

/** What the sidecar prints in the game's console from now on. The list grows as the simulation runs. */
export function consoleOf({ routes }: Participant): string[] {
  const lines: string[] = [];
  routes.toGame.hook = (datagram) => {
    const line = isConnectionless(datagram) && /^\^3q3mesh: (.*)\n$/.exec(readConnectionless(datagram).body);
    if (line) lines.push(line[1]);
    return datagram;
  };
  return lines;
}
