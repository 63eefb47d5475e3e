import type { ClientMessage, Usercmd } from '../q3proto';
import { same } from './differences';
import { Shifts } from './shifts';
import type { Report } from './violation';

/** Several times what a packet holds. */
const REMEMBERED = 128;
/** From one usercmd to the next a shift changes by one move of `pmove_fixed` at most. */
const MAX_SHIFT_STEP_MS = 33;

interface Given {
  readonly cmd: Usercmd;
  /** It came under an old serverId, and so perhaps under another key: only its time can be trusted. */
  readonly stale: boolean;
  /** The plain server would have run it, and it has not left yet. */
  owed: boolean;
  /** The time under which it has left, if it has. */
  sentAs: number | undefined;
}

const isSameBut = (given: Given, cmd: Usercmd): boolean =>
  given.stale || same(given.cmd, { ...cmd, serverTime: given.cmd.serverTime });

const pressesTheSame = (a: Usercmd, b: Usercmd): boolean =>
  a.buttons === b.buttons && a.weapon === b.weapon && Math.sign(a.upmove) === Math.sign(b.upmove);

/** The server runs none that is later than a packet's last, which is from before a restart of time. */
const runnable = (usercmds: readonly Usercmd[]): Usercmd[] =>
  usercmds.filter(({ serverTime }) => serverTime <= usercmds[usercmds.length - 1].serverTime);

/** Usercmds on their way from the game to the server. Nothing but their time may change, and that only to a later one. */
export class Usercmds {
  shifts = new Shifts();
  private readonly given: Given[] = [];
  private newestTime = -Infinity;
  private serverId: number | undefined;

  constructor(private readonly report: Report) {}

  /** From now on the server ignores whatever comes under another id, so nothing from before is owed. */
  setServerId(serverId: number): void {
    if (serverId === this.serverId) return;
    this.serverId = serverId;
    this.newestTime = -Infinity;
    for (const given of this.given) given.owed = false;
  }

  /** The server forgets our last usercmd. */
  noteGamestate(): void {
    this.shifts = new Shifts();
  }

  expect({ serverId, usercmds }: ClientMessage): void {
    const stale = serverId !== this.serverId;
    if ((usercmds.at(-1)?.serverTime ?? Infinity) < this.newestTime) this.newestTime = -Infinity;
    for (const cmd of runnable(usercmds)) {
      const isNew = cmd.serverTime > this.newestTime;
      if (!isNew && this.given.some((given) => given.cmd.serverTime === cmd.serverTime && isSameBut(given, cmd)))
        continue;
      if (isNew) this.newestTime = cmd.serverTime;
      this.given.push({
        cmd,
        stale,
        owed: isNew && !stale,
        sentAs: isNew ? undefined : cmd.serverTime + this.shifts.ms,
      });
      if (this.given.length > REMEMBERED) this.lose(this.given.shift()!);
    }
  }

  see({ serverId, usercmds }: ClientMessage): void {
    const cmds = runnable(usercmds);
    const waiting = this.given.slice(this.given.findLastIndex(({ sentAs }) => sentAs !== undefined) + 1);
    const fresh = cmds.slice(Math.max(0, cmds.length - waiting.length));
    const follows = this.areShifted(waiting, fresh);
    if (follows) waiting.forEach((given, n) => this.noteSent(given, fresh[n].serverTime));

    for (const cmd of follows ? cmds.slice(0, cmds.length - fresh.length) : cmds) {
      const timeOf = (given: Given): number => given.sentAs ?? given.cmd.serverTime + this.shifts.ms;
      const given = this.given.findLast((it) => timeOf(it) === cmd.serverTime && isSameBut(it, cmd));
      if (!given && serverId === this.serverId) this.report('usercmd-added', `usercmd ${cmd.serverTime}`);
      if (given && given.sentAs === undefined) this.noteSent(given, cmd.serverTime);
    }
  }

  settle(): void {
    for (const given of this.given) this.lose(given);
  }

  /** Whether these are all that waited, under a shift that is never negative and changes gradually. */
  private areShifted(waiting: readonly Given[], cmds: readonly Usercmd[]): boolean {
    let before = this.shifts.ms;
    return waiting.every((given, n) => {
      const shiftMs = (cmds.at(n)?.serverTime ?? -Infinity) - given.cmd.serverTime;
      const gradual = Math.abs(shiftMs - before) <= MAX_SHIFT_STEP_MS;
      before = shiftMs;
      return shiftMs >= 0 && gradual && isSameBut(given, cmds[n]);
    });
  }

  /** The server runs nothing that is no later than what it has run. That may befall only a mere repeat. */
  private noteSent(given: Given, sentAs: number): void {
    const place = this.given.lastIndexOf(given);
    const before = this.given[place - 1] as Given | undefined;
    if (before?.sentAs === sentAs && !before.stale && !pressesTheSame(before.cmd, given.cmd)) this.lose(given);
    for (let i = place - 1; i >= 0 && this.given[i].owed; i--) this.lose(this.given[i]);
    given.owed = false;
    given.sentAs = sentAs;
    this.shifts.note(given.cmd.serverTime, sentAs);
  }

  private lose(given: Given): void {
    if (given.owed) this.report('usercmd-lost', `usercmd ${given.cmd.serverTime}`);
    given.owed = false;
  }
}
