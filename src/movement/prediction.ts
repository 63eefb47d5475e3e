import type { Collision } from '../bsp';
import type { Vec3 } from '../common';
import type { Gamestate, PlayerState, Snapshot, Usercmd } from '../q3proto';
import type { Cgame } from '../qvm';
import { ModMovement } from './mod-movement';
import { runUsercmd } from './move';
import type { MovementName } from './movement';
import type { Physics, StockRules } from './physics';
import { Predictor } from './predictor';
import type { Check } from './self-check';
import { ServerNews } from './server-news';
import { mayChangeHealth, WholeStates, type WholeStep } from './whole-states';

/** `nearly-right`: the self-check fails, but our measured error is far under the plain game's. */
export type Quality = 'exact' | 'nearly-right' | 'wrong';

/**
 * Our player's prediction from one gamestate to the next. Hand in all that follows the gamestate as it passes, and the
 * map and the mod's code once they have loaded, in either order. Read the rest at any time.
 */
export class Prediction {
  private readonly news: ServerNews;
  private predictor: Predictor | undefined;
  private collision: Collision | undefined;
  private cgame: Cgame | undefined;
  private mod: ModMovement | undefined;
  /** By the server's playerstate. After a burst, the game is given several in turn. */
  private readonly wholeStates = new WeakMap<PlayerState, WholeStates>();

  constructor(
    gamestate: Gamestate,
    private physics: Physics,
  ) {
    this.news = new ServerNews(gamestate);
  }

  /** Undefined without a map, for the dead, spectators and followers, and in a teleporter. */
  get state(): PlayerState | undefined {
    return this.predictor?.state;
  }

  /** One usercmd before `state`. */
  get previousState(): PlayerState | undefined {
    return this.predictor?.previousState;
  }

  /** The playerstate's origin, then the origin after each unacknowledged usercmd. */
  get path(): readonly Vec3[] {
    return this.predictor?.path ?? [];
  }

  get quality(): Quality {
    if (this.predictor?.agrees ?? true) return 'exact';
    return this.predictor?.accuracy.nearlyRight ? 'nearly-right' : 'wrong';
  }

  get movement(): MovementName {
    return this.predictor?.movement ?? 'built-in';
  }

  /** The verdict on the newest snapshot, if it acknowledged usercmds that were predicted. */
  get lastCheck(): Check | undefined {
    return this.predictor?.lastCheck;
  }

  /** Why the mod's code was dropped, if it was. */
  get modFailure(): string | undefined {
    return this.mod?.failure;
  }

  /** Whether weapon and events can be predicted too. A game without `rules` is known only by its own code. */
  knowsWholeStates(rules: StockRules | undefined): boolean {
    if (!this.predictor?.agrees) return false;
    return this.movement === 'built-in' && rules ? true : this.mod !== undefined && this.mod.failure === undefined;
  }

  setMap(collision: Collision): void {
    this.collision = collision;
    this.predictor = new Predictor(collision, this.physics);
    this.offerMod();
  }

  /** It must have been loaded for this gamestate. */
  setMod(cgame: Cgame): void {
    this.cgame = cgame;
    this.offerMod();
  }

  /** Takes every server command once, before the snapshot that comes with it. */
  addServerCommand(command: string): void {
    this.news.add(command);
  }

  setPhysics(physics: Physics): void {
    this.physics = physics;
    if (this.predictor) this.predictor.physics = physics;
  }

  /** Takes exactly the usercmds that go to the server. */
  addUsercmds(usercmds: readonly Usercmd[]): void {
    this.predictor?.addUsercmds(usercmds);
  }

  /** Takes the real, active snapshots in order. */
  setSnapshot(snapshot: Snapshot): void {
    const { predictor } = this;
    if (!predictor) return;
    predictor.setSnapshot(snapshot);
    this.wholeStates.set(snapshot.ps, new WholeStates(predictor.solids!, predictor.pending));
  }

  /** The whole playerstate that is nearest to that time, of the one in `shown` and those that follow it. */
  wholeStateAt({ ps, entities }: Snapshot, commandTime: number, rules: StockRules | undefined): PlayerState {
    return this.wholeStates.get(ps)?.nearestTo(commandTime, this.wholeStepBy(rules), entities) ?? ps;
  }

  private wholeStepBy(rules: StockRules | undefined): WholeStep {
    const { mod, physics } = this;
    if (rules && this.movement === 'built-in')
      return (ps, usercmd, world) => runUsercmd(ps, usercmd, world, physics, rules);
    return (ps, usercmd, world) => {
      const outcome = mod?.prepare(this.predictor!.solids!) ? mod.run(ps, usercmd, world, physics) : undefined;
      return outcome && !mayChangeHealth(ps, outcome.ps) ? outcome : undefined;
    };
  }

  private offerMod(): void {
    const { predictor, collision, cgame } = this;
    if (!predictor || !collision || !cgame) return;
    this.mod = new ModMovement(cgame, this.news, collision);
    this.cgame = undefined;
    predictor.offer(this.mod);
  }
}
