import { clamp } from '../../common';
import type { ClientMessage, Snapshot } from '../../q3proto';
import { isPlaying } from '../snapshots';
import type { Backlog } from './backlog';
import { Cadence } from './cadence';
import { GameClock } from './game-clock';
import { PingBallast } from './ping-ballast';
import { PlainClock } from './plain-clock';
import { Steering } from './steering';

/** The game keeps 32 messages. The other half is for the real ones that come during a stall. */
const MAX_UNACKNOWLEDGED = 16;
/** Steering makes up this much within a few frames. */
const MAX_ERROR_TO_START_MS = 20;
/** A server that is silent for this long should look it. */
const MAX_WORLD_AGE_MS = 250;
/** Each start and stop costs a systeminfo, so we do not stop for a peer who steps behind a pillar. */
const LINGER_MS = 2000;
/** A stamp is this far ahead of its frame, so that a frame which comes a little late has something to move towards. */
const STAMP_LEAD_MS = { least: 3, most: 9 };

export type ClockObstacle = 'timescale' | 'configstrings-full';

/** How far the game has been served. */
export interface Progress {
  /** Of the last message to it. */
  readonly sequence: number;
  readonly unacknowledged: number;
  readonly clockHeld: boolean;
  /** What the server does that keeps us from holding the game's clock. */
  readonly clockObstacle: ClockObstacle | undefined;
  readonly backlog: Readonly<Pick<Backlog, 'world' | 'newest' | 'lastTimeUpTo'>>;
}

/** The reasons to insert. */
export interface Demand {
  /** The server's settings and the mesh leave something to gain. */
  readonly allowed: boolean;
  /** The mesh has somebody in this snapshot sooner than the server. */
  readonly gains: boolean;
  /** Some peer is still drawn elsewhere than the server has it. */
  readonly blending: boolean;
  readonly thinned: boolean;
}

/** One of the game's frames, and the snapshot that it is to get. */
export interface Frame {
  /** By our clock. */
  readonly start: number;
  /** The server time that it will draw. */
  readonly renderTime: number;
  readonly stamp: number;
  readonly holdsClock: boolean;
  /** A snapshot with no new playerstate may bear the time of the one before. */
  readonly mayKeepTime: boolean;
}

/**
 * Decides when the game gets a snapshot: one for each frame that it draws, stamped with the time that it would be
 * drawing anyway. That lies between two real snapshots that we already hold, so all but the meshed peers look as in the
 * plain game. With no such peer in sight there is nothing to add, and real snapshots pass as they are.
 */
export class Timeline {
  inserting = false;
  /** Each frame's snapshot has a playerstate of its own, where it can. */
  movesCamera = false;
  /** The game cannot bear an old playerstate under a new time. */
  keepsTimes = false;
  deadline: number | undefined;
  private readonly plain = new PlainClock();
  private readonly game = new GameClock();
  private readonly cadence = new Cadence(this.game);
  private readonly steering = new Steering();
  private readonly ballast: PingBallast | undefined;
  private lastWanted = -Infinity;
  private lastSent = { sequence: 0, frame: -Infinity };

  constructor(mayAutoNudge: boolean) {
    this.ballast = mayAutoNudge ? new PingBallast(this.game, this.plain) : undefined;
  }

  get plainClock(): Readonly<Pick<PlainClock, 'offset' | 'intervalMs' | 'ragged'>> {
    return this.plain;
  }

  get frameMs(): number {
    return this.game.frameMs;
  }

  /** The game's render time minus our time. */
  get gameOffset(): number | undefined {
    return this.game.offset;
  }

  noteGamePacket(message: ClientMessage, inOrder: boolean, thinned: boolean, progress: Progress, now: number): void {
    const { game, lastSent } = this;
    const held = progress.clockHeld && this.steering.holdsBy(game.commandTime);
    const frames = game.notePacket(message.usercmds, inOrder, held, now);
    this.plain.noteFrames(frames, game.frameMs, thinned, now);
    if (!this.inserting) return;
    const forLaterFrame = lastSent.frame > game.frameStart + game.frameMs / 2;
    this.cadence.noteFrame(forLaterFrame || message.messageAck >= lastSent.sequence);
  }

  /** Call it for each active snapshot, and then `review`. */
  noteSnapshot({ serverTime }: Snapshot, thinned: boolean, now: number): void {
    this.plain.noteSnapshot(serverTime, this.inserting ? undefined : this.game.offset, thinned, now);
  }

  /** Starts or stops inserting. */
  review({ ps }: Snapshot, { allowed, gains, blending, thinned }: Demand, progress: Progress, now: number): void {
    const possible = isPlaying(ps) && progress.clockObstacle === undefined;
    if (!possible || !(this.inserting ? this.canGoOn(progress, now) : this.canStart(progress))) return this.stop();

    if (gains) this.lastWanted = now;
    // With fewer real snapshots and none of ours, the game would set its clock back.
    const lingering = allowed && (thinned || now - this.lastWanted < LINGER_MS);
    if (gains || (this.inserting && (lingering || blending))) this.inserting = true;
    else this.stop();
  }

  /** The next frame, if its snapshot is due or there is nothing left to wait for. A pose should come at `nextPoseAt`. */
  dueFrame(progress: Progress, nextPoseAt: number, now: number): Frame | undefined {
    const { cadence, game } = this;
    const start = cadence.nextFrame(now);
    const renderTime = Math.round(start + game.offset!);
    const newestTime = progress.backlog.newest!.serverTime;
    if (!this.canGoOn(progress, now) || renderTime - newestTime > MAX_WORLD_AGE_MS) return void this.stop();

    const dueAt = cadence.dueAt(start);
    const complete = newestTime > renderTime && nextPoseAt >= dueAt;
    this.deadline = complete ? Math.min(cadence.opensAt(start), dueAt) : dueAt;
    if (now < this.deadline) return undefined;
    const lead = this.leadToSteer(renderTime, progress, now);
    const stamp = lead === undefined ? this.stampFor(renderTime, progress) : renderTime + Math.round(lead);
    const mayKeepTime = this.keepsTimes && lead === undefined;
    return { start, renderTime, stamp, holdsClock: this.steering.wantsHold, mayKeepTime };
  }

  /** How many more times the frame's snapshot is to go. */
  repeatsOf(snapshot: Snapshot, unacknowledged: number): number {
    return this.ballast?.repeatsOf(snapshot, unacknowledged) ?? 0;
  }

  /** `sequence` is that of the last message made for the frame. */
  noteServed({ start }: Frame, sequence: number, now: number): void {
    const { cadence } = this;
    cadence.noteServed(start);
    this.lastSent = { sequence, frame: start };
    this.deadline = cadence.dueAt(cadence.nextFrame(now));
  }

  stop(): void {
    this.inserting = false;
    this.deadline = undefined;
    this.steering.reset();
  }

  /** The game's clock minus the one that it would have without us. NaN while either is unknown. */
  private get clockError(): number {
    return (this.game.offset ?? NaN) - (this.plain.offset ?? NaN);
  }

  private canStart({ backlog, unacknowledged }: Progress): boolean {
    const keepsUp = unacknowledged < MAX_UNACKNOWLEDGED / 2 && Math.abs(this.clockError) < MAX_ERROR_TO_START_MS;
    return keepsUp && backlog.world !== undefined;
  }

  private canGoOn({ unacknowledged }: Progress, now: number): boolean {
    return unacknowledged < MAX_UNACKNOWLEDGED && !this.steering.isLost(this.clockError, this.game.frameMs, now);
  }

  private leadToSteer(renderTime: number, { clockHeld }: Progress, now: number): number | undefined {
    const slackMs = this.ballast?.slackMs ?? 0;
    const error = this.clockError - clamp(this.clockError, 0, slackMs);
    return this.steering.lead(renderTime, error, this.plain.timeNudge - slackMs, clockHeld, now);
  }

  private stampFor(renderTime: number, { backlog }: Progress): number {
    const { game } = this;
    // Under a time that is kept, the game has nothing to move towards.
    if (this.keepsTimes && !this.movesCamera) return renderTime;
    // A slow game's frame would else get two snapshots, with one usercmd to move the camera by.
    const mostMs = this.movesCamera ? Infinity : STAMP_LEAD_MS.most;
    // A real snapshot keeps its own time where it can: its events then fire in the same frame as without us.
    const realTime = backlog.lastTimeUpTo(renderTime + Math.min(Math.round(game.frameMs), mostMs));
    if (realTime !== undefined && realTime > renderTime) return realTime;
    return renderTime + Math.round(clamp(game.frameMs / 2 + 1, STAMP_LEAD_MS.least, mostMs));
  }
}
