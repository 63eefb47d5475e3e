import { Button, type Draft, EntityType, type PlayerState, PmFlag, PmType, type Usercmd } from '../q3proto';
import type { Vec3 } from '../common';
import { Body, Stances } from './body';
import { JUMP_INPUT, Powerup } from './constants';
import { findGround, findWater, takeStance } from './footing';
import { fly, noclip, travel } from './gaits';
import { moveLegs, prepareLegs } from './legs';
import type { Physics, StockRules } from './physics';
import { soundStride, soundSurfacing } from './sounds';
import { f32, length, scale, snap, unit, viewAxes } from './vector';
import { handleWeapon } from './weapon';
import { type Box, type Surroundings, World } from './world';

const MAX_SLICE_MS = 66;
const MAX_USERCMD_MS = 1000;
const MAX_PITCH = 16000;
const CORPSE_BRAKING = 20;
const MAX_WALKING_INPUT = 64;

export interface Outcome {
  readonly ps: PlayerState;
  /** The player touched a teleporter. Only the server knows where it leads. */
  readonly teleported: boolean;
  /** The playerstate was to be whole, and may not be. */
  readonly unsure?: boolean;
}

/** The playerstate after one usercmd. Weapon, torso and events do not bear on motion, and change only with `rules`. */
export function move(
  ps: PlayerState,
  usercmd: Usercmd,
  around: Surroundings,
  physics: Physics,
  rules?: StockRules,
): PlayerState {
  return runUsercmd(ps, usercmd, new World(around), physics, rules).ps;
}

export function runUsercmd(
  before: PlayerState,
  usercmd: Usercmd,
  world: World,
  physics: Physics,
  rules?: StockRules,
): Outcome {
  if (usercmd.serverTime <= before.commandTime) return { ps: before, teleported: false };

  const body = new Body(before, usercmd, world, physics, rules);
  const { ps } = body;
  if (ps.pm_type === PmType.NORMAL && !body.alive) ps.pm_type = PmType.DEAD;

  const { fixedMs } = physics;
  const endTime = endTimeOf(usercmd, physics);
  const sliceMs = fixedMs && ps.pm_type !== PmType.SPECTATOR ? fixedMs : MAX_SLICE_MS;
  ps.commandTime = Math.max(ps.commandTime, endTime - MAX_USERCMD_MS);
  while (ps.commandTime < endTime) {
    runSlice(body, Math.min(endTime - ps.commandTime, sliceMs));
    if (body.has(PmFlag.JUMP_HELD)) body.input.upmove = 2 * JUMP_INPUT;
  }
  const teleported = ps.pm_type === PmType.NORMAL && touchTriggers(ps, body.box, world);
  return { ps, teleported, unsure: body.unsure };
}

/** Under `pmove_fixed` a usercmd lasts to the end of its slice. */
export function endTimeOf({ serverTime }: Usercmd, { fixedMs }: Physics): number {
  return fixedMs ? Math.ceil(serverTime / fixedMs) * fixedMs : serverTime;
}

function runSlice(body: Body, ms: number): void {
  const { ps } = body;
  ps.commandTime += ms;
  body.seconds = f32(ms / 1000);
  readInput(body);

  if (ps.pm_type >= PmType.FREEZE) return;
  if (ps.pm_type === PmType.SPECTATOR) {
    takeStance(body);
    fly(body);
    return runTimer(body, ms);
  }
  if (ps.pm_type === PmType.NOCLIP) {
    ps.viewheight = Stances.standing.viewheight;
    noclip(body);
    return runTimer(body, ms);
  }

  body.sliceStart = { height: ps.origin[2], fallSpeed: ps.velocity[2] };
  findWater(body);
  takeStance(body);
  findGround(body);
  if (ps.pm_type === PmType.DEAD && body.walking) {
    ps.velocity = scale(unit(ps.velocity), Math.max(f32(length(ps.velocity) - CORPSE_BRAKING), 0));
  }
  runTimer(body, ms);
  prepareLegs(body, ms);
  travel(body);
  findGround(body);
  if (body.rules && body.alive) keepWhole(body, ms);
  moveLegs(body);
  if (body.physics.snapVelocity) ps.velocity = snap(ps.velocity);
}

function keepWhole(body: Body, ms: number): void {
  const { waterLevel } = body;
  findWater(body);
  handleWeapon(body, ms);
  soundStride(body, ms);
  soundSurfacing(body, waterLevel);
}

function readInput(body: Body): void {
  const { ps, input } = body;
  if (Math.max(Math.abs(input.forwardmove), Math.abs(input.rightmove)) > MAX_WALKING_INPUT)
    input.buttons &= ~Button.WALKING;
  if (body.alive && !(input.buttons & (Button.ATTACK | Button.USE_HOLDABLE))) body.setFlag(PmFlag.RESPAWNED, false);
  if (input.buttons & Button.TALK) {
    input.buttons = Button.TALK;
    input.forwardmove = input.rightmove = input.upmove = 0;
  }
  if (input.upmove < JUMP_INPUT) body.setFlag(PmFlag.JUMP_HELD, false);
  if (ps.pm_type >= PmType.DEAD) input.forwardmove = input.rightmove = input.upmove = 0;

  if (ps.pm_type < PmType.INTERMISSION && (body.alive || ps.pm_type === PmType.SPECTATOR)) turnView(body);
  ({ forward: body.forward, right: body.right } = viewAxes(ps.viewangles));
}

function turnView({ ps, input }: Body): void {
  const turned = (axis: number): number => ((input.angles[axis] + ps.delta_angles[axis]) << 16) >> 16;
  if (Math.abs(turned(0)) > MAX_PITCH) {
    const offset = (Math.sign(turned(0)) * MAX_PITCH - input.angles[0]) & 0xffff;
    ps.delta_angles = [offset, ps.delta_angles[1], ps.delta_angles[2]];
  }
  const view: Vec3 = [turned(0), turned(1), turned(2)];
  ps.viewangles = scale(view, 360 / 65536);
}

function runTimer(body: Body, ms: number): void {
  if (body.ps.pm_time === 0) return;
  if (body.ps.pm_time > ms) body.ps.pm_time -= ms;
  else body.stopTimer();
}

/** Launches the player from any jump pad. Returns whether they touch a teleporter. */
export function touchTriggers(ps: Draft<PlayerState>, box: Box, world: World): boolean {
  let teleported = false;
  ps.jumppad_ent = 0;
  for (const trigger of world.triggers) {
    if (!world.touches(trigger, ps.origin, box)) continue;
    if (trigger.entity.eType === EntityType.TELEPORT_TRIGGER) {
      teleported = true;
    } else if (!ps.powerups[Powerup.FLIGHT]) {
      ps.velocity = trigger.entity.origin2;
      ps.jumppad_ent = trigger.entity.number;
    }
  }
  return teleported;
}
