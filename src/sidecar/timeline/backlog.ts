import { type EntityState, EntityType, Limit, type PlayerState, type Snapshot } from '../../q3proto';
import { entityOf, isContinuous, liftOrigin } from '../snapshots';
import { add, distance, subtract } from '../../common';

interface Waiting {
  readonly snapshot: Snapshot;
  readonly commands: readonly string[];
}

/** One snapshot for the game, with its entities still where the server had them. */
export interface Release {
  readonly snapshot: Snapshot;
  readonly commands: readonly string[];
  /** The game has had these entities before. */
  readonly repeatsWorld: boolean;
  /** The real snapshots around its time, and the last that has come. */
  readonly world: Snapshot;
  readonly next: Snapshot | undefined;
  readonly newest: Snapshot;
}

/**
 * Real snapshots on their way to the game. Each has two parts that leave at different times. The playerstate goes at
 * once, since the game predicts from it. The *world* (entities, area mask, flags, commands) goes when the game's clock
 * reaches it. Each part passes through all its real states, in order.
 */
export class Backlog {
  private waiting: Waiting[] = [];
  /** How many of the waiting snapshots have given up their playerstate. */
  private playerstatesTaken = 0;
  /** One pair of snapshots serves several frames. */
  private merged: { world: Snapshot; source: Snapshot; entities: EntityState[] } | undefined;
  /** The real snapshot whose world the game has. */
  world: Snapshot | undefined;

  /** With `earlyMissiles`, they and their explosions go with the playerstate, as the game shows them at once. */
  constructor(private readonly earlyMissiles: boolean) {}

  /** The real snapshot whose world goes next. */
  get next(): Snapshot | undefined {
    return this.waiting.at(0)?.snapshot;
  }

  get newest(): Snapshot | undefined {
    return this.waiting.at(-1)?.snapshot ?? this.world;
  }

  /** After a teleport the playerstate waits for its world: the old one would hide the new surroundings. */
  get hasPlayerstate(): boolean {
    const snapshot = this.waiting.at(this.playerstatesTaken)?.snapshot;
    const { world, playerstateSource } = this;
    if (!snapshot || !world || !isContinuous(world, snapshot)) return false;
    // An item that is taken as soon as it is back must first be heard coming.
    return playerstateSource!.entities.every((it) => !isItemGoneIn(snapshot, it) || world.entities.includes(it));
  }

  push(snapshot: Snapshot, commands: readonly string[]): void {
    this.waiting.push({ snapshot, commands });
  }

  /** The time of the last waiting snapshot that is not later than `limit`. */
  lastTimeUpTo(limit: number): number | undefined {
    return this.waiting.findLast(({ snapshot }) => snapshot.serverTime <= limit)?.snapshot.serverTime;
  }

  /**
   * Usually one snapshot. More if the server sends faster than the game draws, for none may be skipped. A real one that
   * a slow game's `renderTime` has passed keeps its own time, so that its events fire in this frame.
   */
  *releaseUpTo(stamp: number, lastStamp: number, renderTime = -Infinity): Generator<Release> {
    // Real snapshots that passed before we began are still ahead of the game.
    if (stamp <= lastStamp && !this.hasPlayerstate) return;
    const dueTime = (): number | undefined =>
      this.next && this.next.serverTime <= stamp ? this.next.serverTime : undefined;
    for (let more = true, time = lastStamp; more;) {
      const realTime = dueTime();
      const commands = this.advance(realTime !== undefined);
      const isPassed = realTime !== undefined && realTime > time && realTime <= renderTime && realTime < stamp;
      more = dueTime() !== undefined || this.hasPlayerstate || isPassed;
      time = Math.max(more ? (realTime ?? -Infinity) : stamp, time + 1);
      const { world, next, newest } = this;
      const repeatsWorld = realTime === undefined;
      yield { snapshot: this.compose(time), commands, repeatsWorld, world: world!, next, newest: newest! };
    }
  }

  /** Takes at most one step in each part, for one snapshot to the game. Returns the commands that go with it. */
  advance(releaseWorld: boolean): readonly string[] {
    if (this.hasPlayerstate) this.playerstatesTaken++;
    const released = releaseWorld ? this.waiting.shift() : undefined;
    if (!released) return [];
    this.world = released.snapshot;
    this.playerstatesTaken = Math.max(0, this.playerstatesTaken - 1);
    return released.commands;
  }

  /** The current world and playerstate under the given time. */
  compose(serverTime: number): Snapshot {
    const world = this.world!;
    const source = this.playerstateSource!;
    if (source === world && serverTime === world.serverTime) return world;
    const entities = this.entitiesOf(world, source);
    const { snapFlags, areamask } = world;
    return { serverTime, snapFlags, areamask, ps: keptOnLift(source, world, serverTime), entities };
  }

  private get playerstateSource(): Snapshot | undefined {
    return this.playerstatesTaken > 0 ? this.waiting[this.playerstatesTaken - 1].snapshot : this.world;
  }

  private entitiesOf(world: Snapshot, source: Snapshot): Snapshot['entities'] {
    if (source === world) return world.entities;
    if (this.merged?.world !== world || this.merged.source !== source) {
      // An item goes with the playerstate, or the game would predict its pickup a second time.
      const ahead = this.waiting.slice(0, this.playerstatesTaken);
      const left = world.entities.filter((entity) => !ahead.some(({ snapshot }) => isItemGoneIn(snapshot, entity)));
      this.merged = { world, source, entities: this.earlyMissiles ? withMissilesOf(source, left) : left };
    }
    return this.merged.entities;
  }
}

function withMissilesOf(source: Snapshot, entities: readonly EntityState[]): EntityState[] {
  const early = source.entities.filter(isShownEarly);
  const numbers = new Set(early.map(({ number }) => number));
  const others = entities.filter((entity) => !isShownEarly(entity) && !numbers.has(entity.number));
  return [...early, ...others].sort((a, b) => a.number - b.number).slice(0, Limit.entitiesPerSnapshot);
}

const isItemGoneIn = (snapshot: Snapshot, { eType, number }: EntityState): boolean =>
  eType === EntityType.ITEM && entityOf(snapshot, number) === undefined;

const isShownEarly = ({ eType }: EntityState): boolean => eType === EntityType.MISSILE || eType === EntityType.GENERAL;

/** Lifts run on absolute time, so the playerstate of one who stands on it, under another time, moves with it. */
function keptOnLift(source: Snapshot, world: Snapshot, time: number): PlayerState {
  const { ps } = source;
  const then = liftOrigin(source, ps.groundEntityNum, source.serverTime);
  const now = then && liftOrigin(world, ps.groundEntityNum, time);
  return then && now && distance(then, now) > 0 ? { ...ps, origin: add(ps.origin, subtract(now, then)) } : ps;
}
