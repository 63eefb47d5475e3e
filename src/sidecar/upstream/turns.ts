import { type GamePace, USUAL_FRAME_MS, USUAL_PLAIN_PACKET_MS } from './game-pace';
import type { Bounds } from '../round-trips';
import { ServerFrames, type Tail } from './server-frames';

/** A packet may leave this much ahead of its turn, so that one a little early need not wait for the next frame. */
const EARLY_MS = 3;
/** A held usercmd leaves with the next one, or by itself once its turn is this long past. */
const OVERDUE_MS = 6;
/** How long past its time a snapshot is waited for. */
const PATIENCE_MS = 3;
/** The plain game's packets fall on only four or five moments of a server frame, and luck may spare it one of them. */
const PLAIN_LUCK = 0.25;

/** A borrowed turn must leave no longer gap than the plain game's, and each frame needs a turn to borrow. */
const keepsInStep = (intervalMs: number, plainPacketMs: number, snapshotMs: number): boolean =>
  2 * intervalMs <= plainPacketMs && intervalMs < snapshotMs;

/** The mean age of the newest usercmd that has left by a frame's cutoff, in the usual game. */
export function usualWaitMs(maxPackets: number, snapshotMs: number): number {
  const intervalMs = 1000 / maxPackets;
  return (keepsInStep(intervalMs, USUAL_PLAIN_PACKET_MS, snapshotMs) ? USUAL_FRAME_MS : intervalMs) / 2;
}

/**
 * When a packet that is not urgent may leave for the server: at a set rate, and in step with the server's frames.
 *
 * The last usercmd that can count for a frame leaves at once. Those after it gain nothing by leaving before the next
 * snapshot is here, and they cost a frame of ping: ioquake3 times a message until the *last* packet that acknowledges
 * it, in whole frames. So they wait, in as many frames as the plain game's sparser packets would miss that stretch.
 */
export class Turns {
  private nextTurn = -Infinity;
  private lastSentAt = -Infinity;
  private frames = new ServerFrames();
  private tail: Tail | undefined;
  private quietInTail = false;
  private quietOwed = 0;

  constructor(
    private readonly intervalMs: number,
    private readonly pace: GamePace,
  ) {}

  /** When usercmds that wait have to leave by themselves. */
  get deadline(): number {
    const overdue = this.nextTurn + OVERDUE_MS;
    return this.isQuiet(overdue) ? this.tail!.until + PATIENCE_MS : overdue;
  }

  get snapshotMs(): number {
    return this.frames.snapshotMs;
  }

  isDue(now: number): boolean {
    return this.isLastChance(now) || (now >= this.nextTurn - EARLY_MS && !this.isQuiet(now));
  }

  noteSent(now: number): void {
    // An early packet borrows from the next turn, so that the mean rate holds. A shot does not.
    const early = Math.max(0, this.nextTurn - now);
    const borrowed = early <= EARLY_MS || this.isLastChance(now) ? Math.min(early, this.intervalMs) : 0;
    this.nextTurn = now + this.intervalMs + borrowed;
    this.lastSentAt = now;
  }

  noteSnapshot(serverTime: number, trip: Bounds | undefined, now: number): void {
    const { frames, intervalMs } = this;
    const { plainPacketMs } = this.pace;
    const tail = frames.noteSnapshot(serverTime, trip, now);
    this.tail = keepsInStep(intervalMs, plainPacketMs, frames.snapshotMs) ? tail : undefined;
    this.quietInTail = false;
    const tailMs = this.tail ? this.tail.until - this.tail.from : Infinity;
    if (tailMs >= plainPacketMs) return;
    // With frames between our snapshots the plain game is often spared two, and we need every tail to keep up.
    const plainHits = frames.frameMs < frames.snapshotMs ? 0 : tailMs / Math.min(plainPacketMs, frames.frameMs);
    this.quietOwed += Math.min(1, 1 - plainHits + PLAIN_LUCK);
    this.quietInTail = this.quietOwed >= 1;
    if (this.quietInTail) this.quietOwed--;
  }

  noteGamestate(statedFrameMs: number | undefined): void {
    this.frames = new ServerFrames(statedFrameMs);
    this.tail = undefined;
  }

  /** The game's next packet will come after the cutoff. */
  private isLastChance(now: number): boolean {
    return this.tail !== undefined && now < this.tail.from && this.pace.nextPacketAt >= this.tail.from;
  }

  private isQuiet(time: number): boolean {
    const { tail } = this;
    // Under jitter a tail can begin before we know of it, and the frame ahead of it must not go without a packet.
    if (!this.quietInTail || !tail || this.lastSentAt < tail.from - this.intervalMs) return false;
    return time >= tail.from && time < tail.until + PATIENCE_MS;
  }
}
