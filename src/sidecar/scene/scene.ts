import type { Collision } from '../../bsp';
import type { Pose } from '../../mesh';
import { type EntityState, PmType, type Snapshot, type Vec3 } from '../../q3proto';
import { entityOf, isLivingPlayer, isPlayer, liftOrigin, teleportBitOf, withEntities } from '../snapshots';
import type { Backlog } from '../timeline/backlog';
import type { Counters } from '../types';
import { subtract } from '../../common/vector';
import { Muzzles } from './muzzles';
import { type Moment, PeerPicture } from './peer-picture';
import { asPlainGameDraws, type Between, isInterpolated } from './server-picture';

/** A peer predicts from a snapshot that is at most about this many behind ours. */
const REMEMBERED_SNAPSHOTS = 32;

/** What the scene needs to know of the match. All of it changes as the match goes on. */
export interface Stage {
  readonly collision: Collision | undefined;
  /** Our own unacknowledged path. */
  readonly path: readonly Vec3[];
  readonly maxGainMs: number;
  readonly snapshotIntervalMs: number;
  readonly smoothClients: boolean;
  isMeshed(slot: number): boolean;
}

/** Puts each entity of a snapshot where it is to be drawn: meshed peers by their poses, others as the plain game would. */
export class Scene {
  private readonly peers = new Map<number, PeerPicture>();
  private readonly muzzles = new Muzzles();
  private recent: Snapshot[] = [];
  private started = false;
  /** Every peer goes back to the server's picture, so that real snapshots can pass. */
  yielding = false;

  constructor(
    private readonly stage: Stage,
    private readonly counters: Counters,
  ) {}

  /** Some peer is drawn elsewhere than the server has it. */
  get busy(): boolean {
    return [...this.peers.values()].some((peer) => peer.busy);
  }

  /** Whether a peer that is drawn from the mesh should send a newer pose before that time of ours. */
  expectsPoseBefore(time: number): boolean {
    for (const peer of this.peers.values()) if (peer.fromMesh && peer.track.nextPoseAt < time) return true;
    return false;
  }

  noteSnapshot(snapshot: Snapshot): void {
    this.recent = [...this.recent.slice(1 - REMEMBERED_SNAPSHOTS), snapshot];
  }

  notePose(slot: number, pose: Pose, now: number): void {
    const { serverTime } = pose.basis;
    const basis = this.recent.findLast((snapshot) => snapshot.serverTime <= serverTime);
    const lift = pose.mover === undefined || !basis ? undefined : liftOrigin(basis, pose.mover, serverTime);
    this.peerAt(slot).track.add(pose, lift, now);
  }

  /** Whether the mesh has anybody in this snapshot sooner than the server. `clockOffset` is render time minus ours. */
  offersGain(snapshot: Snapshot, stamp: number, clockOffset: number): boolean {
    const moment = this.moment(snapshot, stamp, clockOffset);
    return snapshot.entities.some(
      (entity) => this.isUsable(entity) && this.peers.get(entity.number)?.offersGain(teleportBitOf(entity), moment),
    );
  }

  hasUnmeshedPlayer({ entities }: Snapshot): boolean {
    return entities.some((entity) => isLivingPlayer(entity) && !this.stage.isMeshed(entity.number));
  }

  /** Real snapshots pass as they are from here on. */
  clear(): void {
    this.started = false;
    for (const peer of this.peers.values()) peer.clear();
  }

  draw(snapshot: Snapshot, backlog: Backlog, clockOffset: number): Snapshot {
    const { stage } = this;
    const world = backlog.world!;
    const stamp = snapshot.serverTime;
    const moment = this.moment(world, stamp, clockOffset);
    const between: Between = {
      world,
      next: backlog.next,
      maxExtrapolationMs: stage.snapshotIntervalMs,
      smoothClients: stage.smoothClients,
    };

    const offsets = new Map<number, Vec3>();
    const entities = snapshot.entities.map((entity) => {
      if (!isInterpolated(entity)) return entity;
      const plain = asPlainGameDraws(entity, stamp, between);
      if (!isPlayer(entity)) return plain;
      const drawn = this.drawPlayer(plain, backlog.newest!, moment);
      if (drawn !== plain) offsets.set(entity.number, subtract(drawn.pos.trBase, plain.pos.trBase));
      return drawn;
    });
    this.muzzles.attach(entities, offsets, backlog.newest!, stamp);
    for (const peer of this.peers.values()) peer.clearUnlessDrawnAt(stamp);
    this.started = true;
    return withEntities(snapshot, entities);
  }

  private drawPlayer(plain: EntityState, newest: Snapshot, moment: Moment): EntityState {
    const peer = this.peerAt(plain.number);
    if (!this.started) peer.startFrom(plain, moment.stamp);
    const usable = this.isUsable(plain);
    const drawn = peer.draw(plain, usable, moment);
    if (usable) this.counters[peer.fromMesh ? 'peerFramesFromMesh' : 'peerFramesFromServer']++;
    if (drawn === plain) return plain;
    const path = newest.ps.pm_type === PmType.NORMAL ? this.stage.path : [];
    return peer.contact.resolve(drawn, (entityOf(newest, plain.number) ?? plain).pos.trBase, path, moment.stamp);
  }

  /** Every player has a picture, so that one who joins the mesh in full view blends in from it. */
  private peerAt(slot: number): PeerPicture {
    let peer = this.peers.get(slot);
    if (!peer) this.peers.set(slot, (peer = new PeerPicture()));
    return peer;
  }

  private isUsable(entity: EntityState): boolean {
    return !this.yielding && isLivingPlayer(entity) && this.stage.isMeshed(entity.number);
  }

  private moment(world: Snapshot, stamp: number, clockOffset: number): Moment {
    const { collision, maxGainMs, snapshotIntervalMs } = this.stage;
    const liftNow = (entity: number): Vec3 | undefined => liftOrigin(world, entity, stamp);
    return { stamp, drawnAt: stamp - clockOffset, maxGainMs, snapshotIntervalMs, collision, liftNow };
  }
}
