import { type Endpoint, sameEndpoint } from '../common';
import { mayAnswer } from '../mesh/address';
import { Budget, Budgets } from '../mesh/budget';
import { DHLEN, generateKeyPair, type KeyPair } from '../mesh/noise';
import { indexOf, writePacket } from '../mesh/packets';
import {
  isSignedWith,
  isWholeKnock,
  type Join,
  joinKey,
  MAX_BUNDLE_BYTES,
  readBundle,
  readJoin,
  REJOIN_MS,
  type RelayAnswer,
  RelayType,
  relayTypeOf,
  writeCookie,
  writeSeating,
} from '../mesh/relay-packets';
import { Cookies } from './cookies';
import { type Admission, Seat, Seats } from './seats';

const SEAT_LASTS_MS = 3.5 * REJOIN_MS;
const REVIEW_MS = 1000;
/** Answers to one host that has no seat, or has not proved its address. A full server at one address fits in a burst. */
const ANSWER_RATE = { burst: 256, perSecond: 64 };
/** Each newcomer costs a Diffie-Hellman. */
const NEWCOMER_RATE = { host: { burst: 128, perSecond: 10 }, total: { burst: 256, perSecond: 100 } };
/** Up to this many datagrams leave at once. Beyond it the relay is busy, and gathers each player's for a moment. */
const PROMPT_RATE = { burst: 64, perSecond: 4000 };
const GATHER_MS = 4;

export type RelayDrop =
  'malformed' | 'bad-source' | 'rate-limited' | 'no-seat' | 'no-partner' | 'forged' | 'replayed' | 'full' | 'unlisted';

export interface Outgoing {
  readonly datagram: Buffer;
  readonly to: Endpoint;
}

export interface RelayTotals {
  /** Of links, and their bytes. */
  forwardedPackets: number;
  forwardedBytes: number;
  dropped: Partial<Record<RelayDrop, number>>;
}

/**
 * Forwards the packets of links between the sidecars of one game server. It can read none of them, and sends nothing but
 * a short answer to an address that has not been proved. Call `tick` at `deadline`, and `poll` after each call.
 */
export class Relay {
  readonly totals: RelayTotals = { forwardedPackets: 0, forwardedBytes: 0, dropped: {} };
  /** Somebody was turned away who may have joined the server since it was last asked. */
  wantsPlayers = false;

  private readonly key: KeyPair;
  private readonly cookies: Cookies;
  private readonly seats = new Seats();
  private readonly answers = new Budgets<string>(ANSWER_RATE);
  private readonly newcomersByHost = new Budgets<string>(NEWCOMER_RATE.host);
  private readonly newcomers = new Budget(NEWCOMER_RATE.total);
  private readonly prompt = new Budget(PROMPT_RATE);
  /** The seats with something in their bundles. */
  private waiting: Seat[] = [];
  private outgoing: Outgoing[] = [];
  private flushAt = Infinity;
  private reviewAt = Infinity;

  constructor(random: (bytes: number) => Buffer) {
    this.key = generateKeyPair(random(DHLEN));
    this.cookies = new Cookies(random(DHLEN));
  }

  get deadline(): number | undefined {
    const dueAt = Math.min(this.flushAt, this.reviewAt);
    return dueAt === Infinity ? undefined : dueAt;
  }

  get census(): { slots: number; sidecars: number; pairs: number } {
    const { all, slots } = this.seats;
    return { slots, sidecars: all.length, pairs: all.reduce((sum, seat) => sum + seat.reached.size, 0) / 2 };
  }

  /** All that is to be sent. */
  poll(): Outgoing[] {
    const { outgoing } = this;
    if (outgoing.length > 0) this.outgoing = [];
    return outgoing;
  }

  /** Until the first call there are no seats. */
  setAdmission(admission: Admission, now: number): void {
    this.seats.setAdmission(admission);
    this.wantsPlayers = false;
    this.tellChanged(now);
  }

  receive(datagram: Buffer, from: Endpoint, now: number): void {
    const drop = this.handle(datagram, from, now);
    if (drop) this.count(drop);
  }

  tick(now: number): void {
    if (now >= this.flushAt) this.flush();
    if (now < this.reviewAt) return;
    for (const seat of this.seats.all) if (now >= seat.joinedAt + SEAT_LASTS_MS) this.seats.remove(seat);
    this.tellChanged(now);
    this.reviewAt = this.seats.all.length > 0 ? now + REVIEW_MS : Infinity;
  }

  private handle(datagram: Buffer, from: Endpoint, now: number): RelayDrop | undefined {
    const type = relayTypeOf(datagram);
    if (type === undefined || datagram.length > MAX_BUNDLE_BYTES) return 'malformed';
    const ticket = indexOf(datagram);
    const holder = this.seats.get(ticket);
    const seat = holder && sameEndpoint(holder.at, from) ? holder : undefined;
    if (seat && type === RelayType.BUNDLE) return this.forward(datagram, seat, now);
    if (!mayAnswer(from)) return 'bad-source';

    switch (type) {
      case RelayType.KNOCK:
        return isWholeKnock(datagram) ? this.offerCookie(ticket, from, now) : 'malformed';
      case RelayType.JOIN:
        return this.join(datagram, from, seat, now);
      case RelayType.BUNDLE:
        return this.answer(() => writePacket(RelayType.UNKNOWN, ticket), from, now) ?? 'no-seat';
      case RelayType.LEAVE:
        if (!seat) return 'no-seat';
        this.seats.remove(seat);
        this.flush();
        this.tellChanged(now);
        return undefined;
      default:
        return 'malformed';
    }
  }

  private forward(datagram: Buffer, sender: Seat, now: number): RelayDrop | undefined {
    if (!sender.bytes.spend(now, datagram.length)) return 'rate-limited';
    const { totals, waiting } = this;
    const whole = readBundle(datagram, (slot, start, end) => {
      const receiver = sender.partners[slot];
      if (!receiver) return this.count('no-partner');
      const { bundle } = receiver;
      if (bundle.isEmpty) waiting.push(receiver);
      else if (!bundle.hasRoomFor(end - start)) this.outgoing.push({ datagram: bundle.take(), to: receiver.at });
      bundle.add(sender.slot, datagram, start, end);
      totals.forwardedPackets++;
      totals.forwardedBytes += end - start;
    });
    // A timer is late when the socket is never empty.
    if (now >= this.flushAt) this.flush();
    else if (this.flushAt === Infinity && waiting.length > 0) {
      if (this.prompt.spend(now, waiting.length)) this.flush();
      else this.flushAt = now + GATHER_MS;
    }
    return whole ? undefined : 'malformed';
  }

  private flush(): void {
    for (const { bundle, at } of this.waiting) this.outgoing.push({ datagram: bundle.take(), to: at });
    this.waiting = [];
    this.flushAt = Infinity;
  }

  private join(datagram: Buffer, from: Endpoint, seat: Seat | undefined, now: number): RelayDrop | undefined {
    const join = readJoin(datagram);
    if (!join) return 'malformed';
    if (!this.cookies.proves(join.cookie, from, now)) return this.offerCookie(join.ticket, from, now);
    if (!seat) return this.admit(datagram, join, from, now);
    if (!seat.joins.spend(now)) return 'rate-limited';
    if (!isSignedWith(datagram, seat.joinKey)) return 'forged';
    if (join.counter <= seat.counter) return 'replayed';
    this.renew(seat, join, now);
    return undefined;
  }

  /** The address is proved. A key that has a seat elsewhere moves here, as when a router changes its mapping. */
  private admit(datagram: Buffer, join: Join, from: Endpoint, now: number): RelayDrop | undefined {
    const leaving = this.seats.all.find(({ publicKey }) => publicKey.equals(join.publicKey));
    if (![undefined, leaving].includes(this.seats.get(join.ticket))) return 'forged';
    const answer = this.seats.answerFor(from.address, leaving);
    if (answer !== 'seated') {
      this.wantsPlayers = true;
      return this.answer(() => this.seating(join, from, answer, new Set(), now), from, now) ?? answer;
    }
    if (!this.newcomersByHost.of(from.address).spend(now) || !this.newcomers.spend(now)) return 'rate-limited';
    const key = joinKey(this.key, join.publicKey);
    if (!key || !isSignedWith(datagram, key)) return 'forged';
    if (leaving?.ticket === join.ticket && join.counter <= leaving.counter) return 'replayed';

    if (leaving) this.seats.remove(leaving);
    const seat = new Seat(join, key, from);
    this.seats.add(seat);
    this.reviewAt = Math.min(this.reviewAt, now + REVIEW_MS);
    this.renew(seat, join, now);
    return undefined;
  }

  private renew(seat: Seat, { counter, slot, peers }: Join, now: number): void {
    seat.counter = counter;
    seat.joinedAt = now;
    this.seats.setPeers(seat, slot, peers);
    this.seats.changed.add(seat);
    this.tellChanged(now);
  }

  private tellChanged(now: number): void {
    for (const seat of this.seats.changed) {
      this.outgoing.push({ datagram: this.seating(seat, seat.at, 'seated', seat.reached, now), to: seat.at });
    }
    this.seats.changed.clear();
  }

  private seating(join: Join | Seat, to: Endpoint, answer: RelayAnswer, reached: Set<number>, now: number): Buffer {
    return writeSeating(join.ticket, { cookie: this.cookies.for(to, now), counter: join.counter, answer, reached });
  }

  private offerCookie(ticket: number, to: Endpoint, now: number): RelayDrop | undefined {
    return this.answer(() => writeCookie(ticket, this.cookies.for(to, now), this.key.publicKey), to, now);
  }

  /** To a stranger. Each such answer is no longer than the shortest datagram that calls for it. */
  private answer(write: () => Buffer, to: Endpoint, now: number): 'rate-limited' | undefined {
    if (!this.answers.of(to.address).spend(now)) return 'rate-limited';
    this.outgoing.push({ datagram: write(), to });
    return undefined;
  }

  private count(drop: RelayDrop): void {
    this.totals.dropped[drop] = (this.totals.dropped[drop] ?? 0) + 1;
  }
}
