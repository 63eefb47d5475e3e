import type { Frontier, Frontiers } from './frontiers';
import { isNewerRound, NO_CELL, roundAfter, type FrontierNote } from './note';

/** A peer learns our cell at most this often, whatever it sends. */
export const OFFER_INTERVAL_MS = 250;
/** An unanswered note is repeated this often. */
export const REPEAT_INTERVAL_MS = 100;

export interface FrontierBreak {
  readonly at: number;
  /** We have only the peer's word for it, and a peer can break every frontier as soon as it is agreed. */
  readonly byPeer: boolean;
}

/**
 * One side of two peers' agreement on a frontier. Make one for each link, and a new one for each map.
 *
 * The two sides count rounds together. In a round each offers at most one cell, and the two offers name the
 * round's frontier. Whoever finds it void starts the next round. A side is silent only after it has heard the
 * other's offer in its own round, so two silent sides are in the same round and inside the same frontier.
 * Within a round knowledge only grows, which makes lost, repeated and reordered notes harmless.
 *
 * Calling order:
 * 1. Report events as they happen, in any order: `setCell`, `setPeerInSnapshot`, `teleported`, `receive`.
 * 2. After them, and at `deadline`: if `isNoteDue`, send a packet, even if there is nothing else to say.
 * 3. Send no positions while `mayStaySilent`.
 * 4. Put a fresh `takeNote` on every packet that goes out, whatever the reason for the packet.
 */
export class Agreement {
  private cell = NO_CELL;
  private peerInSnapshot = false;

  private round = 0;
  private ourOffer = NO_CELL;
  private theirOffer = NO_CELL;
  /** The frontier of the two offers, with us inside it. */
  private frontier: Frontier | undefined;
  /** The peer has repeated `round` and `ourOffer` back to us. */
  private answered = false;

  private repeatAt = 0;
  private answerOwedSince = Infinity;
  private mayOfferAt = 0;
  private latestBreak: FrontierBreak | undefined;

  constructor(private readonly frontiers: Frontiers) {}

  /** We are inside a frontier that the peer has acknowledged. */
  get mayStaySilent(): boolean {
    return this.frontier !== undefined && this.answered;
  }

  get lastBreak(): FrontierBreak | undefined {
    return this.latestBreak;
  }

  /** When a note is next due, which may be in the past. Undefined while there is nothing to say. */
  get deadline(): number | undefined {
    const at = Math.min(
      this.answerOwedSince,
      this.answered ? Infinity : this.repeatAt,
      this.hasOfferToMake() ? this.mayOfferAt : Infinity,
    );
    return at === Infinity ? undefined : at;
  }

  isNoteDue(now: number): boolean {
    return now >= (this.deadline ?? Infinity);
  }

  /** The cluster of our eye. In solid (-1) the last cell stands. */
  setCell(cell: number, now: number): void {
    if (cell < 0) return;
    this.cell = this.frontiers.covers(cell) ? cell : NO_CELL;
    if (this.frontier && !this.frontier.ours.has(this.cell)) this.withdraw(now);
  }

  /** The server tests whole boxes and so shows more than the eye's cell does. It has the last word. */
  setPeerInSnapshot(held: boolean, now: number): void {
    this.peerInSnapshot = held;
    if (held) this.withdraw(now);
  }

  /** We went through a teleporter or respawned. */
  teleported(now: number): void {
    this.withdraw(now);
  }

  receive(note: FrontierNote, now: number): void {
    if (note.wantsAnswer) this.answerOwedSince = Math.min(this.answerOwedSince, now);
    if (isNewerRound(note.round, this.round)) this.enterRound(note.round, now, true);
    if (note.round !== this.round) return;
    if (this.contradicts(note)) return this.enterRound(roundAfter(this.round), now, true);

    if (note.peerCell === this.ourOffer) this.answered = true;
    if (note.cell !== NO_CELL && this.theirOffer === NO_CELL) {
      this.theirOffer = note.cell;
      this.joinOffers(now);
    }
  }

  /** The note for a packet that is sent now. */
  takeNote(now: number): FrontierNote {
    if (now >= this.mayOfferAt && this.hasOfferToMake()) this.offer(now);
    this.answerOwedSince = Infinity;
    this.repeatAt = now + REPEAT_INTERVAL_MS;
    return { round: this.round, cell: this.ourOffer, peerCell: this.theirOffer, wantsAnswer: this.answered ? 0 : 1 };
  }

  /** Either we have made no offer in this round, or the round gave no frontier and we have moved since. */
  private hasOfferToMake(): boolean {
    if (this.peerInSnapshot || this.cell === NO_CELL) return false;
    if (this.ourOffer === NO_CELL) return true;
    return this.theirOffer !== NO_CELL && !this.frontier && this.cell !== this.ourOffer;
  }

  private offer(now: number): void {
    this.withdraw(now);
    this.ourOffer = this.cell;
    this.answered = false;
    this.mayOfferAt = now + OFFER_INTERVAL_MS;
    if (this.theirOffer !== NO_CELL) this.joinOffers(now);
  }

  private joinOffers(now: number): void {
    const frontier = this.frontiers.between(this.ourOffer, this.theirOffer);
    if (frontier && !frontier.ours.has(this.cell)) this.withdraw(now);
    else this.frontier = frontier;
  }

  /** Two offers from one side in one round: that side has started afresh, or it lies. */
  private contradicts({ cell, peerCell }: FrontierNote): boolean {
    if (peerCell !== NO_CELL && peerCell !== this.ourOffer) return true;
    return cell !== NO_CELL && this.theirOffer !== NO_CELL && cell !== this.theirOffer;
  }

  private withdraw(now: number): void {
    if (this.ourOffer !== NO_CELL) this.enterRound(roundAfter(this.round), now, false);
  }

  private enterRound(round: number, now: number, byPeer: boolean): void {
    if (this.frontier) this.latestBreak = { at: now, byPeer };
    this.round = round;
    this.ourOffer = this.theirOffer = NO_CELL;
    this.frontier = undefined;
    this.answered = false;
    this.repeatAt = now;
  }
}
