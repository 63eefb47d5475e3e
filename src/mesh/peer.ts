import { Disclosure, LastSeen, type MomentBudgets, type Location } from './disclosure';
import { NO_MAP, writeNote } from './frames';
import { Interest } from './interest';
import { Judge, type Verdict } from './judge';
import { TIMEOUT_MS, type LinkUser } from './link';
import type { Identity } from './packets';
import { Routes } from './routes';
import type { Station } from './station';
import { Updates } from './updates';
import type { Endpoint, Vec3 } from '../common';
import type { DropReason, Pose, Sighting } from './types';

/** No words from a peer reach a status, and none of these depends on who sees whom. */
export const Reason = {
  linking: 'the link is being made',
  noAddress: 'it has no address that we may call',
  noAnswer: 'it does not answer',
  left: 'it has left the mesh',
  ourMap: 'we have no map loaded',
  theirMap: 'it has no map loaded',
  otherMap: 'it has another version of the map',
  strayed: "its positions disagreed with the server's",
  late: 'its positions came later than its route explains',
  malformed: 'its token is malformed',
  'other-version': 'it runs a release that we cannot link with',
  room: 'it is in a private room',
  'not-our-room': 'it is not in our room',
} as const;

/** What all peers share of our side of the match. */
export interface OwnSide {
  readonly station: Station;
  /** Undefined without a map. */
  location: Location | undefined;
  /** Undefined before the map's first snapshot. */
  spectators: ReadonlySet<number> | undefined;
  spectating: boolean;
}

/** What is held against a slot, whichever key sits in it. */
export interface SlotRecord {
  readonly moments: MomentBudgets;
  verdict: Verdict | undefined;
}

/** One other sidecar. After any call that may change something, the owner calls `update`. */
export class Peer implements LinkUser {
  readonly routes: Routes;
  readonly interest = new Interest();
  readonly updates = new Updates();
  private judge = new Judge();
  private seen = new LastSeen();
  /** Present while both play on the same map over a working link. */
  private disclosure: Disclosure | undefined;
  private everUp = false;
  private overdue = false;
  private maps: { ours: Buffer; theirs: Buffer; equal: boolean } | undefined;

  constructor(
    private readonly own: OwnSide,
    identity: Identity,
    private readonly record: SlotRecord,
    now: number,
  ) {
    this.routes = new Routes(own.station, identity, this, now);
  }

  /** Why this player is shown through the server. */
  get reason(): string | undefined {
    const { routes, record } = this;
    if (record.verdict) return Reason[record.verdict];
    if (routes.saidGoodbye) return Reason.left;
    if (!routes.isUp) {
      if (this.everUp) return Reason.noAnswer;
      if (!this.overdue) return Reason.linking;
      return routes.hasAddresses ? Reason.noAnswer : Reason.noAddress;
    }
    if (!this.own.location) return Reason.ourMap;
    if (this.hasOurMap) return undefined;
    return routes.peerMapId.equals(NO_MAP) ? Reason.theirMap : Reason.otherMap;
  }

  /** It has had its time to link, has not left, and there is no link. */
  get isUnreachable(): boolean {
    const { reason } = this;
    return reason === Reason.noAnswer || reason === Reason.noAddress;
  }

  get deadline(): number {
    const overdueAt = this.everUp || this.overdue ? Infinity : this.routes.direct.downSince + TIMEOUT_MS;
    return Math.min(this.routes.deadline, overdueAt, this.disclosure?.agreement?.deadline ?? Infinity);
  }

  get playsWithUs(): boolean {
    return this.disclosure !== undefined;
  }

  get isBehindFrontier(): boolean {
    return this.disclosure?.agreement?.mayStaySilent ?? false;
  }

  /** Sends whatever is due. */
  update(now: number): void {
    this.reviewDisclosure(now);
    this.routes.tick(now);
    if (!this.routes.isUp) this.disclosure = undefined;
    if (this.disclosure?.agreement?.isNoteDue(now)) this.routes.send(undefined, now);
    this.everUp ||= this.routes.isUp;
    this.overdue ||= now >= this.routes.direct.downSince + TIMEOUT_MS;
  }

  mapChanged(now: number): void {
    this.judge = new Judge();
    this.seen = new LastSeen();
    this.disclosure = undefined;
    this.routes.ping(now);
  }

  moved(teleported: boolean, now: number): void {
    // Who saw the old place has no claim to the new one.
    if (teleported) this.seen.at = -Infinity;
    this.disclosure?.moved(teleported, now);
  }

  observe(sighting: Sighting | undefined, serverTime: number, now: number): void {
    this.seen.update(sighting, now);
    this.reviewDisclosure(now);
    this.disclosure?.agreement?.setPeerInSnapshot(sighting !== undefined, now);
    if (!sighting || !this.disclosure || this.record.verdict) return;
    this.judge.sight(sighting, serverTime, now);
    this.record.verdict ??= this.judge.verdict;
    if (this.judge.wantsRoundTrip) this.routes.measure(now);
  }

  mayHavePose(origin: Vec3, now: number): boolean {
    return this.disclosure?.allowsPose(origin, now) ?? false;
  }

  /** Returns the pose to be shown, if the packet has one. */
  receive(packet: Buffer, from: Endpoint, now: number): Pose | DropReason | undefined {
    const frames = this.routes.receive(packet, from, now);
    if (typeof frames === 'string') return frames;
    this.reviewDisclosure(now);
    if (frames.note) this.disclosure?.receive(frames.note, now);
    if (!frames.pose) return undefined;
    this.updates.peerCourse = frames.pose.course;
    if (!this.disclosure) return 'not-meshed';
    if (this.record.verdict) return 'distrusted';
    const refusal = this.judge.claim(frames.pose, now);
    this.record.verdict ??= this.judge.verdict;
    if (!refusal) this.interest.notePose(frames.pose, now);
    return refusal ?? frames.pose;
  }

  piggyback(now: number): Buffer | undefined {
    this.reviewDisclosure(now);
    return this.disclosure?.agreement && writeNote(this.disclosure.agreement.takeNote(now));
  }

  measured(roundTripMs: number, sentAt: number, now: number): void {
    this.judge.roundTrip(roundTripMs, sentAt, now);
    this.record.verdict ??= this.judge.verdict;
  }

  /** Asked several times for each packet, and either id is replaced about once a second at most. */
  private get hasOurMap(): boolean {
    const ours = this.own.station.mapId;
    const theirs = this.routes.peerMapId;
    if (this.maps?.ours !== ours || this.maps.theirs !== theirs)
      this.maps = { ours, theirs, equal: ours.equals(theirs) };
    return this.maps.equal;
  }

  private reviewDisclosure(now: number): void {
    const { routes } = this;
    const { location, spectators, spectating } = this.own;
    const bothPlay = !spectating && spectators?.has(routes.peer.slot) === false;
    if (location && bothPlay && routes.isUp && this.hasOurMap) {
      this.disclosure ??= new Disclosure(location, this.seen, this.record.moments, now);
    } else this.disclosure = undefined;
  }
}
