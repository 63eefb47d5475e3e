import type { Observation, ObservedConnection } from '../capture';
import { profileOf, ServerSettings } from '../profile';
import {
  type ClientMessage,
  type Gamestate,
  type ServerMessage,
  SnapFlag,
  type Snapshot,
  type Usercmd,
} from '../q3proto';

/** What passed from one gamestate to the next. Server time rises within it. */
export interface Level {
  readonly clientNum: number;
  /** When its gamestate arrived. */
  readonly startMs: number;
  /** For how long this game's client moves players on when it has no next snapshot. */
  readonly extrapolationMs: number;
  /** The active ones, as they arrived. */
  readonly snapshots: { readonly timeMs: number; readonly snapshot: Snapshot }[];
  /** Each once. `sentMs` is known for those that were the newest of a packet. */
  readonly usercmds: { readonly usercmd: Usercmd; readonly sentMs: number | undefined }[];
}

/** One connection's play, with the times at which the client received and sent it. */
export class Recording {
  readonly levels: Level[] = [];

  see(observation: Observation): void {
    if (observation.kind === 'server') this.received(observation.message, observation.timeMs);
    if (observation.kind === 'client') this.sent(observation.message, observation.timeMs);
  }

  received({ gamestate, snapshot }: Pick<ServerMessage, 'gamestate' | 'snapshot'>, timeMs: number): void {
    if (gamestate) {
      const { clientNum } = gamestate;
      this.levels.push({
        clientNum,
        startMs: timeMs,
        extrapolationMs: extrapolationOf(gamestate),
        snapshots: [],
        usercmds: [],
      });
    }
    if (snapshot && !(snapshot.snapFlags & SnapFlag.NOT_ACTIVE))
      this.levels.at(-1)?.snapshots.push({ timeMs, snapshot });
  }

  sent({ usercmds }: Pick<ClientMessage, 'usercmds'>, timeMs: number): void {
    const level = this.levels.at(-1);
    // The client's clock is set by the first active snapshot. Its repeats of earlier usercmds may lie anywhere in time.
    if (!level?.snapshots.length) return;
    const newest = usercmds.at(-1);
    for (const usercmd of usercmds) {
      const last = level.usercmds.at(-1)?.usercmd.serverTime ?? level.snapshots[0].snapshot.serverTime - 1;
      if (usercmd.serverTime > last && usercmd.serverTime <= newest!.serverTime) {
        level.usercmds.push({ usercmd, sentMs: usercmd === newest ? timeMs : undefined });
      }
    }
  }
}

/** A recording for each connection that an observer follows. */
export class Recordings {
  readonly byConnection = new Map<ObservedConnection, Recording>();

  see(observation: Observation | undefined): void {
    if (!observation || observation.kind === 'connectionless') return;
    const recording = this.byConnection.get(observation.connection) ?? new Recording();
    this.byConnection.set(observation.connection, recording);
    recording.see(observation);
  }

  /** In the order in which the connections began. */
  filter(matches: (connection: ObservedConnection) => boolean): Recording[] {
    return [...this.byConnection].filter(([connection]) => matches(connection)).map(([, recording]) => recording);
  }
}

/** OpenArena extrapolates for one server frame. In baseq3 players stand still. */
function extrapolationOf({ configstrings }: Gamestate): number {
  const { family, serverFrameMs } = profileOf(ServerSettings.ofConfigstrings(configstrings));
  return family === 'openarena' ? serverFrameMs : 0;
}
