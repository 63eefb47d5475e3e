import type { Collision } from '../../bsp';
import type { Mesh, Pose } from '../../mesh';
import type { Vec3 } from '../../common';
import { atoi, type ClientMessage, type EntityState, type Snapshot } from '../../q3proto';
import type { Context } from '../context';
import { Camera, type WholeStateAt } from '../scene/camera';
import { type Figure, type Offer, Scene, type SceneInputs } from '../scene/scene';
import type { ServerFacts } from '../server-state';
import { isLivingPlayer, withEntities } from '../snapshots';
import type { Release } from '../timeline/backlog';
import { type Frame, type Progress, Timeline } from '../timeline/timeline';
import type { UserinfoReader } from '../upstream/userinfo';
import { type Coverage, Offload } from './offload';

/** Peers do not change their source each time that a plain player steps behind a pillar. */
const YIELD_MS = 5000;

/** How many of the other players have a token out, while we have one. */
export type TokensOut = 'none' | 'some' | 'all';

/** What the renderer reads of the other parts. All of it changes as the match goes on. */
export interface RendererSources {
  readonly server: ServerFacts;
  readonly userinfo: UserinfoReader;
  readonly mesh: Pick<Mesh, 'isMeshed'>;
  readonly maxGainMs: SceneInputs['maxGainMs'];
  readonly demos: { readonly hasRecorded: boolean };
  readonly own: {
    /** Our own unacknowledged path. */
    readonly path: readonly Vec3[];
    readonly collision: Collision | undefined;
    readonly knowsWholeStates: boolean;
    readonly wholeStateAt: WholeStateAt;
  };
}

/** Draws the peers, from one gamestate to the next. Its timeline decides when, and then its scene decides what. */
export class Renderer {
  private readonly timeline: Timeline;
  private readonly scene: Scene;
  private readonly camera: Camera;
  private readonly offload: Offload | undefined;
  private smoothClients = false;
  /** Every peer goes back to the server's picture, so that real snapshots can pass. */
  private yielding = false;
  /** The server's settings leave something to gain. */
  private mayInsert = false;
  private yieldUntil = -Infinity;

  constructor(
    private readonly sources: RendererSources,
    private readonly context: Context,
  ) {
    this.timeline = new Timeline(sources.userinfo.mayAutoNudge);
    this.scene = new Scene(context.counters);
    this.camera = new Camera(sources.own.wholeStateAt);
    this.offload = context.options.offload ? new Offload() : undefined;
  }

  get inserting(): boolean {
    return this.timeline.inserting;
  }

  get deadline(): number | undefined {
    return this.timeline.deadline;
  }

  /** The rate to ask the server for, in place of the game's own. */
  get snaps(): number | undefined {
    return this.offload?.snaps;
  }

  get snapshotIntervalMs(): number {
    return this.timeline.plainClock.intervalMs;
  }

  figureOf(slot: number): Figure | undefined {
    return this.scene.figureOf(slot);
  }

  offerOf(slot: number): Offer | undefined {
    const { offset } = this.timeline.plainClock;
    const offer = offset === undefined ? undefined : this.scene.offerOf(slot, offset);
    return offer && !this.mayInsert ? { ...offer, gainMs: 0 } : offer;
  }

  noteGamePacket(message: ClientMessage, inOrder: boolean, progress: Progress, now: number): void {
    this.timeline.noteGamePacket(message, inOrder, this.snaps !== undefined, progress, now);
  }

  notePose(slot: number, pose: Pose, now: number): void {
    this.scene.notePose(slot, pose, this.timeline.frameMs, now);
  }

  /** Call it for each active snapshot, before that enters the backlog. */
  noteSnapshot(snapshot: Snapshot, tokensOut: TokensOut, progress: Progress, now: number): void {
    const { scene, timeline, offload } = this;
    const { server, userinfo, mesh, demos, own } = this.sources;
    this.smoothClients = atoi(userinfo.get('cg_smoothClients')) !== 0;
    // `setu` puts that setting where we can see it.
    const showsPlayerstates = demos.hasRecorded || atoi(userinfo.get('cg_nopredict')) !== 0;
    timeline.keepsTimes = server.profile.mindsRepeats === true;
    // Under a time that is kept, a frame whose snapshot is late freezes. New playerstates keep that rare.
    timeline.movesCamera = (showsPlayerstates || timeline.keepsTimes) && own.knowsWholeStates;
    scene.noteSnapshot(snapshot);

    const thinned = this.snaps !== undefined;
    timeline.noteSnapshot(snapshot, thinned, now);
    // We commit to a frame before the game would. With snapshots this late, that costs whoever has no poses.
    const isUnmeshed = (entity: EntityState): boolean => isLivingPlayer(entity) && !mesh.isMeshed(entity.number);
    if (timeline.plainClock.ragged && snapshot.entities.some(isUnmeshed)) this.yieldUntil = now + YIELD_MS;
    this.yielding = now < this.yieldUntil;
    const allowed = tokensOut !== 'none' && !server.profile.physics.synchronous;
    this.mayInsert = allowed && progress.clockObstacle === undefined;
    const gains = allowed && this.offersGain(snapshot, now);
    timeline.review(snapshot, { allowed, gains, blending: scene.busy, thinned }, progress, now);
    if (!timeline.inserting) scene.clear();
    offload?.update(this.coverageOf(snapshot, tokensOut, now), timeline.plainClock.intervalMs, now);
  }

  /** Real snapshots pass as they are from here on. */
  stop(): void {
    this.timeline.stop();
    this.scene.clear();
  }

  /** While inserting: the game's next frame, if its snapshot must leave now. */
  dueFrame(progress: Progress, now: number): Frame | undefined {
    const { timeline, scene } = this;
    const frame = timeline.dueFrame(progress, scene.nextPoseAt, now);
    if (!timeline.inserting) scene.clear();
    return frame;
  }

  draw(release: Release, { renderTime }: Frame): Snapshot {
    const drawn = this.scene.draw(release, this.inputs(this.timeline.gameOffset!));
    return this.timeline.movesCamera ? this.camera.move(drawn, renderTime) : drawn;
  }

  repeatsOf(snapshot: Snapshot, unacknowledged: number): number {
    const { timeline } = this;
    // A playerstate that was moved on reads the true ping by itself.
    return timeline.movesCamera && this.camera.hasMovedOn ? 0 : timeline.repeatsOf(snapshot, unacknowledged);
  }

  /** `sequence` is that of the last message made for the frame. */
  noteServed(frame: Frame, sequence: number, now: number): void {
    this.timeline.noteServed(frame, sequence, now);
  }

  private offersGain(snapshot: Snapshot, now: number): boolean {
    const { offset } = this.timeline.plainClock;
    return offset !== undefined && this.scene.offersGain(snapshot, now + offset, this.inputs(offset));
  }

  private coverageOf(snapshot: Snapshot, tokensOut: TokensOut, now: number): Coverage {
    const players = snapshot.entities.filter(isLivingPlayer);
    // With nobody in sight, the next to come round the corner must be a peer.
    const allMeshed =
      players.length === 0 ? tokensOut === 'all' : players.every(({ number }) => this.sources.mesh.isMeshed(number));
    if (!this.inserting || !allMeshed) return 'needs-server';
    const allGain = players.every((player) => this.offersGain(withEntities(snapshot, [player]), now));
    return allGain ? 'all-from-mesh' : 'mesh-is-late';
  }

  private inputs(clockOffset: number): SceneInputs {
    const { snapshotIntervalMs, smoothClients } = this;
    const { mesh, own, maxGainMs } = this.sources;
    const usesMesh = (slot: number): boolean => !this.yielding && mesh.isMeshed(slot);
    return {
      clockOffset,
      maxGainMs,
      smoothClients,
      snapshotIntervalMs,
      usesMesh,
      path: own.path,
      collision: own.collision,
    };
  }
}
