import type { Collision, GameMap } from '../../bsp';
import type { Mesh } from '../../mesh';
import { Predictor } from '../../movement';
import { type GameProfile, testedLeadMs } from '../../profile';
import { atoi, type ClientMessage, type EntityState, type Snapshot, type Usercmd, type Vec3 } from '../../q3proto';
import type { Downstream } from './downstream';
import { type Carriage, Offload } from './offload';
import { Scene, type Stage } from '../scene/scene';
import { maxGainMs } from '../scene/view';
import { poseOf } from '../overlay/sightings';
import { eyeOf, isLivingPlayer, withEntities } from '../snapshots';
import { Timeline } from '../timeline/timeline';
import { type Context, DEFAULT_MAX_PACKETS } from '../types';
import type { Userinfo } from '../upstream/userinfo';
import { clamp } from '../../common/vector';

/** What lasts from one gamestate to the next: our prediction, which goes to peers, and the picture, which comes from them. */
export class Level implements Stage {
  readonly scene: Scene;
  readonly timeline: Timeline;
  collision: Collision | undefined;
  maxGainMs = 0;
  smoothClients = false;
  private readonly offload: Offload | undefined;
  private predictor: Predictor | undefined;
  private basis: Snapshot | undefined;
  /** A snapshot's time minus that of the last usercmd of ours in it. */
  private commandDelay: number | undefined;
  private agreed = true;

  constructor(
    public profile: GameProfile,
    private readonly mesh: Mesh,
    private readonly userinfo: Userinfo,
    downstream: Downstream,
    private readonly context: Context,
  ) {
    downstream.backlog.earlyMissiles = profile.earlyMissiles;
    this.offload = context.options.offload ? new Offload(userinfo) : undefined;
    this.scene = new Scene(this, context.counters);
    this.timeline = new Timeline(downstream, this.scene, context.counters, userinfo.mayAutoNudge);
  }

  get path(): readonly Vec3[] {
    return this.predictor?.path ?? [];
  }

  get snapshotIntervalMs(): number {
    return this.timeline.plain.intervalMs;
  }

  isMeshed(slot: number): boolean {
    return this.mesh.isMeshed(slot);
  }

  maxGainFor(shotDelayMs: number): number {
    const { view = 'balanced' } = this.context.options;
    return maxGainMs(
      view,
      testedLeadMs(this.profile, (key) => this.userinfo.get(key), shotDelayMs),
    );
  }

  setMap(map: GameMap): void {
    this.collision = map.collision;
    this.predictor = new Predictor(map.collision, this.profile.physics);
  }

  fromClient(message: ClientMessage, inOrder: boolean, now: number): void {
    this.publish(message.usercmds, now);
    this.timeline.noteClientPacket(message, inOrder, now);
  }

  /** `company`: how many of the other players have a token out, while we have one. */
  fromServer(snapshot: Snapshot, company: 'none' | 'some' | 'all', now: number): void {
    this.basis = snapshot;
    this.checkPrediction(snapshot);
    this.updateView(snapshot);
    this.scene.noteSnapshot(snapshot);
    this.timeline.noteSnapshot(snapshot, company !== 'none' && !this.profile.physics.synchronous, now);
    if (!this.offload) return;
    this.offload.update(this.carriageOf(snapshot, company === 'all', now), this.snapshotIntervalMs, now);
    this.timeline.plain.thinned = this.offload.thinning;
  }

  private carriageOf(snapshot: Snapshot, allHaveTokens: boolean, now: number): Carriage {
    const { inserting, plain } = this.timeline;
    const players = snapshot.entities.filter(isLivingPlayer);
    // With nobody in sight, the next to come round the corner must be a peer.
    const allMeshed = players.length === 0 ? allHaveTokens : players.every(({ number }) => this.isMeshed(number));
    if (!inserting || !allMeshed) return 'needs-server';
    const gains = (player: EntityState): boolean =>
      this.scene.offersGain(withEntities(snapshot, [player]), now + plain.offset!, plain.offset!);
    return players.every(gains) ? 'all-from-mesh' : 'mesh-is-late';
  }

  private publish(usercmds: readonly Usercmd[], now: number): void {
    const { predictor, basis } = this;
    predictor?.addUsercmds(usercmds);
    if (!predictor || !basis || usercmds.length === 0) return;
    const state = predictor.agrees ? predictor.state : undefined;
    this.mesh.publish(state && poseOf(state, basis), eyeOf(state ?? basis.ps), now);
  }

  private checkPrediction(snapshot: Snapshot): void {
    const { predictor } = this;
    if (!predictor) return;
    predictor.physics = this.profile.physics;
    predictor.setSnapshot(snapshot);
    if (predictor.agrees === this.agreed) return;
    this.agreed = predictor.agrees;
    this.context.out.report({
      level: this.agreed ? 'info' : 'warn',
      code: 'physics',
      message: this.agreed
        ? 'Our prediction agrees with the server again, and peers get our position.'
        : 'Our prediction disagrees with the server: it has other physics, or another version of the map. ' +
          'Peers see us through the server.',
    });
  }

  private updateView({ serverTime, ps }: Snapshot): void {
    const { maxPackets = DEFAULT_MAX_PACKETS } = this.context.options;
    const delay = clamp(serverTime - ps.commandTime, 0, 1000);
    const previous = this.commandDelay ?? delay;
    this.commandDelay = previous + 0.1 * clamp(delay - previous, -40, 40);
    // The usercmd in a snapshot has waited half a packet on average. A shot waits for none.
    const shotDelayMs = this.commandDelay - 500 / maxPackets;
    this.maxGainMs = this.maxGainFor(shotDelayMs);
    this.smoothClients = atoi(this.userinfo.get('cg_smoothClients')) !== 0;
  }
}
