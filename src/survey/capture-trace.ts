import type { CaptureFile } from '../capture';
import type { Vec3 } from '../common';
import { MessageSource, playersIn } from '../inspect';
import {
  atoi,
  Configstring,
  type Configstrings,
  infoGet,
  Limit,
  PmType,
  SnapFlag,
  type Snapshot,
  Team,
} from '../q3proto';
import type { PartialSample } from './messages';

/** A stock server's frame. Faster servers and sidecars' inserted snapshots add no samples. */
const SAMPLE_MS = 50;
/** One connection's snapshot of a moment may come this many samples after another's. */
const WAITING_SAMPLES = 100;

/** One map as one server played it once. */
export interface TracedLevel {
  readonly map: string;
}

export interface CaptureTrace {
  /** Of all positions of players who were in the match, the share that the file holds. */
  readonly knownShare: number;
  readonly warnings: readonly string[];
}

interface Moment {
  /** By slot. */
  readonly origins: (Vec3 | undefined)[];
  readonly playing: number;
}

class Level implements TracedLevel {
  private readonly waiting = new Map<number, Moment>();
  private takenUpTo = -Infinity;

  constructor(
    readonly map: string,
    private readonly take: (moment: Moment, level: Level) => void,
  ) {}

  add(snapshot: Snapshot, configstrings: Configstrings): void {
    const sample = Math.floor(snapshot.serverTime / SAMPLE_MS);
    if (sample <= this.takenUpTo) return;
    const moment = this.waiting.get(sample) ?? { origins: [], playing: playersPlaying(configstrings) };
    this.waiting.set(sample, moment);
    const isOwnBody = snapshot.ps.pm_type === PmType.NORMAL || snapshot.ps.pm_type === PmType.DEAD;
    for (const { clientNum, origin } of playersIn(snapshot).slice(isOwnBody ? 0 : 1)) {
      if (clientNum < Limit.clients) moment.origins[clientNum] ??= origin;
    }
    if (this.waiting.size > 2 * WAITING_SAMPLES) this.flush(WAITING_SAMPLES);
  }

  /** Hands over all but the newest samples. */
  flush(kept = 0): void {
    const samples = [...this.waiting.keys()].sort((a, b) => a - b);
    for (const sample of samples.slice(0, samples.length - kept)) {
      this.take(this.waiting.get(sample)!, this);
      this.waiting.delete(sample);
      this.takenUpTo = sample;
    }
  }
}

function playersPlaying(configstrings: Configstrings): number {
  let playing = 0;
  for (let slot = 0; slot < Limit.clients; slot++) {
    const info = configstrings.get(Configstring.PLAYERS + slot);
    if (info !== '' && atoi(infoGet(info, 't')) !== Team.SPECTATOR) playing++;
  }
  return playing;
}

/** Where the players were in each server frame, as far as the snapshots of all connections together tell. */
export async function readCaptureTrace(
  file: CaptureFile,
  take: (sample: PartialSample, level: TracedLevel) => void,
): Promise<CaptureTrace> {
  const source = new MessageSource(file);
  const positions = { known: 0, all: 0 };
  const takeMoment = ({ origins, playing }: Moment, level: Level): void => {
    const known = origins.filter(Boolean).length;
    positions.known += known;
    positions.all += Math.max(known, playing);
    take(origins, level);
  };
  const levels = new Map<string, Level>();
  const levelOf = new WeakMap<object, Level>();

  const batches = source.read((reading) => {
    if (reading.kind !== 'server') return;
    const { connection, message } = reading;
    const { gamestate, snapshot } = message;
    if (gamestate) {
      const map = infoGet(connection.configstrings.get(Configstring.SERVERINFO), 'mapname');
      // A server draws the feed at random for each map, so it tells who played together.
      const key = `${gamestate.checksumFeed} ${map}`;
      if (!levels.has(key)) levels.set(key, new Level(map, takeMoment));
      levelOf.set(connection, levels.get(key)!);
    }
    if (!snapshot || snapshot.snapFlags & SnapFlag.NOT_ACTIVE || snapshot.ps.pm_type === PmType.INTERMISSION) return;
    levelOf.get(connection)?.add(snapshot, connection.configstrings);
  });
  while (!(await batches.next()).done);
  for (const level of levels.values()) level.flush();
  return { knownShare: positions.known / positions.all, warnings: source.warnings };
}
