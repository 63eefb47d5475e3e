import type { ClientMessage, Snapshot } from '../../q3proto';
import type { Downstream } from '../downstream/downstream';
import type { Scene } from '../scene/scene';
import { isPlaying } from '../snapshots';
import type { Counters } from '../types';
import { clamp } from '../../common/vector';
import { Cadence } from './cadence';
import { GameClock } from './game-clock';
import { PingBallast } from './ping-ballast';
import { PlainClock } from './plain-clock';
import { Steering } from './steering';

/** The game keeps 32 messages. The other half is for the real ones that come during a stall. */
const MAX_UNACKNOWLEDGED = 16;
const MAX_ERROR_TO_START_MS = 20;
/** A server that is silent for this long should look it. */
const MAX_WORLD_AGE_MS = 250;
/** Each start and stop costs a systeminfo, so we do not stop for a peer who steps behind a pillar. */
const LINGER_MS = 2000;
/** Nor do peers change their source each time that a plain player does so. */
const YIELD_MS = 5000;

/**
 * Gives the game one snapshot for each frame that it draws, stamped with the time that it would be drawing anyway.
 * That lies between two real snapshots that we already hold, so all but the meshed peers look as in the plain game.
 * With no such peer in sight there is nothing to add, and real snapshots pass as they are.
 */
export class Timeline {
  readonly plain = new PlainClock();
  private readonly game = new GameClock();
  private readonly cadence = new Cadence(this.game);
  private readonly steering: Steering;
  private readonly ballast: PingBallast | undefined;
  private lastWanted = -Infinity;
  private yieldUntil = -Infinity;
  private lastSent = { sequence: 0, frame: -Infinity };
  inserting = false;
  deadline: number | undefined;

  constructor(
    private readonly downstream: Downstream,
    private readonly scene: Scene,
    private readonly counters: Counters,
    mayAutoNudge: boolean,
  ) {
    this.ballast = mayAutoNudge ? new PingBallast(downstream, this.game, this.plain) : undefined;
    this.steering = new Steering(downstream.hold);
  }

  noteClientPacket(message: ClientMessage, inOrder: boolean, now: number): void {
    const { game, lastSent } = this;
    const frames = game.notePacket(message.usercmds, inOrder, this.steering.isHeld(game.commandTime), now);
    this.plain.noteFrames(frames, game.frameMs, now);
    if (!this.inserting) return;
    const forLaterFrame = lastSent.frame > game.frameStart + game.frameMs / 2;
    this.cadence.noteFrame(forLaterFrame || message.messageAck >= lastSent.sequence);
  }

  /**
   * Call it for each active snapshot, before it enters the backlog. `allowed`: the server's settings and the mesh leave
   * something to gain.
   */
  noteSnapshot(snapshot: Snapshot, allowed: boolean, now: number): void {
    const { game, plain, scene } = this;
    plain.noteSnapshot(snapshot.serverTime, this.inserting ? undefined : game.offset, now);
    const possible = isPlaying(snapshot.ps) && this.downstream.hold.possible;
    if (!possible || !(this.inserting ? this.canGoOn(now) : this.canStart())) return this.stop();

    // We commit to a frame before the game would. With snapshots this late, that costs whoever has no poses.
    if (plain.ragged && scene.hasUnmeshedPlayer(snapshot)) this.yieldUntil = now + YIELD_MS;
    scene.yielding = now < this.yieldUntil;
    if (allowed && scene.offersGain(snapshot, plain.offset! + now, plain.offset!)) this.lastWanted = now;
    // With fewer real snapshots and none of ours, the game would set its clock back.
    const lingering = this.inserting && allowed && (plain.thinned || now - this.lastWanted < LINGER_MS);
    if (this.lastWanted === now || lingering || (this.inserting && scene.busy)) this.inserting = true;
    else this.stop();
  }

  /** Sends the next frame's snapshot if it is due, or if there is nothing left to wait for. */
  advance(now: number): void {
    if (!this.inserting) return;
    const { cadence, downstream, game, scene } = this;
    const frame = cadence.nextFrame(now);
    const renderTime = Math.round(frame + game.offset!);
    const newestTime = downstream.backlog.newest!.serverTime;
    if (!this.canGoOn(now) || renderTime - newestTime > MAX_WORLD_AGE_MS) return this.stop();

    const dueAt = cadence.dueAt(frame);
    const complete = newestTime > renderTime && !scene.expectsPoseBefore(dueAt);
    this.deadline = complete ? Math.min(cadence.opensAt(frame), dueAt) : dueAt;
    if (now < this.deadline) return;

    this.sendUpTo(this.stampFor(renderTime, now));
    cadence.noteServed(frame);
    this.lastSent = { sequence: downstream.sequence, frame };
    this.deadline = cadence.dueAt(cadence.nextFrame(now));
  }

  stop(): void {
    if (!this.inserting) return;
    this.inserting = false;
    this.deadline = undefined;
    this.steering.reset();
    this.scene.clear();
    this.downstream.flush();
  }

  /** The game's clock minus the one that it would have without us. NaN while either is unknown. */
  private get clockError(): number {
    return (this.game.offset ?? NaN) - (this.plain.offset ?? NaN);
  }

  private canStart(): boolean {
    const { backlog, unacknowledged } = this.downstream;
    const keepsUp = unacknowledged < MAX_UNACKNOWLEDGED / 2 && Math.abs(this.clockError) < MAX_ERROR_TO_START_MS;
    return keepsUp && backlog.world !== undefined;
  }

  private canGoOn(now: number): boolean {
    return this.downstream.unacknowledged < MAX_UNACKNOWLEDGED && !this.steering.isLost(this.clockError, now);
  }

  private stampFor(renderTime: number, now: number): number {
    const { game, plain } = this;
    const slackMs = this.ballast?.slackMs ?? 0;
    const error = this.clockError - clamp(this.clockError, 0, slackMs);
    const lead = this.steering.lead(renderTime, error, plain.timeNudge - slackMs, now);
    if (lead !== undefined) return renderTime + Math.round(lead);
    // A real snapshot keeps its own time where it can: its events then fire in the same frame as without us.
    const realTime = this.downstream.backlog.lastTimeUpTo(renderTime + Math.round(game.frameMs));
    if (realTime !== undefined && realTime > renderTime) return realTime;
    // Ahead of the frame, so that a frame which comes a little late still has something to move towards.
    return renderTime + Math.round(clamp(game.frameMs / 2 + 1, 3, 9));
  }

  /** Usually one snapshot. More only if the server sends faster than the game draws, for none may be skipped. */
  private sendUpTo(stamp: number): void {
    const { downstream } = this;
    const { backlog } = downstream;
    // Real snapshots that passed before we began are still ahead of the game.
    if (stamp <= downstream.lastStamp && !backlog.hasPlayerstate) return;

    const dueTime = (): number | undefined =>
      backlog.next && backlog.next.serverTime <= stamp ? backlog.next.serverTime : undefined;
    for (let more = true; more;) {
      const realTime = dueTime();
      downstream.advance(realTime !== undefined);
      if (realTime === undefined) this.counters.insertedSnapshots++;
      more = dueTime() !== undefined || backlog.hasPlayerstate;
      const time = Math.max(more ? (realTime ?? -Infinity) : stamp, downstream.lastStamp + 1);
      const snapshot = this.scene.draw(backlog.compose(time), backlog, this.game.offset!);
      downstream.send(snapshot);
      if (!more) this.ballast?.follow(snapshot);
    }
  }
}
