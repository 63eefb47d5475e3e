import { sameEndpoint } from './address';
import type { Budget } from './budget';
import type { HandshakeState } from './noise';
import { HEADER_BYTES, HELLO_PADDING, PacketType, prologue, writeHello, writePacket, type Identity } from './packets';
import { Session } from './session';
import { isKeyOf, type Station } from './station';
import type { Endpoint } from './types';

/** The pauses between the hellos to an address that has not answered. After the last it gets no more. */
export const PROBE_PAUSES_MS = [250, 500, 1250, 3000, 7000, 13_000, 25_000];
const REDIAL_MS = 1000;
const FINISH_MS = 400;
const FINISH_REPEATS = 4;

interface Target {
  readonly to: Endpoint;
  probes: number;
  dueAt: number;
}

/** The initiator's side of the handshake. It calls a peer's addresses from `start` until `stop`. */
export class Dialer {
  private active = false;
  private targets: Target[] = [];
  /** Where the link last worked. It is called for as long as the peer is in the match. */
  private proven: Target | undefined;
  private hello: { index: number; packet: Buffer; handshake: HandshakeState } | undefined;
  private finish: { packet: Buffer; to: Endpoint; repeats: number; dueAt: number } | undefined;
  private readonly budget: Budget;

  constructor(
    private readonly station: Station,
    private readonly peer: Identity,
  ) {
    this.budget = station.probeBudgets.of(peer.slot);
  }

  get hasAddresses(): boolean {
    return this.targets.length > 0;
  }

  get deadline(): number {
    if (!this.active) return Infinity;
    if (this.finish) return this.finish.dueAt;
    const probeAt = Math.max(this.budget.readyAt(), Math.min(...this.targets.map(({ dueAt }) => dueAt)));
    return Math.min(probeAt, this.proven?.dueAt ?? Infinity);
  }

  setAddresses(addresses: readonly Endpoint[], now: number): void {
    const known = this.targets;
    this.targets = addresses
      .filter((to, i) => addresses.findIndex((other) => sameEndpoint(to, other)) === i)
      .map((to) => known.find((target) => sameEndpoint(to, target.to)) ?? { to, probes: 0, dueAt: now });
  }

  start(proven: Endpoint | undefined, now: number): void {
    this.active = true;
    this.proven = proven && { to: proven, probes: 0, dueAt: now };
    this.targets = this.targets.map(({ to }) => ({ to, probes: 0, dueAt: sameEndpoint(to, proven) ? Infinity : now }));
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
      if (sameEndpoint(to, this.proven?.to) || this.budget.spend(now)) this.station.send(packet, to);
      return;
    }
    this.finish = undefined;
    if (this.proven && now >= this.proven.dueAt) {
      this.proven.dueAt = now + REDIAL_MS;
      this.sendHello(this.proven.to);
    }
    for (const target of this.targets) {
      if (now < target.dueAt || !this.budget.spend(now)) continue;
      target.dueAt = now + (PROBE_PAUSES_MS.at(target.probes++) ?? Infinity);
      this.sendHello(target.to);
    }
  }

  awaits(index: number): boolean {
    return this.hello?.index === index;
  }

  /** The new session, which takes over the hello's index, if the reply is from the owner of the peer's key. */
  receiveReply(packet: Buffer, from: Endpoint, now: number): Session | undefined {
    if (!this.hello?.handshake.readMessage(packet.subarray(HEADER_BYTES + 4), isKeyOf(this.peer))) return undefined;
    const { index, handshake } = this.hello;
    const remoteIndex = packet.readUInt32LE(HEADER_BYTES);
    const finish = writePacket(PacketType.FINISH, remoteIndex, handshake.writeMessage());
    this.hello = undefined;
    this.finish = { packet: finish, to: from, repeats: 0, dueAt: now + FINISH_MS };
    this.station.send(finish, from);
    return new Session(index, remoteIndex, handshake.split());
  }

  /** Every address gets the same hello until one answers, so a reply is good however late it comes. */
  private sendHello(to: Endpoint): void {
    const { station, peer } = this;
    if (!this.hello) {
      const index = station.randomId();
      const handshake = station.startHandshake(true, prologue(station, peer));
      const packet = writeHello(index, station, peer, handshake.writeMessage(HELLO_PADDING));
      this.hello = { index, handshake, packet };
      station.slotByIndex.set(index, peer.slot);
    }
    station.send(this.hello.packet, to);
  }
}
