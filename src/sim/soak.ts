import { Arena } from '../arena';
import type { Conditions } from '../virtual';
import { Random } from '../common';
import type { Game } from '../player';
import { brawler } from './brawler';
import { FAULTS } from './faults';
import { add } from './game/vector';
import type { Settings } from './server/options';
import { Simulation, type SimulationOptions } from './simulation';

const MATCH_MS = 60_000;
/** No fault begins this close to the end, so that everybody can be back in the game by then. */
const CALM_MS = 10_000;
const FAULT_GAP_MS = [500, 8000] as const;

/** As on OpenArena and Ratmod, and on baseq3a and an unknown mod. */
const REWINDING: Readonly<Record<Game, readonly Settings[]>> = {
  openarena: [{ g_delagHitscan: '1' }, { g_delagHitscan: '1', g_ratFlags: '8' }],
  baseq3: [{ g_unlagged: '1' }, { gamename: 'unknown' }],
};

export interface SoakResult {
  /** Empty if all went well. */
  readonly problems: readonly string[];
  /** The set-up, the faults and what the sidecars said, in order of time. */
  readonly story: readonly string[];
  /** Frames in which a meshed peer was drawn from the mesh. */
  readonly meshFrames: number;
}

const linkOf = (random: Random, delayMs: number): Conditions => ({
  delayMs,
  jitterMs: random.pick([0, 0, 1, 5]),
  loss: random.pick([0, 0, 0.01, 0.03]),
});

/** A minute's fight with random faults. The plain game is played too if there is a lost player to hold against it. */
export function soak(seed: number): SoakResult {
  const { sim, story } = play(seed, true);
  const lost = lostPlayers(sim);
  for (const player of sim.players) player.stopSidecar('close');
  const problems = [...sim.problems];
  for (const { name, events } of sim.players) {
    for (const { at, code, message } of events) {
      story.push({ at, text: `${name}: ${message}` });
      const distrusts = code === 'peer' && message.includes('their positions');
      if (distrusts) problems.push(`${Math.round(at)} ms, ${name} distrusts an honest peer: ${message}`);
    }
  }
  const lostAnyway = lost.size > 0 ? lostPlayers(play(seed, false).sim) : lost;
  for (const [name, why] of lost) if (!lostAnyway.has(name)) problems.push(`only with sidecars, ${name} ${why}`);
  return {
    problems,
    story: story.sort((a, b) => a.at - b.at).map(({ at, text }) => `${Math.round(at)} ms, ${text}`),
    meshFrames: sim.players.reduce((sum, { sidecar }) => sum + (sidecar?.counters.peerFramesFromMesh ?? 0), 0),
  };
}

function play(seed: number, sidecars: boolean): { sim: Simulation; story: { at: number; text: string }[] } {
  const random = new Random(seed).fork('soak');
  const game = random.pick(['openarena', 'baseq3'] as const);
  const serverinfo = random.pick([{}, ...REWINDING[game]]);
  const options: SimulationOptions = {
    seed,
    sidecars,
    peers: linkOf(random, random.pick([1, 3, 10, 25, random.between(25, 160)])),
    server: {
      game,
      serverinfo,
      systeminfo: random.pick<Settings>([{}, {}, { pmove_fixed: '1' }]),
      framing: random.pick(['legacy', 'checksum'] as const),
      fps: random.pick([20, 20, 20, 40]),
      startTime: random.pick([400, 2 ** 31 - 10 * MATCH_MS]),
    },
  };
  const sim = new Simulation(options);
  const story = [{ at: 0, text: JSON.stringify(options) }];

  const haunt = random.pick([Arena.rooms.hall, Arena.rooms.yard]);
  for (const [i, name] of ['a', 'b'].entries()) {
    const settings = {
      name,
      start: { origin: add(haunt, [0, i === 0 ? -80 : 80, 0]), yaw: 0 },
      fps: random.pick([30, 30, 60, 60, 60, 125]),
      link: linkOf(random, random.between(5, 80)),
      loadMs: random.between(100, 3000),
      driftPpm: random.between(-200, 200),
      userinfo: { snaps: '40' },
      sidecar: { timerMs: random.pick([1, 1, 15.6]), view: random.pick(['balanced', 'aim', 'fresh'] as const) },
    };
    sim.join({ ...settings, script: brawler(random.fork(name), haunt) });
    story.push({ at: 0, text: JSON.stringify(settings) });
  }
  // With a bot about, usercmds are never shifted.
  if (random.chance(0.5)) sim.server.addBot('bot', brawler(random.fork('bot'), haunt));

  for (let at = random.between(...FAULT_GAP_MS); at < MATCH_MS - CALM_MS; at += random.between(...FAULT_GAP_MS)) {
    const [fault, player] = [random.pick(Object.keys(FAULTS)), random.pick(sim.players)];
    sim.after(at, () => FAULTS[fault](sim, player, random.fork(at)));
    story.push({ at, text: `fault: ${fault} (${player.name})` });
  }
  sim.run(MATCH_MS);
  return { sim, story };
}

/** By name, why a player was dropped or is not in the game. */
function lostPlayers(sim: Simulation): Map<string, string> {
  const lost = new Map(sim.server.drops.map(({ name, reason }) => [name, `was dropped by the server: ${reason}`]));
  for (const { name, playing, game } of sim.players) {
    if (game.dropReason !== undefined) lost.set(name, `was dropped: ${game.dropReason}`);
    else if (!playing && !lost.has(name)) lost.set(name, `is not playing, but ${game.status}`);
  }
  return lost;
}
