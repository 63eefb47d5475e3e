import type { Collision } from '../bsp';
import { PmFlag, PmType, Stat } from '../q3proto';
import type { PlayerState, Snapshot, Usercmd, Vec3 } from '../q3proto';
import { runUsercmd } from './move';
import type { Scene } from './outside-force';
import type { Physics } from './physics';
import type { Check } from './self-check';
import { SelfCheck } from './self-check';
import { World } from './world';

/** A second's worth at 500 frames a second. The game itself stops predicting at 64. */
const MAX_PENDING = 512;

/** A client's clock trails its snapshots. A usercmd this far ahead of one belongs to an earlier map. */
const STRAY_MS = 2000;

/**
 * Where a player is on their own screen: the newest playerstate with the unacknowledged usercmds run on it.
 * Hand in usercmds and snapshots as they pass, in any interleaving, and read `state` and `agrees` at any time.
 */
export class Predictor {
  /** The verdict on the newest snapshot, if it acknowledged usercmds that were predicted. */
  lastCheck: Check | undefined;

  private readonly selfCheck = new SelfCheck();
  private scene: Scene | undefined;
  private pending: Usercmd[] = [];
  private newestTime = -Infinity;
  /** The snapshot's playerstate, then the one after each pending usercmd. It ends early at a teleporter. */
  private states: PlayerState[] = [];
  private blind = true;

  /** A change of `physics` holds for the usercmds that follow, and for all from the next snapshot on. */
  constructor(
    private readonly collision: Collision,
    public physics: Physics,
  ) {}

  /** Undefined for the dead, spectators and followers, and from touching a teleporter until the server has acted on it. */
  get state(): PlayerState | undefined {
    return this.blind ? undefined : this.states.at(-1);
  }

  /** The playerstate's origin, then the origin after each unacknowledged usercmd. */
  get path(): readonly Vec3[] {
    return this.states.map((ps) => ps.origin);
  }

  /** False while the server's physics or map prove to differ from ours. */
  get agrees(): boolean {
    return this.selfCheck.agrees;
  }

  /** Takes exactly the usercmds that go to the server. Like the server, it skips any that is not the newest so far. */
  addUsercmds(usercmds: readonly Usercmd[]): void {
    for (const usercmd of usercmds) {
      if (usercmd.serverTime <= this.newestTime) continue;
      this.newestTime = usercmd.serverTime;
      this.pending.push(usercmd);
      if (this.pending.length > MAX_PENDING) {
        this.pending.shift();
        this.states = [];
        this.blind = true;
      }
      this.extend(usercmd);
    }
  }

  /** Takes the real, active snapshots in order. */
  setSnapshot(snapshot: Snapshot): void {
    const { ps, entities, serverTime } = snapshot;
    const scene = { snapshot, world: new World({ collision: this.collision, entities, time: serverTime }) };
    this.lastCheck = this.check(scene);
    this.scene = scene;

    if (this.newestTime > serverTime + STRAY_MS) {
      this.pending = [];
      this.newestTime = -Infinity;
    }
    this.pending = this.pending.filter((usercmd) => usercmd.serverTime > ps.commandTime);
    this.states = [ps];
    this.blind = !this.canPredict(ps);
    for (const usercmd of this.pending) this.extend(usercmd);
  }

  private extend(usercmd: Usercmd): void {
    const { state, scene } = this;
    if (!state || !scene) return;
    const { ps, teleported } = runUsercmd(state, usercmd, scene.world, this.physics);
    this.states.push(ps);
    this.blind = teleported;
  }

  private check(scene: Scene): Check | undefined {
    const { ps } = scene.snapshot;
    const usercmds = this.pending.filter((usercmd) => usercmd.serverTime <= ps.commandTime);
    const predicted = usercmds.length > 0 && usercmds.length < this.states.length;
    if (!this.scene || !predicted || !this.canPredict(ps)) return undefined;
    if (ps.commandTime <= this.scene.snapshot.ps.commandTime) return undefined;
    return this.selfCheck.judge(this.scene, scene, { usercmds, states: this.states }, this.physics);
  }

  private canPredict(ps: PlayerState): boolean {
    const playing = ps.pm_type === PmType.NORMAL || ps.pm_type === PmType.NOCLIP;
    return playing && ps.stats[Stat.HEALTH] > 0 && !(ps.pm_flags & PmFlag.FOLLOW) && !this.physics.synchronous;
  }
}
