import { type Endpoint, sameEndpoint } from '../common';
import type { HandshakeState } from './noise';
import { HEADER_BYTES, HELLO_PADDING, PacketType, prologue, writeHello, writePacket, type Identity } from './packets';
import type { Probes } from './probes';
import { LinkKeys } from './link-keys';
import type { Station } from './station';

const REDIAL_MS = 1000;
/** Between routers, calling for ever would keep a port taken for ever: see probes.ts. */
const PUNCHED_REDIALS = 30;
const FINISH_MS = 400;
const FINISH_REPEATS = 4;

/** The initiator's side of the handshake. It calls a peer's addresses from `start` until `stop`. */
export class Dialer {
  private active = false;
  /** Where the link last worked. It is called outside the budget. */
  private proven: { to: Endpoint; callsLeft: number; dueAt: number } | undefined;
  /** The same, where we must not call it before both have punched. */
  private missed: Endpoint | undefined;
  private hello: { index: number; packet: Buffer; handshake: HandshakeState } | undefined;
  private finish: { packet: Buffer; to: Endpoint; repeats: number; dueAt: number } | undefined;

  constructor(
    private readonly station: Station,
    private readonly peer: Identity,
    private readonly probes: Probes,
  ) {}

  get lastWorked(): Endpoint | undefined {
    return this.active ? (this.proven?.to ?? this.missed) : undefined;
  }

  get deadline(): number {
    if (!this.active) return Infinity;
    if (this.finish) return this.finish.dueAt;
    return Math.min(this.probes.deadline, this.proven?.dueAt ?? Infinity);
  }

  start(proven: Endpoint | undefined, now: number): void {
    this.active = true;
    this.missed = undefined;
    this.proven = proven && {
      to: proven,
      callsLeft: this.probes.isPunched(proven) ? PUNCHED_REDIALS : Infinity,
      dueAt: now,
    };
    this.probes.restart(now);
  }

  startAfresh(missed: Endpoint, now: number): void {
    this.start(undefined, now);
    this.missed = missed;
  }

  stop(): void {
    if (this.hello) this.station.slotByIndex.delete(this.hello.index);
    this.active = false;
    this.hello = this.finish = undefined;
  }

  tick(now: number): void {
    if (now < this.deadline) return;
    if (this.finish && this.finish.repeats++ < FINISH_REPEATS) {
      const { packet, to } = this.finish;
      this.finish.dueAt = now + FINISH_MS;
      if (sameEndpoint(to, this.proven?.to) || this.probes.budget.spend(now)) this.station.send(packet, to);
      return;
    }
    this.finish = undefined;
    const { proven } = this;
    if (proven && now >= proven.dueAt) {
      proven.dueAt = now + REDIAL_MS;
      if (--proven.callsLeft === 0) this.proven = undefined;
      this.sendHello(proven.to);
      this.station.suspectMapping(proven.to);
    }
    for (const to of this.probes.take(proven?.to, false, now)) {
      this.sendHello(to);
      if (this.missed) this.station.suspectMapping(this.missed);
    }
  }

  awaits(index: number): boolean {
    return this.hello?.index === index;
  }

  /** The new session, which takes over the hello's index, if the reply is from the owner of the peer's key. */
  receiveReply(packet: Buffer, from: Endpoint, now: number): LinkKeys | undefined {
    if (!this.hello?.handshake.readMessage(packet.subarray(HEADER_BYTES + 4), this.station.isKeyOf(this.peer)))
      return undefined;
    const { index, handshake } = this.hello;
    const remoteIndex = packet.readUInt32LE(HEADER_BYTES);
    const finish = writePacket(PacketType.FINISH, remoteIndex, handshake.writeMessage());
    this.hello = undefined;
    this.finish = { packet: finish, to: from, repeats: 0, dueAt: now + FINISH_MS };
    this.station.send(finish, from);
    return new LinkKeys(index, remoteIndex, handshake.split());
  }

  /** Every address gets the same hello until one answers, so a reply is good however late it comes. */
  private sendHello(to: Endpoint): void {
    const { station, peer } = this;
    if (!this.hello) {
      const index = station.randomId();
      const handshake = station.startHandshake(true, prologue(station, peer));
      const packet = writeHello(index, station, peer, handshake.writeMessage(HELLO_PADDING), station.room);
      this.hello = { index, handshake, packet };
      station.slotByIndex.set(index, peer.slot);
    }
    station.send(this.hello.packet, to);
  }
}
