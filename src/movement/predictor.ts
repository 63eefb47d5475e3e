import type { Collision } from '../bsp';
import { type PlayerState, PmFlag, PmType, type Snapshot, Stat, type Usercmd } from '../q3proto';
import type { Vec3 } from '../common';
import { Accuracy } from './accuracy';
import { BUILT_IN, type Movement, type MovementName } from './movement';
import type { SolidSnapshot } from './outside-force';
import type { Physics } from './physics';
import { type Check, type Replay, SelfCheck } from './self-check';
import { World } from './world';

/** A second's worth at 500 frames a second. The game itself stops predicting at 64. */
const MAX_PENDING = 512;

/** A client's clock trails its snapshots. A usercmd this far ahead of one belongs to an earlier map. */
const STRAY_MS = 2000;

/** In milliseconds of doubt: more than one odd snapshot, and soon enough that the self-check does not go off first. */
const LEAD_TO_TAKE_OVER = 100;

interface Candidate {
  readonly movement: Movement;
  readonly selfCheck: SelfCheck;
}

/**
 * Where a player is on their own screen: the newest playerstate with the unacknowledged usercmds run on it.
 * Hand in usercmds and snapshots as they pass, in any interleaving, and read `state` and `agrees` at any time.
 */
export class Predictor {
  /** The verdict on the newest snapshot, if it acknowledged usercmds that were predicted. */
  lastCheck: Check | undefined;
  readonly accuracy = new Accuracy();
  /** The newest snapshot. */
  solids: SolidSnapshot | undefined;
  /** The usercmds that it does not show run. */
  pending: Usercmd[] = [];

  private inUse: Candidate = { movement: BUILT_IN, selfCheck: new SelfCheck() };
  private standby: Candidate | undefined;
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

  /** The one before `state`, from the same snapshot. */
  get previousState(): PlayerState | undefined {
    return this.states.at(-2);
  }

  /** The playerstate's origin, then the origin after each unacknowledged usercmd. */
  get path(): readonly Vec3[] {
    return this.states.map((ps) => ps.origin);
  }

  /** False while the server's physics or map prove to differ from ours. */
  get agrees(): boolean {
    return this.inUse.selfCheck.agrees;
  }

  get movement(): MovementName {
    return this.inUse.movement.name;
  }

  /** A second movement. It is tried only while the first is in doubt, and takes over if it does better. */
  offer(movement: Movement): void {
    this.standby = { movement, selfCheck: new SelfCheck() };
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
      const predicted = this.extend(usercmd);
      if (predicted) this.accuracy.expect(predicted, this.solids!.snapshot);
    }
  }

  /** Takes the real, active snapshots in order. */
  setSnapshot(snapshot: Snapshot): void {
    const { ps, entities, serverTime } = snapshot;
    const solids = { snapshot, world: new World({ collision: this.collision, entities, time: serverTime }) };
    this.lastCheck = this.check(solids);
    this.measureAccuracy(snapshot);
    this.solids = solids;

    if (this.newestTime > serverTime + STRAY_MS) {
      this.pending = [];
      this.newestTime = -Infinity;
      this.accuracy.excuse();
    }
    this.pending = this.pending.filter((usercmd) => usercmd.serverTime > ps.commandTime);
    this.states = [ps];
    this.blind = !this.canPredict(ps);
    if (!this.blind) this.prepare(solids);
    for (const usercmd of this.pending) this.extend(usercmd);
  }

  /** Returns the new state, if there is one. */
  private extend(usercmd: Usercmd): PlayerState | undefined {
    const { state, solids } = this;
    if (!state || !solids) return undefined;
    const { commandTime, origin } = solids.snapshot.ps;
    const world = solids.world.later(usercmd.serverTime - commandTime, origin);
    const outcome = this.inUse.movement.run(state, usercmd, world, this.physics);
    if (outcome) this.states.push(outcome.ps);
    this.blind = outcome?.teleported ?? true;
    return this.state;
  }

  private check(after: SolidSnapshot): Check | undefined {
    const { solids: before, states, inUse } = this;
    const { ps } = after.snapshot;
    const usercmds = this.pending.filter((usercmd) => usercmd.serverTime <= ps.commandTime);
    const predicted = usercmds.length > 0 && usercmds.length < states.length;
    if (!before || !predicted || !this.canPredict(ps)) return undefined;
    if (ps.commandTime <= before.snapshot.ps.commandTime) return undefined;

    const check = this.judge(inUse, before, after, usercmds, states);
    if (inUse.selfCheck.doubt > 0) this.tryStandby(before, after, usercmds);
    return check;
  }

  private tryStandby(before: SolidSnapshot, after: SolidSnapshot, usercmds: readonly Usercmd[]): void {
    const { inUse, standby } = this;
    if (!standby?.movement.prepare(before)) return;
    const states = this.replay(standby.movement, before, before.snapshot.ps, usercmds);
    if (!states) return;
    this.judge(standby, before, after, usercmds, states);
    const lead = inUse.selfCheck.doubt - standby.selfCheck.doubt;
    if (standby.selfCheck.confirmed && lead >= LEAD_TO_TAKE_OVER) [this.inUse, this.standby] = [standby, inUse];
  }

  private judge(
    { movement, selfCheck }: Candidate,
    before: SolidSnapshot,
    after: SolidSnapshot,
    usercmds: readonly Usercmd[],
    states: readonly PlayerState[],
  ): Check {
    const again: Replay['again'] = (start, others) => this.replay(movement, before, start, others)?.at(-1);
    return selfCheck.judge(before, after, { usercmds, states, again });
  }

  /** `start`, then the state after each usercmd. */
  private replay(
    movement: Movement,
    { world }: SolidSnapshot,
    start: PlayerState,
    usercmds: readonly Usercmd[],
  ): PlayerState[] | undefined {
    const states = [start];
    for (const usercmd of usercmds) {
      const outcome = movement.run(states.at(-1)!, usercmd, world, this.physics);
      if (!outcome) return undefined;
      states.push(outcome.ps);
    }
    return states;
  }

  /** One that has broken down makes way for good. */
  private prepare(solids: SolidSnapshot): void {
    if (this.inUse.movement.prepare(solids) || !this.standby) return;
    [this.inUse, this.standby] = [this.standby, undefined];
  }

  private measureAccuracy({ ps }: Snapshot): void {
    const ranUsercmds = ps.commandTime !== this.solids?.snapshot.ps.commandTime;
    if (this.lastCheck?.outsideForce ?? ranUsercmds) this.accuracy.excuse();
    this.accuracy.compare(ps);
  }

  private canPredict(ps: PlayerState): boolean {
    const playing = ps.pm_type === PmType.NORMAL || ps.pm_type === PmType.NOCLIP;
    return playing && ps.stats[Stat.HEALTH] > 0 && !(ps.pm_flags & PmFlag.FOLLOW) && !this.physics.synchronous;
  }
}
