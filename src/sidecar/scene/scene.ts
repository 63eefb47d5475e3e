import type { Collision } from '../../bsp';
import type { Pose } from '../../mesh';
import { subtract, type Vec3 } from '../../common';
import { type EntityState, PmType, type Snapshot } from '../../q3proto';
import { entityOf, isLivingPlayer, isPlayer, liftOrigin, teleportBitOf, withEntities } from '../snapshots';
import type { Release } from '../timeline/backlog';
import type { Counters } from '../counters';
import { Muzzles } from './muzzles';
import { type Moment, PeerPicture } from './peer-picture';
import { asPlainGameDraws, type Between, isInterpolated } from './server-picture';

/** A peer predicts from a snapshot that is at most about this many behind ours. */
const REMEMBERED_SNAPSHOTS = 32;

/** What the scene needs to know of the match at one moment. */
export interface SceneInputs {
  /** Render time minus our time. */
  readonly clockOffset: number;
  readonly collision: Collision | undefined;
  /** Our own unacknowledged path. */
  readonly path: readonly Vec3[];
  /** How far ahead of the plain game's picture that player may be drawn. */
  readonly maxGainMs: (slot: number) => number;
  readonly snapshotIntervalMs: number;
  readonly smoothClients: boolean;
  /** Whether that player may be drawn by its poses. */
  readonly usesMesh: (slot: number) => boolean;
}

/** A player as the game draws them. */
export interface Figure {
  readonly slot: number;
  readonly origin: Vec3;
  /** How far ahead of the plain game's picture. */
  readonly gainMs: number;
}

/** How far ahead of the plain game's picture a peer's poses were when the last one came. */
export interface Offer {
  readonly gainMs: number;
  readonly at: number;
}

/** Puts each entity of a snapshot where it is to be drawn: meshed peers by their poses, others as the plain game would. */
export class Scene {
  private readonly peers = new Map<number, PeerPicture>();
  private readonly muzzles = new Muzzles();
  private recent: Snapshot[] = [];
  private started = false;

  constructor(private readonly counters: Counters) {}

  /** Some peer is drawn elsewhere than the server has it. */
  get busy(): boolean {
    return [...this.peers.values()].some((peer) => peer.busy);
  }

  /** Our time when the next pose should come of a peer that is drawn from the mesh. */
  get nextPoseAt(): number {
    let first = Infinity;
    for (const peer of this.peers.values()) if (peer.fromMesh) first = Math.min(first, peer.history.nextPoseAt);
    return first;
  }

  figureOf(slot: number): Figure | undefined {
    const shown = this.peers.get(slot)?.shown;
    return shown && { slot, ...shown };
  }

  offerOf(slot: number, clockOffset: number): Offer | undefined {
    const history = this.peers.get(slot)?.history;
    if (history?.newestAt === undefined) return undefined;
    return { gainMs: history.freshTime(-clockOffset) + history.serverDelay, at: history.newestAt };
  }

  noteSnapshot(snapshot: Snapshot): void {
    this.recent = [...this.recent.slice(1 - REMEMBERED_SNAPSHOTS), snapshot];
  }

  notePose(slot: number, pose: Pose, ownFrameMs: number, now: number): void {
    const { serverTime } = pose.basis;
    const basis = this.recent.findLast((snapshot) => snapshot.serverTime <= serverTime);
    const lift = pose.mover === undefined || !basis ? undefined : liftOrigin(basis, pose.mover, serverTime);
    const { history } = this.peerAt(slot);
    history.ownFrameMs = ownFrameMs;
    history.add(pose, lift, now);
  }

  /** Whether the mesh has anybody in this snapshot sooner than the server. */
  offersGain(snapshot: Snapshot, stamp: number, inputs: SceneInputs): boolean {
    const moment = momentOf(snapshot, stamp, inputs);
    return snapshot.entities.some(
      (entity) =>
        isUsable(entity, inputs) &&
        this.peers.get(entity.number)?.offersGain(teleportBitOf(entity), inputs.maxGainMs(entity.number), moment),
    );
  }

  /** Real snapshots pass as they are from here on. */
  clear(): void {
    this.started = false;
    for (const peer of this.peers.values()) peer.clear();
  }

  draw({ snapshot, world, next, newest }: Release, inputs: SceneInputs): Snapshot {
    const stamp = snapshot.serverTime;
    const moment = momentOf(world, stamp, inputs);
    const { snapshotIntervalMs: maxExtrapolationMs, smoothClients } = inputs;
    const between: Between = { world, next, maxExtrapolationMs, smoothClients };

    const offsets = new Map<number, Vec3>();
    const entities = snapshot.entities.map((entity) => {
      if (!isInterpolated(entity)) return entity;
      const plain = asPlainGameDraws(entity, stamp, between);
      if (!isPlayer(entity)) return plain;
      const drawn = this.drawPlayer(plain, newest, moment, inputs);
      if (drawn !== plain) offsets.set(entity.number, subtract(drawn.pos.trBase, plain.pos.trBase));
      return drawn;
    });
    this.muzzles.attach(entities, offsets, newest, stamp);
    for (const peer of this.peers.values()) peer.clearUnlessDrawnAt(stamp);
    this.started = true;
    return withEntities(snapshot, entities);
  }

  private drawPlayer(plain: EntityState, newest: Snapshot, moment: Moment, inputs: SceneInputs): EntityState {
    const peer = this.peerAt(plain.number);
    if (!this.started) peer.startFrom(plain, moment.stamp);
    const usable = isUsable(plain, inputs);
    const drawn = peer.draw(plain, usable ? inputs.maxGainMs(plain.number) : undefined, moment);
    if (usable) this.counters[peer.fromMesh ? 'peerFramesFromMesh' : 'peerFramesFromServer']++;
    if (drawn === plain) return plain;
    const path = newest.ps.pm_type === PmType.NORMAL ? inputs.path : [];
    return peer.contact.resolve(drawn, (entityOf(newest, plain.number) ?? plain).pos.trBase, path, moment.stamp);
  }

  /** Every player has a picture, so that one who joins the mesh in full view blends in from it. */
  private peerAt(slot: number): PeerPicture {
    let peer = this.peers.get(slot);
    if (!peer) this.peers.set(slot, (peer = new PeerPicture()));
    return peer;
  }
}

const isUsable = (entity: EntityState, { usesMesh }: SceneInputs): boolean =>
  isLivingPlayer(entity) && usesMesh(entity.number);

function momentOf(world: Snapshot, stamp: number, inputs: SceneInputs): Moment {
  const { clockOffset, collision, snapshotIntervalMs } = inputs;
  const liftNow = (entity: number): Vec3 | undefined => liftOrigin(world, entity, stamp);
  return { stamp, drawnAt: stamp - clockOffset, snapshotIntervalMs, collision, liftNow };
}
