// All that passed between a player and a server since the gamestate, in order, to be played to a Prediction.

import type { PlayerObserver } from '../../src/player';
import type { MovementName, Prediction } from '../../src/movement';
import { distance } from '../../src/movement/vector';
import { type Gamestate, SnapFlag, type Snapshot, type Usercmd } from '../../src/q3proto';
import type { Vec3 } from '../../src/common';

type Entry = { command: string } | { snapshot: Snapshot } | { usercmds: readonly Usercmd[] };

export interface Tape {
  gamestate?: Gamestate;
  entries: Entry[];
}

export interface Score {
  /** Those a whole round trip ahead, as peers get them, with no outside force in that time. */
  predictions: number;
  /** Within 0.1 unit. */
  agreeing: number;
  /** Of those, with the server's animation of the legs. */
  sameLegs: number;
  /** The first two again, of those that the mod's code made. */
  byMod: number;
  agreeingByMod: number;
  packets: number;
  /** Packets after which there was a position for peers, and a living player's after which there was none. */
  published: number;
  withheld: number;
  movement: MovementName;
}

export function recorderOf(tape: Tape): PlayerObserver {
  return {
    gamestate: (gamestate) => Object.assign(tape, { gamestate, entries: [] }),
    command: (command) => tape.entries.push({ command }),
    usercmds: (usercmds) => tape.entries.push({ usercmds }),
    snapshot: (snapshot) => snapshot.snapFlags & SnapFlag.NOT_ACTIVE || tape.entries.push({ snapshot }),
  };
}

export function play({ entries }: Tape, prediction: Prediction): Score {
  const score = {
    predictions: 0,
    agreeing: 0,
    sameLegs: 0,
    byMod: 0,
    agreeingByMod: 0,
    packets: 0,
    published: 0,
    withheld: 0,
  };
  const forecasts = new Map<number, { origin: Vec3; legsAnim: number; byMod: boolean }>();
  for (const entry of entries) {
    if ('command' in entry) {
      prediction.addServerCommand(entry.command);
    } else if ('usercmds' in entry) {
      prediction.addUsercmds(entry.usercmds);
      const { state, quality } = prediction;
      score.packets++;
      if (!state) continue;
      score[quality === 'wrong' ? 'withheld' : 'published']++;
      forecasts.set(state.commandTime, {
        origin: state.origin,
        legsAnim: state.legsAnim,
        byMod: prediction.movement === 'mod',
      });
    } else {
      const { commandTime, origin, legsAnim } = entry.snapshot.ps;
      prediction.setSnapshot(entry.snapshot);
      if (prediction.lastCheck?.outsideForce) forecasts.clear();
      const forecast = prediction.lastCheck && forecasts.get(commandTime);
      if (!forecast) continue;
      const agrees = distance(forecast.origin, origin) <= 0.1;
      score.predictions++;
      if (agrees) score.agreeing++;
      if (agrees && forecast.legsAnim === legsAnim) score.sameLegs++;
      if (forecast.byMod) score.byMod++;
      if (forecast.byMod && agrees) score.agreeingByMod++;
    }
  }
  return { ...score, movement: prediction.movement };
}
