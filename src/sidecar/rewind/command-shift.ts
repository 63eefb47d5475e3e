import { length } from '../../common';
import {
  Button,
  copyEntity,
  copyPlayerState,
  ENTITYNUM_NONE,
  type EntityState,
  EntityType,
  type PlayerState,
  PmFlag,
  PmType,
  type ServerMessage,
  type Snapshot,
  type Usercmd,
} from '../../q3proto';

/** The share of time that is added or taken. The pictures of peers keep up with a rise. */
const PACE = { up: 0.1, down: 0.4 };
const RESTING_STEP_MS = 4;
/** Where velocity is not rounded, a landing leaves a thousandth of itself for good. */
const RESTING_SPEED = 2;
/** A frame at 60 fps. Of a longer usercmd only this much is taken. */
const MAX_STEP_MS = 17;
/** Several whole changes. A snapshot names a usercmd that is at most about a second old. */
const REMEMBERED_STEPS = 128;

export interface ShiftGoal {
  readonly ms: number;
  /** A lower shift cannot wait until the player rests. */
  readonly urgent: boolean;
  /** The length of a move under `pmove_fixed`. The game and the server round alike only at multiples of it. */
  readonly fixedMs?: number;
  /** The game finds the missiles that it has predicted by their launch times, which carry the shift. */
  readonly predictsMissiles?: boolean;
}

export const NO_SHIFT: ShiftGoal = { ms: 0, urgent: true };

/** Only the connection changes the shift. */
export type ShiftReader = Readonly<Pick<CommandShift, 'ms' | 'serverTimeOf' | 'toServer'>>;

/** From one usercmd on, by either clock. */
interface Step {
  readonly gameTime: number;
  readonly serverTime: number;
  readonly shiftMs: number;
}

/**
 * Adds to the time of every usercmd, so that a server which rewinds to that time rewinds less, and takes the same off
 * all that comes back. Everything between the game and this class is in the game's own time.
 *
 * A steady shift leaves movement as it is. A change adds or takes time, so it waits until the player rests. An urgent
 * one leaves out whole usercmds that repeat the one before: those that remain keep their length, and jumps their height.
 */
export class CommandShift {
  /** Never negative, so the server never rewinds further than for the plain game. */
  ms = 0;
  private goal = NO_SHIFT;
  private steps: Step[] = [];
  private last: { readonly cmd: Usercmd; readonly sentAs: number } | undefined;
  private nextChangeTime = -Infinity;
  /** Of the newest usercmd that may move the player or start a weapon's timer. */
  private activeTime = -Infinity;
  private ps: PlayerState | undefined;

  /** A server that is a recording cannot answer other times, so with `inNameOnly` none changes. */
  constructor(private readonly inNameOnly: boolean) {}

  /** Decides the shift of each new usercmd of the game. */
  noteUsercmds(usercmds: readonly Usercmd[], goal: ShiftGoal): void {
    const newestTime = usercmds.at(-1)?.serverTime ?? Infinity;
    // Usercmds of the map before, with their later times, may follow a gamestate.
    if (this.steps.length === 0 && newestTime < (this.last?.cmd.serverTime ?? -Infinity)) this.reset();
    this.goal = goal;
    for (const cmd of usercmds) {
      if (cmd.serverTime > (this.last?.cmd.serverTime ?? -Infinity) && cmd.serverTime <= newestTime) this.take(cmd);
    }
  }

  /** Only their times change. */
  toServer(usercmds: readonly Usercmd[]): readonly Usercmd[] {
    if (this.steps.length === 0) return usercmds;
    return usercmds.map((cmd) => ({ ...cmd, serverTime: this.serverTimeOf(cmd.serverTime) }));
  }

  /** Call it for each of the server's messages. */
  toGame(message: ServerMessage): ServerMessage {
    const { gamestate, snapshot } = message;
    // The server forgets our last usercmd with each gamestate.
    if (gamestate) this.reset();
    if (!snapshot) return message;
    const shown = this.steps.length === 0 || snapshot.ps.pm_flags & PmFlag.FOLLOW ? snapshot : this.unshift(snapshot);
    this.ps = shown.ps;
    return shown === snapshot ? message : { ...message, snapshot: shown };
  }

  serverTimeOf(gameTime: number): number {
    return gameTime + (this.steps.findLast((step) => step.gameTime <= gameTime)?.shiftMs ?? 0);
  }

  private reset(): void {
    this.ms = 0;
    this.steps = [];
    this.last = this.ps = undefined;
    this.nextChangeTime = this.activeTime = -Infinity;
  }

  private gameTimeOf(serverTime: number): number {
    return serverTime - (this.steps.findLast((step) => step.serverTime <= serverTime)?.shiftMs ?? 0);
  }

  private unshift(snapshot: Snapshot): Snapshot {
    const { serverTime, snapFlags, areamask } = snapshot;
    const ps = copyPlayerState(snapshot.ps);
    ps.commandTime = this.gameTimeOf(ps.commandTime);
    const launched = (entity: EntityState): EntityState => {
      if (entity.eType !== EntityType.MISSILE || entity.otherEntityNum !== ps.clientNum) return entity;
      const missile = copyEntity(entity);
      missile.pos = { ...entity.pos, trTime: this.gameTimeOf(entity.pos.trTime) };
      return missile;
    };
    const entities = this.goal.predictsMissiles ? snapshot.entities.map(launched) : snapshot.entities;
    return { serverTime, snapFlags, areamask, ps, entities };
  }

  private take(cmd: Usercmd): void {
    const { last } = this;
    const time = cmd.serverTime;
    if (isActive(cmd) || cmd.weapon !== last?.cmd.weapon) this.activeTime = time;
    if (!last) {
      this.last = { cmd, sentAs: time };
      return;
    }

    const repeats = pressesTheSame(last.cmd, cmd);
    if (repeats && time >= this.nextChangeTime) {
      const change = this.changeAt(time - last.cmd.serverTime);
      this.ms += change;
      this.nextChangeTime = time + (change > 0 ? change / PACE.up : -change / PACE.down);
    }
    // The server skips a usercmd that is no later than the one before.
    const sentAs = Math.max(time + this.ms, last.sentAs + (repeats ? 0 : 1));
    const shiftMs = sentAs - time;
    if (shiftMs !== last.sentAs - last.cmd.serverTime && !this.inNameOnly) {
      const step = { gameTime: time, serverTime: Math.max(sentAs, last.sentAs + 1), shiftMs };
      this.steps = [...this.steps.slice(1 - REMEMBERED_STEPS), step];
    }
    this.last = { cmd, sentAs };
  }

  private changeAt(lengthMs: number): number {
    const { ms, urgent, fixedMs } = this.goal;
    if (fixedMs && this.ms % fixedMs !== 0) return -(this.ms % fixedMs);
    const wanted = Math.floor(Math.max(ms, 0) / (fixedMs ?? 1)) * (fixedMs ?? 1) - this.ms;
    if (this.rests) return Math.sign(wanted) * Math.min(Math.abs(wanted), fixedMs ?? RESTING_STEP_MS);
    const stepMs = fixedMs ?? Math.min(lengthMs, MAX_STEP_MS);
    return urgent && -wanted >= stepMs ? -stepMs : 0;
  }

  /** More time or less would change nothing for the player. */
  private get rests(): boolean {
    const { ps } = this;
    if (!ps) return false;
    if (ps.pm_flags & PmFlag.FOLLOW) return true;
    if (length(ps.velocity) >= RESTING_SPEED) return false;
    if (ps.pm_type === PmType.DEAD) return true;
    const falls = ps.pm_type === PmType.NORMAL && ps.groundEntityNum === ENTITYNUM_NONE;
    return !falls && ps.weaponTime <= 0 && this.activeTime <= ps.commandTime;
  }
}

const isActive = ({ forwardmove, rightmove, upmove, buttons }: Usercmd): boolean =>
  forwardmove !== 0 || rightmove !== 0 || upmove > 0 || (buttons & Button.ATTACK) !== 0;

/** No shot, jump or other press begins or ends with `b`. */
const pressesTheSame = (a: Usercmd, b: Usercmd): boolean =>
  a.buttons === b.buttons && a.weapon === b.weapon && Math.sign(a.upmove) === Math.sign(b.upmove);
