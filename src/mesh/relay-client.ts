import type { Endpoint } from '../common';
import { Budget } from './budget';
import type { KeyPair } from './noise';
import { HEADER_BYTES, indexOf, writePacket } from './packets';
import {
  BundleWriter,
  ENTRY_HEADER_BYTES,
  joinKey,
  readBundle,
  readCookie,
  readSeating,
  REJOIN_MS,
  RelayType,
  relayTypeOf,
  writeJoin,
  writeKnock,
} from './relay-packets';
import type { DropReason, MeshOutput, RelayState } from './types';
import type { UploadLimit } from './upload-limit';

/** The pauses after the first requests that get no answer. With the next one the relay counts as silent. */
const RETRIES_MS = [250, 500, 750, 1000];
/** One that has answered before is probably being restarted. The other may not be there at all. */
const WHILE_SILENT_MS = { known: 2000, unknown: 10_000 };
const WHILE_REFUSED_MS = 1000;
/** However fast the players come and go, and whatever the relay says. */
const REQUEST_RATE = { burst: 6, perSecond: 5 };
/** Keeps us within what a relay takes, so that it need not drop our keep-alives along with our poses. */
const POSE_RATE = { burst: 128, perSecond: 2400 };

export interface RelayUser {
  /** `reached` or `state` has changed. */
  changed(now: number): void;
  receive(packet: Buffer, slot: number, now: number): void;
}

interface OwnEnd {
  readonly key: KeyPair;
  readonly upload: UploadLimit | undefined;
  readonly outputs: MeshOutput[];
}

/** Our seat at the server's relay. It carries the packets of links, and knows nothing of what they hold. */
export class RelayClient {
  state: RelayState = 'joining';
  /** The slots that the relay would forward to. */
  reached: ReadonlySet<number> = new Set();

  private readonly bundle: BundleWriter;
  private readonly requests = new Budget(REQUEST_RATE);
  private readonly poses = new Budget(POSE_RATE);
  private slot = -1;
  private peers: ReadonlyMap<number, string> = new Map();
  private relay: { readonly publicKey: Buffer; readonly joinKey: Buffer } | undefined;
  private cookie: Buffer | undefined;
  private counter = 0;
  /** The first join that has the present roster. */
  private awaitedCounter = 1;
  private unanswered = 0;
  private askedAt = -Infinity;
  private dueAt = -Infinity;

  constructor(
    readonly at: Endpoint,
    private readonly ticket: number,
    private readonly own: OwnEnd,
    private readonly user: RelayUser,
  ) {
    this.bundle = new BundleWriter(ticket);
  }

  get deadline(): number {
    return Math.max(this.dueAt, this.requests.readyAt());
  }

  /** `peers` are names by slot. */
  setRoster(slot: number, peers: ReadonlyMap<number, string>, now: number): void {
    const known = this.peers;
    if (slot === this.slot && peers.size === known.size && [...peers].every(([at, name]) => known.get(at) === name))
      return;
    this.slot = slot;
    this.peers = peers;
    this.awaitedCounter = this.counter + 1;
    if (this.cookie || this.askedAt === -Infinity) this.dueAt = now;
  }

  tick(now: number): void {
    if (now < this.dueAt || !this.requests.spend(now)) return;
    if (this.unanswered === RETRIES_MS.length) {
      this.cookie = undefined;
      this.note('silent', new Set(), now);
    }
    const { ticket, cookie, slot, peers, relay, own } = this;
    const join = cookie && { ticket, cookie, publicKey: own.key.publicKey, counter: ++this.counter, slot, peers };
    this.request(join && relay ? writeJoin(join, relay.joinKey) : writeKnock(ticket));
    this.askedAt = now;
    this.dueAt = now + (RETRIES_MS[this.unanswered++] ?? WHILE_SILENT_MS[relay ? 'known' : 'unknown']);
  }

  receive(datagram: Buffer, now: number): DropReason | undefined {
    const type = relayTypeOf(datagram);
    if (type === undefined || indexOf(datagram) !== this.ticket) return 'stranger';
    switch (type) {
      case RelayType.BUNDLE: {
        const visit = (slot: number, start: number, end: number): void =>
          this.user.receive(datagram.subarray(start, end), slot, now);
        return readBundle(datagram, visit) ? undefined : 'malformed';
      }
      case RelayType.COOKIE:
        return this.receiveCookie(datagram, now);
      case RelayType.SEATING:
        return this.receiveSeating(datagram, now);
      case RelayType.UNKNOWN:
        // The relay is new, or our router has given us another port. One join is enough for all that were under way.
        if (this.unanswered === 0) this.dueAt = now;
        return undefined;
      default:
        return 'unknown-type';
    }
  }

  admitsPose(now: number): boolean {
    return this.poses.spend(now);
  }

  /** It leaves with the next `flush`. The upload limit is charged as if it went alone. */
  send(packet: Buffer, slot: number): void {
    if (this.state !== 'seated' || !this.pay(HEADER_BYTES + ENTRY_HEADER_BYTES + packet.length)) return;
    if (!this.bundle.hasRoomFor(packet.length)) this.flush();
    this.bundle.add(slot, packet, 0, packet.length);
  }

  flush(): void {
    if (!this.bundle.isEmpty) this.output(this.bundle.take());
  }

  leave(): void {
    this.flush();
    if (this.cookie) this.request(writePacket(RelayType.LEAVE, this.ticket));
  }

  private receiveCookie(datagram: Buffer, now: number): DropReason | undefined {
    const { cookie, relayKey } = readCookie(datagram) ?? {};
    if (!relayKey) return 'malformed';
    // Each answers a request, so a relay gets no more key exchanges out of us than we send of those.
    if (this.unanswered === 0 || this.dueAt <= now) return 'replayed';
    this.dueAt = now;
    if (!this.relay?.publicKey.equals(relayKey)) {
      const key = joinKey(this.own.key, relayKey);
      if (!key) return 'forged';
      this.relay = { publicKey: relayKey, joinKey: key };
    }
    this.cookie = cookie;
    this.unanswered = 0;
    return undefined;
  }

  private receiveSeating(datagram: Buffer, now: number): DropReason | undefined {
    const seating = readSeating(datagram);
    if (!seating) return 'malformed';
    this.cookie = seating.cookie;
    if (seating.counter >= this.awaitedCounter) {
      this.awaitedCounter = seating.counter;
      this.unanswered = 0;
      this.dueAt = this.askedAt + (seating.answer === 'seated' ? REJOIN_MS : WHILE_REFUSED_MS);
    }
    this.note(seating.answer, seating.reached, now);
    return undefined;
  }

  private note(state: RelayState, reached: ReadonlySet<number>, now: number): void {
    const same = reached.size === this.reached.size && [...reached].every((slot) => this.reached.has(slot));
    if (same && state === this.state) return;
    this.state = state;
    this.reached = reached;
    this.user.changed(now);
  }

  private request(datagram: Buffer): void {
    if (this.pay(datagram.length)) this.output(datagram);
  }

  private pay(bytes: number): boolean {
    if (this.own.upload?.admits(bytes) === false) return false;
    this.own.upload?.charge(bytes, this.at);
    return true;
  }

  private output(datagram: Buffer): void {
    this.own.outputs.push({ kind: 'to-peer', datagram, to: this.at, hops: undefined });
  }
}
