import { type Collision, Contents } from '../../bsp';
import { add, clamp, length, scale, subtract, travel, type Vec3, ZERO } from '../../common';
import { copyEntity, type EntityState } from '../../q3proto';
import { teleportBitOf } from '../snapshots';
import { Contact } from './contact';
import { PeerLegs } from './peer-legs';
import { pinned } from './server-picture';
import { PoseHistory, type Sample } from './pose-history';
import { TOLERANCE_MS } from './view';

/**
 * The mesh is taken up only for an offer this far above the least gain, and kept under a limit this far below it. What the mesh offers swings as the peer's
 * packets drift against the server's frames, and to change source with each swing is worse than either source.
 */
const HYSTERESIS = { offerMs: 14, viewMs: 4 };
/** A change of source is spread over this time, which keeps the extra speed well under a runner's own. */
const CHANGE_OF_SOURCE_MS = 180;
/** A peer's own screen takes as long over a wrong prediction. */
const CORRECTION_MS = 100;
/** In units a millisecond. Small corrections are gone within a frame or two. */
const MIN_FADE_SPEED = 0.06;
/** The picture of a peer may run this much faster or slower than life while the gain changes. */
const MAX_SLEW = 0.1;
/** While it is where no shot is tested, it makes its way within the time that a change of weapon takes. */
const HURRIED_SLEW = 0.3;

/** The smallest box of a living player. */
const MINS: Vec3 = [-15, -15, -24];
const MAXS: Vec3 = [15, 15, 16];

/**
 * The least gain for which a peer is drawn from the mesh. The plain game heads for a snapshot as soon as it has passed
 * the one before, so on average a turn shows half an interval before its time. With less, we would show it later.
 */
const leastGainMs = (snapshotIntervalMs: number): number => snapshotIntervalMs / 2;

/** Whether a peer is drawn from a mesh that has it `offeredMs` sooner. `fromMesh`: it was in the last frame. */
export function isWorthDrawing(
  offeredMs: number,
  maxGainMs: number,
  snapshotIntervalMs: number,
  fromMesh: boolean,
): boolean {
  const margins = fromMesh ? { offerMs: 0, viewMs: HYSTERESIS.viewMs } : { offerMs: HYSTERESIS.offerMs, viewMs: 0 };
  return Math.min(offeredMs - margins.offerMs, maxGainMs + margins.viewMs) >= leastGainMs(snapshotIntervalMs);
}

export interface Moment {
  /** The time on the snapshot. */
  readonly stamp: number;
  /** Our time when the game draws that. */
  readonly drawnAt: number;
  readonly snapshotIntervalMs: number;
  readonly collision: Collision | undefined;
  readonly liftNow: (entity: number) => Vec3 | undefined;
}

interface Drawn {
  readonly stamp: number;
  readonly teleportBit: boolean;
  /** Where the source had the peer, and where it was heading. */
  readonly origin: Vec3;
  readonly velocity: Vec3;
  /** The command time drawn, if the source was the mesh. */
  readonly time: number | undefined;
  readonly liftNow: Moment['liftNow'];
}

/**
 * Where one peer is drawn: from the mesh while that is ahead of the server, and through the server otherwise. The
 * picture never jumps. Whatever a new source or a correction would move at once goes into an offset, which fades.
 */
export class PeerPicture {
  readonly history = new PoseHistory();
  contact = new Contact();
  private readonly legs = new PeerLegs();
  private last: Drawn | undefined;
  private offset = ZERO;
  private fadeSpeed = 0;
  /** The gain of the last frame's source, and the part of a change of source that has yet to show. */
  private gain = { ms: 0, owedMs: 0, since: -Infinity };

  get fromMesh(): boolean {
    return this.last?.time !== undefined;
  }

  /** The picture is not the server's, so passing real snapshots again would make it jump. */
  get busy(): boolean {
    return this.fromMesh || this.offset !== ZERO;
  }

  /** Where the last frame had the peer, and how far ahead of the plain game's picture. */
  get shown(): { origin: Vec3; gainMs: number } | undefined {
    const { last } = this;
    return last && { origin: add(last.origin, this.offset), gainMs: this.shownGainAt(last.stamp) };
  }

  /** The peer is not in the picture. When it comes back, there is nothing to blend from. */
  clear(): void {
    if (this.last) this.contact = new Contact();
    this.last = undefined;
    this.legs.forget();
    this.offset = ZERO;
    this.gain = { ms: 0, owedMs: 0, since: -Infinity };
  }

  clearUnlessDrawnAt(stamp: number): void {
    if (this.last?.stamp !== stamp) this.clear();
  }

  /** The plain game has drawn the peer so far. */
  startFrom(entity: EntityState, stamp: number): void {
    const { trBase: origin, trDelta: velocity } = entity.pos;
    this.last = {
      stamp,
      teleportBit: teleportBitOf(entity),
      origin,
      velocity,
      time: undefined,
      liftNow: () => undefined,
    };
  }

  offersGain(teleportBit: boolean, maxGainMs: number, moment: Moment): boolean {
    const time = this.timeToDraw(maxGainMs, moment);
    return time !== undefined && this.history.sample(time, teleportBit, moment.liftNow) !== undefined;
  }

  /** `plain` is the entity as the plain game would draw it. No `maxGainMs`: it is dead, or we do not trust its poses. */
  draw(plain: EntityState, maxGainMs: number | undefined, moment: Moment): EntityState {
    const teleportBit = teleportBitOf(plain);
    if (this.last?.teleportBit !== teleportBit) this.clear();
    const { last } = this;

    const time = maxGainMs === undefined ? undefined : this.timeToDraw(maxGainMs, moment);
    const sample = time === undefined ? undefined : this.history.sample(time, teleportBit, moment.liftNow);
    const origin = sample ? keptOutOfWalls(sample, moment.collision) : plain.pos.trBase;
    const velocity = sample?.velocity ?? plain.pos.trDelta;
    if (last) this.absorbJump(last, origin, sample !== undefined, moment);
    this.noteGain(sample && time, moment.stamp);
    this.last = { stamp: moment.stamp, teleportBit, origin, velocity, time: sample && time, liftNow: moment.liftNow };

    if (!this.busy) {
      this.legs.forget();
      return plain;
    }

    const drawn = copyEntity(plain);
    drawn.pos = pinned(plain.pos, add(origin, this.offset), velocity);
    if (sample?.posture && last) {
      const then = this.history.postureAt(moment.stamp - this.history.serverDelay);
      this.legs.check(then, plain, moment.stamp - last.stamp);
    }
    this.legs.dress(drawn, sample?.posture);
    if (sample) {
      drawn.apos = pinned(plain.apos, [sample.pitch, sample.yaw, plain.apos.trBase[2]]);
      drawn.angles2 = [plain.angles2[0], sample.movementDir, plain.angles2[2]];
    }
    return drawn;
  }

  private timeToDraw(maxGainMs: number, { stamp, drawnAt, snapshotIntervalMs }: Moment): number | undefined {
    const { last, history } = this;
    const serverTime = stamp - history.serverDelay;
    const offeredMs = history.freshTime(drawnAt) - serverTime;
    if (!isWorthDrawing(offeredMs + history.foresightMs, maxGainMs, snapshotIntervalMs, this.fromMesh))
      return undefined;
    const wanted = serverTime + Math.min(offeredMs, maxGainMs);
    if (last?.time === undefined) return wanted;
    const elapsed = stamp - last.stamp;
    const steady = last.time + elapsed;
    const slower = steady > serverTime + maxGainMs + TOLERANCE_MS / 2 ? HURRIED_SLEW : MAX_SLEW;
    const limitRose = maxGainMs <= offeredMs + TOLERANCE_MS && steady < wanted - 2 * TOLERANCE_MS;
    const faster = limitRose ? HURRIED_SLEW : MAX_SLEW;
    return clamp(wanted, steady - elapsed * slower, steady + elapsed * faster);
  }

  private noteGain(time: number | undefined, stamp: number): void {
    const ms = time === undefined ? 0 : time - stamp + this.history.serverDelay;
    const changesSource = this.last !== undefined && this.fromMesh !== (time !== undefined);
    this.gain = changesSource ? { ms, owedMs: ms - this.shownGainAt(stamp), since: stamp } : { ...this.gain, ms };
  }

  private shownGainAt(stamp: number): number {
    const { ms, owedMs, since } = this.gain;
    return ms - owedMs * Math.max(0, 1 - (stamp - since) / CHANGE_OF_SOURCE_MS);
  }

  private absorbJump(last: Drawn, origin: Vec3, fromMesh: boolean, moment: Moment): void {
    const elapsed = moment.stamp - last.stamp;
    if (fromMesh !== (last.time !== undefined)) {
      this.absorb(subtract(travel(last.origin, last.velocity, elapsed), origin), CHANGE_OF_SOURCE_MS);
    } else if (last.time !== undefined) {
      // Newer poses may tell another story of the moment that we drew last.
      const revised = this.history.sample(last.time, last.teleportBit, last.liftNow);
      if (revised) this.absorb(subtract(last.origin, keptOutOfWalls(revised, moment.collision)), CORRECTION_MS);
    }

    const size = length(this.offset);
    const faded = this.fadeSpeed * elapsed;
    this.offset = size <= faded ? ZERO : scale(this.offset, 1 - faded / size);
    if (this.offset === ZERO) this.fadeSpeed = 0;
  }

  private absorb(jump: Vec3, overMs: number): void {
    this.offset = add(this.offset, jump);
    this.fadeSpeed = Math.max(this.fadeSpeed, MIN_FADE_SPEED, length(jump) / overMs);
  }
}

function keptOutOfWalls({ known, origin }: Sample, collision: Collision | undefined): Vec3 {
  if (!collision || origin === known) return origin;
  const trace = collision.trace(known, origin, MINS, MAXS, Contents.SOLID);
  if (trace.fraction === 1 || trace.allsolid) return origin;
  // Slide along what was hit, as the peer will.
  const rest = subtract(origin, trace.endpos);
  const into = rest[0] * trace.normal[0] + rest[1] * trace.normal[1] + rest[2] * trace.normal[2];
  return subtract(origin, scale(trace.normal, into));
}
