import { Frontiers, type Visibility } from '../frontier';
import { isPrivateIPv4, probeable } from './address';
import { Rations } from './disclosure';
import { MAP_ID_BYTES, NO_MAP, writePose } from './frames';
import { Listener } from './listener';
import { indexOf, MAX_PACKET_BYTES, MIN_PACKET_BYTES, PacketType, VERSION } from './packets';
import { Peer, Reason, type Match, type SlotRecord } from './peer';
import { Station } from './station';
import { readToken, writeToken } from './token';
import type { DropReason, Endpoint, MeshOptions, MeshOutput, PeerStatus, Pose, Vec3, View } from './types';

const SLOTS = 64;
/** Once the client has drawn no frame for this long, our cell follows the snapshots again. */
const PREDICTION_HOLDS_MS = 500;

/** A slot whose player shows a token. */
interface Seat {
  readonly slot: number;
  readonly token: string;
  /** Absent if we cannot use the token, and then `reason` never changes. */
  readonly peer: Peer | undefined;
  reason: string | undefined;
  /** When the peer next needs attention, or since when it has waited for it. */
  dueAt: number;
}

/**
 * This sidecar's links to all others in one match. Hand in events as they happen, in any order, and call `tick`
 * at `deadline`. Packets, poses and statuses come out through `MeshOutput`, during those calls.
 */
export class Mesh {
  /** Changes only with `setAddresses`. */
  token: string;
  /** `framesSilent` is frames times the peers that were behind a frontier. */
  readonly counters = { packetsSent: 0, posesSent: 0, framesSilent: 0 };

  private readonly match: Match;
  private readonly listener: Listener;
  private readonly seats = new Map<number, Seat>();
  private readonly records = Array.from({ length: SLOTS }, (): SlotRecord => ({
    rations: new Rations(),
    verdict: undefined,
  }));
  private addresses: readonly Endpoint[];
  private dueAt = Infinity;
  private teleportBit: boolean | undefined;
  private predictedUntil = -Infinity;
  private publishedTime: number | undefined;
  private closed = false;

  constructor(
    private readonly options: MeshOptions,
    private readonly out: MeshOutput,
  ) {
    const send: MeshOutput['send'] = (datagram, to, hops) => {
      if (options.uplink?.admits(datagram.length) === false) return;
      options.uplink?.charge(datagram.length, to);
      this.counters.packetsSent++;
      out.send(datagram, to, hops);
    };
    const station = new Station(options.random, options.room, send, () => out.suspectMapping?.());
    this.match = { station, whereabouts: undefined, spectators: undefined, spectating: false };
    this.listener = new Listener(station, (slot) => this.seats.get(slot)?.peer?.link);
    this.addresses = options.addresses;
    this.token = this.writeToken();
  }

  /** May be early, and is never late. */
  get deadline(): number | undefined {
    return this.dueAt === Infinity ? undefined : this.dueAt;
  }

  isMeshed(slot: number): boolean {
    const seat = this.seats.get(slot);
    return seat !== undefined && seat.reason === undefined;
  }

  peers(): PeerStatus[] {
    return [...this.seats.values()].map(statusOf).sort((a, b) => a.slot - b.slot);
  }

  /** Our addresses have changed, and with them `token`. The key and the links stay. */
  setAddresses(addresses: readonly Endpoint[], now: number): void {
    const before = this.token;
    this.addresses = addresses;
    this.token = this.writeToken();
    if (this.token !== before) this.match.station.announced = false;
    for (const { slot, token, peer } of this.seats.values()) if (peer) this.seat(slot, token, now);
    this.updateAll(now);
  }

  /** The tokens in the configstrings, by slot. With none, nothing is sent or answered. */
  setRoster(ownSlot: number, tokens: ReadonlyMap<number, string>, now: number): void {
    if (this.closed) return;
    const { station } = this.match;
    for (const seat of this.seats.values()) {
      if (ownSlot !== station.slot || !tokens.has(seat.slot)) this.unseat(seat, now);
    }
    station.slot = ownSlot;
    const announced = tokens.get(ownSlot) === this.token;
    if (announced && !station.announced) for (const { peer } of this.seats.values()) peer?.link.announced(now);
    station.announced = announced;
    for (const [slot, token] of tokens) {
      if (slot !== ownSlot && slot in this.records && token !== this.seats.get(slot)?.token)
        this.seat(slot, token, now);
    }
    this.listener.answerEarlyHellos(now);
    this.updateAll(now);
  }

  /** Undefined at each gamestate, which forgives the distrusted, and the map once it is loaded. */
  setMap(map: { visibility: Visibility; hash: Buffer } | undefined, now: number): void {
    const { match } = this;
    match.whereabouts = map && { visibility: map.visibility, frontiers: new Frontiers(map.visibility), cell: -1 };
    match.station.mapId = map ? Buffer.concat([map.hash], MAP_ID_BYTES) : NO_MAP;
    match.spectators = this.teleportBit = this.publishedTime = undefined;
    this.predictedUntil = -Infinity;
    for (const record of this.records) record.verdict = undefined;
    for (const { peer } of this.seats.values()) peer?.mapChanged(now);
    this.updateAll(now);
  }

  /** Each real, active snapshot, as it arrives. */
  observe(view: View, now: number): void {
    this.match.station.serverClockOffset = view.serverTime - now;
    this.match.spectators = view.spectators;
    this.match.spectating = view.spectating;
    if (now >= this.predictedUntil || view.teleportBit !== this.teleportBit)
      this.moveTo(view.eye, view.teleportBit, now);
    const sightings = new Map(view.players.map((sighting) => [sighting.slot, sighting]));
    for (const { slot, peer } of this.seats.values()) peer?.observe(sightings.get(slot), view.serverTime, now);
    this.updateAll(now);
  }

  /** Each client frame. No pose means that there is nothing to tell. */
  publish(pose: Pose | undefined, eye: Vec3, now: number): void {
    if (pose?.commandTime === this.publishedTime) return;
    this.publishedTime = pose?.commandTime;
    const frame = pose && writePose(pose);
    this.predictedUntil = frame ? now + PREDICTION_HOLDS_MS : -Infinity;
    if (!frame) return;

    const moved = this.moveTo(eye, pose.teleportBit, now);
    const audience: Peer[] = [];
    for (const { peer } of this.seats.values()) {
      if (peer?.isBehindFrontier) this.counters.framesSilent++;
      else if (peer?.mayHavePose(pose.origin, now)) audience.push(peer);
    }
    this.sendPose(frame, pose.origin, audience, now);
    if (moved) this.updateAll(now);
  }

  /** Returns the reason if the datagram is dropped. */
  receive(datagram: Buffer, from: Endpoint, now: number): DropReason | undefined {
    if (datagram.length < MIN_PACKET_BYTES) return 'too-short';
    if (datagram.length > MAX_PACKET_BYTES) return 'too-long';
    if (datagram[0] !== VERSION) return 'other-version';
    if (datagram[1] === PacketType.DATA) return this.receiveData(datagram, from, now);
    if (datagram[1] < PacketType.HELLO || datagram[1] > PacketType.FINISH) return 'unknown-type';
    const link = this.listener.receive(datagram, from, now);
    if (typeof link === 'string') return link;
    this.update(this.seats.get(link.peer.slot), now);
    return undefined;
  }

  tick(now: number): void {
    if (now < this.dueAt) return;
    this.dueAt = Infinity;
    const due: Seat[] = [];
    for (const seat of this.seats.values()) {
      if (now >= seat.dueAt) due.push(seat);
      else this.dueAt = Math.min(this.dueAt, seat.dueAt);
    }
    // The uplink may not have room for all, so whoever has waited longest goes first.
    for (const seat of due.sort((a, b) => a.dueAt - b.dueAt)) this.update(seat, now);
  }

  /** Says goodbye, and stays silent from then on. */
  close(now: number): void {
    for (const { peer } of this.seats.values()) peer?.link.sayGoodbye(now);
    this.seats.clear();
    this.dueAt = Infinity;
    this.closed = true;
  }

  private sendPose(frame: Buffer, origin: Vec3, audience: Peer[], now: number): void {
    for (const { interest } of audience) interest.accrue(origin, now);
    for (const peer of audience.sort((a, b) => b.interest.credit - a.interest.credit)) {
      if (this.options.uplink?.admitsPose() === false) return;
      peer.link.send(frame, now);
      peer.interest.served();
      this.counters.posesSent++;
      this.schedule(this.seats.get(peer.link.peer.slot)!, peer, now);
    }
  }

  private receiveData(datagram: Buffer, from: Endpoint, now: number): DropReason | undefined {
    const seat = this.seats.get(this.match.station.slotByIndex.get(indexOf(datagram)) ?? -1);
    if (!seat?.peer) return 'stranger';
    const result = seat.peer.receive(datagram, from, now);
    this.update(seat, now);
    if (typeof result === 'string') return result;
    if (result) this.out.pose(seat.slot, result, now);
    return undefined;
  }

  private writeToken(): string {
    return writeToken({ fingerprint: this.match.station.fingerprint, addresses: this.addresses }, this.options.room);
  }

  private seat(slot: number, text: string, now: number): void {
    const token = readToken(text, this.options.room);
    let seat = this.seats.get(slot);
    if (seat && (typeof token === 'string' || !seat.peer?.link.peer.fingerprint.equals(token.fingerprint))) {
      this.unseat(seat, now);
      seat = undefined;
    }
    if (typeof token === 'string') {
      seat = { slot, token: text, peer: undefined, reason: Reason[token], dueAt: Infinity };
      this.seats.set(slot, seat);
      return this.out.peerChanged(statusOf(seat));
    }
    const peer = seat?.peer ?? new Peer(this.match, { slot, fingerprint: token.fingerprint }, this.records[slot], now);
    const routers = [...token.addresses, ...this.addresses].some(isPrivateIPv4);
    peer.link.probes.setAddresses(probeable(token.addresses, this.addresses, this.options.server), routers, now);
    this.seats.set(slot, { slot, token: text, peer, reason: seat ? seat.reason : Reason.linking, dueAt: now });
  }

  private unseat({ slot, peer, reason }: Seat, now: number): void {
    peer?.link.drop(now);
    this.seats.delete(slot);
    if (reason === undefined)
      this.out.peerChanged({ slot, meshed: false, reason: Reason.left, roundTripMs: undefined });
  }

  /** True if the peers had to be told. An eye in solid keeps its last cell. */
  private moveTo(eye: Vec3, teleportBit: boolean, now: number): boolean {
    const { whereabouts } = this.match;
    const teleported = teleportBit !== this.teleportBit;
    this.teleportBit = teleportBit;
    if (!whereabouts) return false;
    const cell = whereabouts.visibility.clusterAt(eye);
    if (!teleported && (cell < 0 || cell === whereabouts.cell)) return false;
    if (cell >= 0) whereabouts.cell = cell;
    for (const { peer } of this.seats.values()) peer?.moved(teleported, now);
    return true;
  }

  private schedule(seat: Seat, peer: Peer, now: number): void {
    seat.dueAt = Math.max(peer.deadline, Math.min(seat.dueAt, now));
    this.dueAt = Math.min(this.dueAt, Math.max(seat.dueAt, this.options.uplink?.upkeepReadyAt ?? -Infinity));
  }

  private updateAll(now: number): void {
    this.dueAt = Infinity;
    for (const seat of this.seats.values()) this.update(seat, now);
  }

  private update(seat: Seat | undefined, now: number): void {
    if (!seat?.peer) return;
    const { peer } = seat;
    const { uplink } = this.options;
    if (!uplink) peer.update(now);
    else if (now >= uplink.upkeepReadyAt) uplink.upkeep(() => peer.update(now));
    this.schedule(seat, peer, now);
    const { reason } = peer;
    if (reason === seat.reason) return;
    seat.reason = reason;
    this.out.peerChanged(statusOf(seat));
  }
}

function statusOf({ slot, peer, reason }: Seat): PeerStatus {
  return { slot, meshed: reason === undefined, reason, roundTripMs: peer?.link.roundTripMs };
}
