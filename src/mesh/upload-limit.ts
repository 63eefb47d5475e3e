import { QueueBackoff } from './queue-backoff';
import { MIN_RISE_MS, QueueDetector } from './queue-detector';
import type { Endpoint } from '../common';

/** In kbit/s. The lowest holds the game's own packets and one peer at 125 fps. */
export const UPLOAD_KBIT = { lowest: 160, default: 1000 } as const;

/** The first rate. A player who raises the limit knows the line, and starts at the same share of it. */
const START = { kbit: 400, share: 0.4 };
/** The queue must drain and the ping must show that, before it counts again. */
const BETWEEN_CUTS_MS = 600;
/** A queue on our uplink holds up all our packets. So while a peer's trip is as fast as ever, it is the server that is slow. */
const CLEAR_FOR_MS = 300;
/** For such a trip, once the server's ping has raised the question. A slow one ends the wait. */
const PEER_WAIT_MS = 120;

/** Shares of a second's limit: what may be saved up, owed for answers, and owed for the game's own packets. */
const SHARE = { savings: 0.02, answers: 0.03, game: 0.02 };
const RESERVE = 0.6;
const MIN_SHARE_BYTES = 1000;
/** Keep-alives to 63 peers fall due together, and must not crowd out the poses. */
const UPKEEP_SHARE = 0.3;
/** In bytes a millisecond. Those keep-alives take 5.3, however low the limit. */
const MIN_UPKEEP_RATE = 8;
/** Each snapshot makes much upkeep due at once. On a slow link the game's next packet would wait behind all of it. */
const UPKEEP_BURST_MS = 8;

/**
 * All that we send, as one token bucket. The game's packets are only charged, and never wait. Link upkeep goes next,
 * and poses get what is left. The bucket fills more slowly than the limit by all that it can hold or owe, so no second
 * exceeds the limit. It fills more slowly still when the ping to the server shows a queue.
 */
export class UploadLimit {
  private readonly queue = new QueueDetector();
  private readonly savings: number;
  private readonly debt: number;
  /** Rates are in bytes a millisecond. */
  private readonly backoff: QueueBackoff;
  private level = 0;
  private at = -Infinity;
  private upkeepAt = -Infinity;
  private cutAt = -Infinity;
  private clearAt = -Infinity;
  private question: { readonly at: number; asked: boolean; confirmed: boolean } | undefined;
  private wantedMore = false;
  private lastPingAt: number | undefined;

  constructor(limitKbit: number = UPLOAD_KBIT.default) {
    const limit = limitKbit * 125;
    const part = (share: number): number => Math.max(MIN_SHARE_BYTES, share * limit);
    this.savings = part(SHARE.savings);
    this.debt = part(SHARE.answers);
    const max = (limit - this.savings - this.debt - part(SHARE.game)) / 1000;
    const first = Math.max(START.kbit, START.share * limitKbit) / 8;
    this.backoff = new QueueBackoff(Math.min(max, first), Math.min(max, UPLOAD_KBIT.lowest / 8), max);
  }

  private get rate(): number {
    return this.backoff.rate;
  }

  /** Savings leave in one burst, which a slower link takes longer over. */
  private get mostSaved(): number {
    return Math.max(MIN_SHARE_BYTES, (this.savings * this.rate) / this.backoff.max);
  }

  /** When links may next send what is due on their timers. */
  get upkeepReadyAt(): number {
    return Math.max(this.upkeepAt, this.at + (-this.debt / 2 - this.level) / this.rate);
  }

  /** Call it before any of the others. */
  advance(now: number): void {
    this.level = Math.min(this.mostSaved, this.level + (now - this.at) * this.rate);
    this.at = now;
  }

  charge(payloadBytes: number, to: Endpoint): void {
    this.level -= payloadBytes + (to.address.includes(':') ? 48 : 28);
  }

  /** Runs `attend`, which may send, and spaces the next such call by how much it did. */
  upkeep(attend: () => void): void {
    const before = this.level;
    attend();
    if (this.level === before) return;
    const earliest = this.at - UPKEEP_BURST_MS;
    const upkeepRate = Math.max(MIN_UPKEEP_RATE, UPKEEP_SHARE * this.rate);
    this.upkeepAt = Math.max(this.upkeepAt, earliest) + (before - this.level) / upkeepRate;
  }

  /** Whether a mesh packet of any kind may go. One that may not is lost, which links expect. */
  admits(payloadBytes: number): boolean {
    return this.level - payloadBytes > -this.debt;
  }

  /** One that is not `urgent` leaves most of the savings to those that are. */
  admitsPose(urgent = true): boolean {
    const admitted = this.level > (urgent ? 0 : RESERVE * this.mostSaved);
    this.wantedMore ||= !admitted;
    return admitted;
  }

  /** One round trip to a peer beyond the uplink, which began at `sentAt` and took `riseMs` more than at best. */
  notePeerTrip(riseMs: number, sentAt: number): void {
    if (riseMs < MIN_RISE_MS) this.clearAt = Math.max(this.clearAt, sentAt);
    else if (this.question && sentAt >= this.question.at) this.question.confirmed = true;
  }

  /** True once for each doubt about a queue. The caller then times trips to some peers. */
  takeQuestion(): boolean {
    const { question } = this;
    return question !== undefined && !question.asked && (question.asked = true);
  }

  /** One round trip to the server. */
  notePing(ms: number): void {
    const { at } = this;
    const seconds = Math.min(at - (this.lastPingAt ?? at), BETWEEN_CUTS_MS) / 1000;
    this.lastPingAt = at;
    const suspect = this.queue.note(ms, seconds) && at - this.clearAt > CLEAR_FOR_MS;
    if (!suspect) this.question = undefined;
    if (suspect) {
      if (at - this.cutAt < BETWEEN_CUTS_MS) return;
      this.question ??= { at, asked: false, confirmed: false };
      if (!this.question.confirmed && at - this.question.at < PEER_WAIT_MS) return;
      this.question = undefined;
      // With nothing left to give up, the queue is not ours: the route has changed.
      if (this.rate === this.backoff.min) this.queue.accept();
      this.backoff.cut();
      this.cutAt = at;
    } else if (this.wantedMore) {
      this.backoff.grow(seconds);
    }
    this.wantedMore = false;
  }
}
