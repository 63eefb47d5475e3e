import type { Endpoint } from '../common';
import { Budget } from '../mesh';
import { BundleWriter, type Join, nameOf, type RelayAnswer, RELAYED_RATE } from '../mesh/relay-packets';
import { fingerprintOf } from '../mesh/token';
import { Limit } from '../q3proto';

/** Twice what a sidecar allows itself. */
const JOIN_RATE = { burst: 12, perSecond: 10 };

/** One sidecar that has proved its address and its key. */
export class Seat {
  readonly ticket: number;
  readonly publicKey: Buffer;
  readonly name: string;
  /** By slot, those whom it has named and who have named it. */
  readonly partners = new Array<Seat | undefined>(Limit.clients).fill(undefined);
  /** What waits to be sent to it. */
  readonly bundle: BundleWriter;
  readonly bytes = new Budget(RELAYED_RATE);
  readonly joins = new Budget(JOIN_RATE);
  slot: number;
  peers: Join['peers'] = new Map();
  counter = 0;
  joinedAt = -Infinity;

  constructor(
    { ticket, publicKey, slot }: Join,
    readonly joinKey: Buffer,
    readonly at: Endpoint,
  ) {
    this.ticket = ticket;
    this.publicKey = publicKey;
    this.name = nameOf(fingerprintOf(publicKey));
    this.slot = slot;
    this.bundle = new BundleWriter(ticket);
  }

  get reached(): Set<number> {
    return new Set(this.partners.flatMap((partner) => (partner ? [partner.slot] : [])));
  }

  names(other: Seat): boolean {
    return this.peers.get(other.slot) === other.name;
  }
}

/** What the game server has said of itself. */
export interface Admission {
  readonly slots: number;
  /** How many players it has at each address. Undefined: any address is served. */
  readonly players: ReadonlyMap<string, number> | undefined;
}

/** Who may sit at the relay, and who may reach whom. */
export class Seats {
  /** Whose partners have changed. The owner tells them, and clears this. */
  readonly changed = new Set<Seat>();
  private readonly byTicket = new Map<number, Seat>();
  private admission: Admission = { slots: 0, players: undefined };

  get all(): Seat[] {
    return [...this.byTicket.values()];
  }

  get slots(): number {
    return Math.min(this.admission.slots, Limit.clients);
  }

  get(ticket: number): Seat | undefined {
    return this.byTicket.get(ticket);
  }

  /** Those who came last go first. */
  setAdmission(admission: Admission): void {
    this.admission = admission;
    for (const seat of this.all.reverse()) {
      const { address } = seat.at;
      if (this.byTicket.size > this.slots || this.takenBy(address).length > this.allowedAt(address)) this.remove(seat);
    }
  }

  /** What a newcomer from that address would be told. `leaving` is its own seat so far. */
  answerFor(address: string, leaving: Seat | undefined): RelayAnswer {
    const taken = this.takenBy(address).filter((seat) => seat !== leaving).length;
    if (taken >= this.allowedAt(address)) return 'unlisted';
    return leaving || this.byTicket.size < this.slots || this.displacedFor(address) ? 'seated' : 'full';
  }

  /** Only after `answerFor` has allowed it, and the seat so far has been removed. */
  add(seat: Seat): void {
    if (this.byTicket.size >= this.slots) this.remove(this.displacedFor(seat.at.address)!);
    this.byTicket.set(seat.ticket, seat);
  }

  remove(seat: Seat): void {
    this.setPeers(seat, seat.slot, new Map());
    this.byTicket.delete(seat.ticket);
    this.changed.delete(seat);
  }

  setPeers(seat: Seat, slot: number, peers: Join['peers']): void {
    const before = { slot: seat.slot, partners: new Set(seat.partners) };
    for (const partner of before.partners) if (partner) partner.partners[before.slot] = undefined;
    seat.partners.fill(undefined);
    seat.slot = slot;
    seat.peers = peers;
    for (const other of this.byTicket.values()) {
      const paired = other !== seat && seat.names(other) && other.names(seat);
      if (paired) [seat.partners[other.slot], other.partners[slot]] = [other, seat];
      if (paired !== before.partners.has(other) || (paired && slot !== before.slot)) this.changed.add(other);
    }
  }

  private allowedAt(address: string): number {
    const { players } = this.admission;
    return players ? (players.get(address) ?? 0) : Infinity;
  }

  private takenBy(address: string): Seat[] {
    return this.all.filter(({ at }) => at.address === address);
  }

  /** In a full relay the address with the most seats gives one up, so that one host cannot keep all others out. */
  private displacedFor(address: string): Seat | undefined {
    const byAddress = new Map<string, Seat[]>();
    for (const seat of this.byTicket.values()) {
      byAddress.set(seat.at.address, [...(byAddress.get(seat.at.address) ?? []), seat]);
    }
    const [most = []] = [...byAddress.values()].sort((a, b) => b.length - a.length);
    return most.length > this.takenBy(address).length + 1 ? most.at(-1) : undefined;
  }
}
