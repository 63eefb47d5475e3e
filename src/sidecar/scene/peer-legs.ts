import type { Posture } from '../../mesh';
import { clamp } from '../../common';
import { type Draft, type EntityState, Legs } from '../../q3proto';

const { RESTART_BIT, ...ANIMATIONS } = Legs;
/** Any other number may end the game, or is a mod's own. */
const OF_MOVEMENT: readonly number[] = Object.values(ANIMATIONS);
const DUCKED: readonly number[] = [Legs.WALK_DUCKED, Legs.IDLE_DUCKED, Legs.BACK_DUCKED];
/** Only these start again while they run. */
const JUMPS: readonly number[] = [Legs.JUMP, Legs.JUMP_BACK];
/** A player's box in `solid`: 15 to each side, 24 down, and 32 or 16 up. */
const BOX = { standing: 0x40180f, ducked: 0x30180f };
/** A peer who claims to duck and does not could hide behind cover while it shoots. An honest one is off only at each change. */
const DOUBT = { limitMs: 400, fade: 0.5 };

const numberOf = (legsAnim: number): number => legsAnim & ~RESTART_BIT;
const looksDucked = (legsAnim: number): boolean => DUCKED.includes(numberOf(legsAnim));

/** One peer's legs and crouch, in step with its position. The server's later copy then starts nothing again. */
export class PeerLegs {
  private shown: number | undefined;
  private claimed: number | undefined;
  private doubtMs = 0;
  private trusted = true;

  /** `then` is the peer's claim for the moment that the server's entity shows. */
  check(then: Posture | undefined, plain: EntityState, elapsedMs: number): void {
    if (!then) return;
    const boxDiffers = then.ducked ? plain.solid === BOX.standing : plain.solid === BOX.ducked;
    const differs = boxDiffers || looksDucked(then.legsAnim) !== looksDucked(plain.legsAnim);
    this.doubtMs = clamp(this.doubtMs + elapsedMs * (differs ? 1 : -DOUBT.fade), 0, 2 * DOUBT.limitMs);
    this.trusted = this.trusted ? this.doubtMs < DOUBT.limitMs : this.doubtMs === 0;
  }

  /** `entity` has the server's. */
  dress(entity: Draft<EntityState>, posture: Posture | undefined): void {
    const usable =
      posture && this.trusted && [posture, entity].every(({ legsAnim }) => OF_MOVEMENT.includes(numberOf(legsAnim)));
    const { legsAnim } = usable ? posture : entity;
    const number = numberOf(legsAnim);
    // A new prediction may flip the bit for an animation that never was.
    const jumpsAgain = usable && JUMPS.includes(number) && legsAnim !== (this.claimed ?? legsAnim);
    if (this.shown === undefined || number !== numberOf(this.shown)) this.shown = legsAnim;
    else if (jumpsAgain) this.shown ^= RESTART_BIT;
    this.claimed = usable ? legsAnim : undefined;
    entity.legsAnim = this.shown;
    if (usable && (entity.solid === BOX.standing || entity.solid === BOX.ducked))
      entity.solid = posture.ducked ? BOX.ducked : BOX.standing;
  }

  /** The game has the server's. */
  forget(): void {
    this.shown = this.claimed = undefined;
  }
}
