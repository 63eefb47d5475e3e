import { Frontiers, type Visibility } from '../frontier';
import { Limit } from '../q3proto';
import { isPrivateIPv4, isViaRelay, probeable, viaRelay, scopeOf } from './address';
import { MomentBudgets } from './disclosure';
import { MAP_ID_BYTES, NO_MAP, writePose } from './frames';
import { Listener } from './listener';
import { indexOf, MAX_PACKET_BYTES, MIN_PACKET_BYTES, PacketType, VERSION } from './packets';
import { Peer, Reason, type OwnSide, type SlotRecord } from './peer';
import type { RelayUser } from './relay-client';
import { nameOf } from './relay-packets';
import { Station } from './station';
import { readToken, writeToken } from './token';
import { type Endpoint, sameEndpoint, type Vec3 } from '../common';
import type {
  DropReason,
  MeshOptions,
  MeshOutput,
  NoRoute,
  PeerStatus,
  Pose,
  RelayState,
  Route,
  SnapshotSummary,
} from './types';

/** Once the client has drawn no frame for this long, our cell follows the snapshots again. */
const PREDICTION_HOLDS_MS = 500;
/** Of a queue on our uplink. The nearest may be in the same home. */
const WITNESSES = 3;
const UNROUTED = { route: null, noRoute: null };

/** A slot whose player shows a token. */
interface Member {
  readonly slot: number;
  readonly token: string;
  /** Absent if we cannot use the token, and then `reason` never changes. */
  readonly peer: Peer | undefined;
  readonly isPrivate: boolean;
  /** As last reported. */
  reason: string | undefined;
  route: Route | null;
  noRoute: NoRoute | null;
  /** When the peer next needs attention, or since when it has waited for it. */
  dueAt: number;
}

/**
 * This sidecar's links to all others in one match. Hand in events as they happen, in any order, and call `tick`
 * at `deadline`. After each call, `poll` until it gives nothing.
 */
export class Mesh {
  /** Changes only with `setAddresses`. */
  token: string;
  /** `framesSilent` is frames times the peers that were behind a frontier. */
  readonly counters = { packetsSent: 0, posesSent: 0, framesSilent: 0 };

  private readonly outputs: MeshOutput[] = [];
  private readonly own: OwnSide;
  private readonly listener: Listener;
  private readonly members = new Map<number, Member>();
  private readonly records = Array.from({ length: Limit.clients }, (): SlotRecord => ({
    moments: new MomentBudgets(),
    verdict: undefined,
  }));
  private readonly relayUser: RelayUser = {
    changed: (now) => this.followRelay(now),
    receive: (packet, slot, now) => void this.receiveFromPeer(packet, viaRelay(slot), now),
  };
  private addresses: readonly Endpoint[];
  private relayPort: number | undefined;
  private hasRoster = false;
  private dueAt = Infinity;
  private teleportBit: boolean | undefined;
  private predictedUntil = -Infinity;
  private publishedTime: number | undefined;
  private closed = false;

  constructor(private readonly options: MeshOptions) {
    const station = new Station(options.random, options.room, options.upload, this.outputs);
    station.serverIsPublic = scopeOf(options.server.address) === 'public';
    this.own = { station, location: undefined, spectators: undefined, spectating: false };
    this.listener = new Listener(station, (slot, from, now) =>
      this.members.get(slot)?.peer?.routes.linkFrom(from, now),
    );
    this.addresses = options.private ? [] : options.addresses;
    this.token = this.writeToken();
  }

  /** May be early, and is never late. */
  get deadline(): number | undefined {
    const dueAt = Math.min(this.dueAt, this.own.station.relay?.deadline ?? Infinity);
    return dueAt === Infinity ? undefined : dueAt;
  }

  /** Undefined if the server names no relay, or we show no token. */
  get relayState(): RelayState | undefined {
    return this.own.station.relay?.state;
  }

  poll(): MeshOutput | undefined {
    this.own.station.relay?.flush();
    const output = this.outputs.shift();
    if (output?.kind === 'to-peer') this.counters.packetsSent++;
    return output;
  }

  isMeshed(slot: number): boolean {
    const member = this.members.get(slot);
    return member !== undefined && member.reason === undefined;
  }

  peers(): PeerStatus[] {
    return [...this.members.values()].map(statusOf).sort((a, b) => a.slot - b.slot);
  }

  /** Our addresses have changed, and with them `token`. The key and the links stay. */
  setAddresses(addresses: readonly Endpoint[], now: number): void {
    if (this.options.private) return;
    const before = this.token;
    this.addresses = addresses;
    this.token = this.writeToken();
    if (this.token !== before) {
      this.own.station.announced = false;
      for (const { peer } of this.members.values()) peer?.routes.direct.addressChanged(now);
    }
    for (const { slot, token, peer } of this.members.values()) if (peer) this.admit(slot, token, now);
    this.updateAll(now);
  }

  /** The relay is always at the server's own address, so that a server cannot aim us at anybody else. */
  setRelayPort(port: number | undefined, now: number): void {
    if (port === this.relayPort) return;
    this.relayPort = port;
    this.takeSeat(now);
  }

  /** The tokens in the configstrings, by slot. With none, nothing is sent or answered. */
  setRoster(ownSlot: number, tokens: ReadonlyMap<number, string>, now: number): void {
    if (this.closed) return;
    const { station } = this.own;
    for (const member of this.members.values()) {
      if (ownSlot !== station.slot || !tokens.has(member.slot)) this.remove(member, now);
    }
    station.slot = ownSlot;
    const announced = tokens.get(ownSlot) === this.token;
    if (announced && !station.announced) for (const { peer } of this.members.values()) peer?.routes.announced(now);
    station.announced = announced;
    for (const [slot, token] of tokens) {
      if (slot !== ownSlot && slot in this.records && token !== this.members.get(slot)?.token)
        this.admit(slot, token, now);
    }
    station.peerCount = this.members.size;
    this.hasRoster = tokens.size > 0;
    this.listener.answerEarlyHellos(now);
    this.takeSeat(now);
  }

  /** Undefined at each gamestate, which forgives the distrusted, and the map once it is loaded. */
  setMap(map: { visibility: Visibility; hash: Buffer } | undefined, now: number): void {
    const { own } = this;
    const frontiers = map && !this.options.study?.filters ? new Frontiers(map.visibility) : undefined;
    own.location = map && { visibility: map.visibility, frontiers, cell: -1 };
    own.station.mapId = map ? Buffer.concat([map.hash], MAP_ID_BYTES) : NO_MAP;
    own.spectators = this.teleportBit = this.publishedTime = undefined;
    this.predictedUntil = -Infinity;
    for (const record of this.records) record.verdict = undefined;
    for (const { peer } of this.members.values()) peer?.mapChanged(now);
    this.updateAll(now);
  }

  /** Each real, active snapshot, as it arrives. */
  observe(summary: SnapshotSummary, now: number): void {
    this.own.station.serverClockOffset = summary.serverTime - now;
    this.own.spectators = summary.spectators;
    this.own.spectating = summary.spectating;
    if (now >= this.predictedUntil || summary.teleportBit !== this.teleportBit)
      this.moveTo(summary.eye, summary.teleportBit, now);
    const sightings = new Map(summary.players.map((sighting) => [sighting.slot, sighting]));
    for (const { slot, peer } of this.members.values()) peer?.observe(sightings.get(slot), summary.serverTime, now);
    if (this.options.upload?.takeQuestion()) this.timeSomePeers(now);
    this.updateAll(now);
  }

  /** Each client frame. No pose means that there is nothing to tell. `keys` differs whenever the movement keys do. */
  publish(pose: Pose | undefined, eye: Vec3, now: number, keys = 0): void {
    if (pose?.commandTime === this.publishedTime) return;
    this.publishedTime = pose?.commandTime;
    const frame = pose && writePose(pose);
    this.predictedUntil = frame ? now + PREDICTION_HOLDS_MS : -Infinity;
    if (!frame) return;

    const moved = this.moveTo(eye, pose.teleportBit, now);
    const audience: Peer[] = [];
    const { study } = this.options;
    if (this.own.location) study?.noteFrame({ ...this.own.location, slot: this.own.station.slot, pose });
    for (const { slot, peer } of this.members.values()) {
      if (!peer?.playsWithUs) continue;
      if (peer.isBehindFrontier) this.counters.framesSilent++;
      const allowed = !peer.isBehindFrontier && peer.mayHavePose(pose.origin, now);
      if (study ? study.sendsTo(slot, allowed) : allowed) audience.push(peer);
    }
    this.sendPose({ pose, frame, keys }, audience, now);
    if (moved) this.updateAll(now);
  }

  /** Returns the reason if the datagram is dropped. */
  receive(datagram: Buffer, from: Endpoint, now: number): DropReason | undefined {
    const { relay } = this.own.station;
    if (relay && sameEndpoint(from, relay.at)) {
      const refusal = relay.receive(datagram, now);
      relay.tick(now);
      return refusal;
    }
    // Any answer would confirm a guess at our address.
    return this.options.private ? 'stranger' : this.receiveFromPeer(datagram, from, now);
  }

  tick(now: number): void {
    this.own.station.relay?.tick(now);
    if (now < this.dueAt) return;
    this.dueAt = Infinity;
    const due: Member[] = [];
    for (const member of this.members.values()) {
      if (now >= member.dueAt) due.push(member);
      else this.dueAt = Math.min(this.dueAt, member.dueAt);
    }
    // The uplink may not have room for all, so whoever has waited longest goes first.
    for (const member of due.sort((a, b) => a.dueAt - b.dueAt)) this.update(member, now);
  }

  /** Says goodbye, and stays silent from then on. */
  close(now: number): void {
    for (const { peer } of this.members.values()) peer?.routes.sayGoodbye(now);
    this.members.clear();
    this.hasRoster = false;
    this.takeSeat(now);
    this.closed = true;
  }

  private timeSomePeers(now: number): void {
    const linked = [...this.members.values()].flatMap(({ peer }) => (peer?.routes.isUp ? peer.routes : []));
    for (const routes of linked.sort((a, b) => a.roundTripMs! - b.roundTripMs!).slice(0, WITNESSES))
      routes.measure(now);
  }

  private sendPose(
    { pose, frame, keys }: { pose: Pose; frame: Buffer; keys: number },
    audience: Peer[],
    now: number,
  ): void {
    const queue: { readonly peer: Peer; readonly urgent: boolean }[] = [];
    for (const peer of audience) {
      const need = peer.updates.need(pose, keys, peer.interest.looksAt(pose.origin, now), audience.length);
      if (need === 'none') continue;
      peer.interest.accrue(pose.origin, now);
      queue.push({ peer, urgent: need === 'now' });
    }
    queue.sort((a, b) => Number(b.urgent) - Number(a.urgent) || b.peer.interest.credit - a.peer.interest.credit);
    for (const { peer, urgent } of queue) {
      if (this.options.upload?.admitsPose(urgent) === false) return;
      if (peer.routes.route === 'relay' && this.own.station.relay?.admitsPose(now) === false) continue;
      const heldMs = peer.updates.noteSent(pose, keys);
      peer.routes.send(
        heldMs > 0 && pose.course ? writePose({ ...pose, course: { ...pose.course, heldMs } }) : frame,
        now,
      );
      peer.interest.served();
      this.counters.posesSent++;
      this.schedule(this.members.get(peer.routes.peer.slot)!, peer, now);
    }
  }

  private receiveFromPeer(datagram: Buffer, from: Endpoint, now: number): DropReason | undefined {
    if (datagram.length < MIN_PACKET_BYTES) return 'too-short';
    if (datagram.length > MAX_PACKET_BYTES) return 'too-long';
    if (datagram[0] !== VERSION) return 'other-version';
    if (datagram[1] === PacketType.DATA) return this.receiveData(datagram, from, now);
    if (datagram[1] < PacketType.HELLO || datagram[1] > PacketType.FINISH) return 'unknown-type';
    const link = this.listener.receive(datagram, from, now);
    if (typeof link === 'string') return link;
    this.update(this.members.get(link.peer.slot), now);
    return undefined;
  }

  private receiveData(datagram: Buffer, from: Endpoint, now: number): DropReason | undefined {
    const member = this.members.get(this.own.station.slotByIndex.get(indexOf(datagram)) ?? -1);
    if (!member?.peer || (isViaRelay(from) && from.port !== member.slot)) return 'stranger';
    const result = member.peer.receive(datagram, from, now);
    this.update(member, now);
    if (typeof result === 'string') return result;
    if (result) this.outputs.push({ kind: 'pose', slot: member.slot, pose: result });
    return undefined;
  }

  /** Brings our seat at the relay in line with the server's port and the roster. */
  private takeSeat(now: number): void {
    const { station } = this.own;
    const { server } = this.options;
    const port = this.hasRoster && this.relayPort !== server.port ? this.relayPort : undefined;
    if (port !== station.relay?.at.port)
      station.useRelay(port === undefined ? undefined : { address: server.address, port }, this.relayUser);
    if (station.relay) {
      const names = new Map<number, string>();
      for (const { slot, peer } of this.members.values())
        if (peer) names.set(slot, nameOf(peer.routes.peer.fingerprint));
      station.relay.setRoster(station.slot, names, now);
      station.relay.tick(now);
    }
    this.followRelay(now);
  }

  private followRelay(now: number): void {
    const reached = this.own.station.relay?.reached;
    for (const { slot, peer } of this.members.values())
      peer?.routes.setReachedByRelay(reached?.has(slot) === true, now);
    this.updateAll(now);
  }

  private whyNoRoute({ slot, isPrivate }: Member, { routes }: Peer): NoRoute {
    const { relay } = this.own.station;
    const silence = routes.direct.probes.hasAddresses ? 'no-answer' : 'no-address';
    const direct = this.options.private ? 'we-are-private' : isPrivate ? 'peer-is-private' : silence;
    if (!relay) return { direct, relay: 'none' };
    if (relay.state === 'seated') return { direct, relay: relay.reached.has(slot) ? 'no-answer' : 'peer-absent' };
    return { direct, relay: relay.state === 'joining' ? 'silent' : relay.state };
  }

  private report(status: PeerStatus): void {
    this.outputs.push({ kind: 'peer-changed', status });
  }

  private writeToken(): string {
    return writeToken({ fingerprint: this.own.station.fingerprint, addresses: this.addresses }, this.options.room);
  }

  private admit(slot: number, text: string, now: number): void {
    const token = readToken(text, this.options.room);
    let member = this.members.get(slot);
    if (member && (typeof token === 'string' || !member.peer?.routes.peer.fingerprint.equals(token.fingerprint))) {
      this.remove(member, now);
      member = undefined;
    }
    if (typeof token === 'string') {
      member = {
        ...UNROUTED,
        slot,
        token: text,
        peer: undefined,
        isPrivate: false,
        reason: Reason[token],
        dueAt: Infinity,
      };
      this.members.set(slot, member);
      return this.report(statusOf(member));
    }
    const peer = member?.peer ?? new Peer(this.own, { slot, fingerprint: token.fingerprint }, this.records[slot], now);
    const routers = [...token.addresses, ...this.addresses].some(isPrivateIPv4);
    const addresses = this.options.private ? [] : probeable(token.addresses, this.addresses, this.options.server);
    peer.routes.direct.probes.setAddresses(addresses, routers, now);
    const reported = member ?? { ...UNROUTED, reason: Reason.linking };
    this.members.set(slot, {
      ...reported,
      slot,
      token: text,
      peer,
      isPrivate: token.addresses.length === 0,
      dueAt: now,
    });
  }

  private remove({ slot, peer, reason, isPrivate }: Member, now: number): void {
    peer?.routes.drop(now);
    this.members.delete(slot);
    if (reason === undefined)
      this.report({ ...UNROUTED, slot, meshed: false, reason: Reason.left, roundTripMs: undefined, isPrivate });
  }

  /** True if the peers had to be told. An eye in solid keeps its last cell. */
  private moveTo(eye: Vec3, teleportBit: boolean, now: number): boolean {
    const { location } = this.own;
    const teleported = teleportBit !== this.teleportBit;
    this.teleportBit = teleportBit;
    if (!location) return false;
    const cell = location.visibility.clusterAt(eye);
    if (!teleported && (cell < 0 || cell === location.cell)) return false;
    if (cell >= 0) location.cell = cell;
    for (const { peer } of this.members.values()) peer?.moved(teleported, now);
    return true;
  }

  private schedule(member: Member, peer: Peer, now: number): void {
    member.dueAt = Math.max(peer.deadline, Math.min(member.dueAt, now));
    this.dueAt = Math.min(this.dueAt, Math.max(member.dueAt, this.options.upload?.upkeepReadyAt ?? -Infinity));
  }

  private updateAll(now: number): void {
    this.dueAt = Infinity;
    for (const member of this.members.values()) this.update(member, now);
  }

  private update(member: Member | undefined, now: number): void {
    if (!member?.peer) return;
    const { peer } = member;
    const { upload } = this.options;
    if (!upload) peer.update(now);
    else if (now >= upload.upkeepReadyAt) upload.upkeep(() => peer.update(now));
    this.schedule(member, peer, now);
    const { reason } = peer;
    const route = reason === undefined ? peer.routes.route : null;
    const noRoute = reason !== undefined && peer.isUnreachable ? this.whyNoRoute(member, peer) : null;
    const sameCause = noRoute?.direct === member.noRoute?.direct && noRoute?.relay === member.noRoute?.relay;
    if (reason === member.reason && route === member.route && sameCause) return;
    Object.assign(member, { reason, route, noRoute });
    this.report(statusOf(member));
  }
}

function statusOf({ slot, peer, reason, route, noRoute, isPrivate }: Member): PeerStatus {
  return {
    slot,
    meshed: reason === undefined,
    reason,
    roundTripMs: peer?.routes.roundTripMs,
    route,
    noRoute,
    isPrivate,
  };
}
