import { type ClientMessage, PmFlag, type ServerMessage, SnapFlag } from '../q3proto';

const WINDOW_MS = 1000;
/** Of each side. More than pass in any round trip that is still playable. */
const REMEMBERED_PACKETS = 256;

/** The way from the point of capture to one end and back: from a packet's passing until an answer shows that it came. */
class HalfTrip {
  leastMs = Infinity;
  private readonly unanswered: { readonly mark: number; readonly timeMs: number }[] = [];

  passed(mark: number, timeMs: number): void {
    const { unanswered } = this;
    const last = unanswered.at(-1)?.mark ?? -Infinity;
    if (mark === last) return;
    if (mark < last) unanswered.length = 0;
    if (unanswered.push({ mark, timeMs }) > REMEMBERED_PACKETS) unanswered.shift();
  }

  answered(mark: number, timeMs: number): void {
    const { unanswered } = this;
    while (unanswered.length > 0 && unanswered[0].mark <= mark) {
      this.leastMs = Math.min(this.leastMs, timeMs - unanswered.shift()!.timeMs);
    }
  }
}

/**
 * The round trip between game and server, wherever between them the capture was made. Both ends let an answer wait for
 * their next packet, so each second counts with its quickest answer from either.
 */
export class PingMeter {
  private readonly toGame = new HalfTrip();
  private readonly toServer = new HalfTrip();
  private readonly trips: number[] = [];
  private windowAt = -Infinity;

  /** The median second's. */
  get ms(): number | null {
    const { trips } = this;
    return trips.length === 0 ? null : Math.round(trips.toSorted((a, b) => a - b)[trips.length >> 1]);
  }

  fromServer(sequence: number, { snapshot }: ServerMessage, timeMs: number): void {
    this.toGame.passed(sequence, timeMs);
    const isOwn = snapshot && !(snapshot.snapFlags & SnapFlag.NOT_ACTIVE) && !(snapshot.ps.pm_flags & PmFlag.FOLLOW);
    if (isOwn) this.toServer.answered(snapshot.ps.commandTime, timeMs);
    if (Math.abs(timeMs - this.windowAt) >= WINDOW_MS) this.startWindow(timeMs);
  }

  fromGame({ messageAck, usercmds }: ClientMessage, timeMs: number): void {
    this.toGame.answered(messageAck, timeMs);
    if (usercmds.length > 0) this.toServer.passed(usercmds.at(-1)!.serverTime, timeMs);
  }

  private startWindow(timeMs: number): void {
    const { toGame, toServer } = this;
    const trip = toGame.leastMs + toServer.leastMs;
    if (trip >= 0 && trip < Infinity) this.trips.push(trip);
    toGame.leastMs = toServer.leastMs = Infinity;
    this.windowAt = timeMs;
  }
}
