import type { ClientMessage, Usercmd } from '../q3proto';
import { same } from './differences';
import type { Report } from './violation';

/** Several times what a packet holds. */
const REMEMBERED = 128;

interface Given {
  readonly cmd: Usercmd;
  /** It came under an old serverId, and so perhaps under another key: only its time can be trusted. */
  readonly stale: boolean;
  /** The plain server would have run it, and it has not left yet. */
  owed: boolean;
}

/** The server runs none that is later than a packet's last, which is from before a restart of time. */
const runnable = (usercmds: readonly Usercmd[]): Usercmd[] =>
  usercmds.filter(({ serverTime }) => serverTime <= usercmds[usercmds.length - 1].serverTime);

/** Usercmds on their way from the game to the server. */
export class Usercmds {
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

  expect({ serverId, usercmds }: ClientMessage): void {
    const stale = serverId !== this.serverId;
    if ((usercmds.at(-1)?.serverTime ?? Infinity) < this.newestTime) this.newestTime = -Infinity;
    for (const cmd of runnable(usercmds)) {
      const isNew = cmd.serverTime > this.newestTime;
      if (!isNew && this.find(cmd) >= 0) continue;
      if (isNew) this.newestTime = cmd.serverTime;
      this.given.push({ cmd, stale, owed: isNew && !stale });
      if (this.given.length > REMEMBERED) this.lose(this.given.shift()!);
    }
  }

  see({ serverId, usercmds }: ClientMessage): void {
    if (serverId !== this.serverId) return;
    for (const cmd of runnable(usercmds)) {
      const place = this.find(cmd);
      if (place < 0) this.report('usercmd-added', `usercmd ${cmd.serverTime}`);
      else if (this.given[place].owed) {
        this.given[place].owed = false;
        // The server runs nothing older than what it has run, so these can no longer count.
        for (let i = place - 1; i >= 0 && this.given[i].owed; i--) this.lose(this.given[i]);
      }
    }
  }

  settle(): void {
    for (const given of this.given) this.lose(given);
  }

  private find(cmd: Usercmd): number {
    return this.given.findLastIndex(
      (given) => given.cmd.serverTime === cmd.serverTime && (given.stale || same(given.cmd, cmd)),
    );
  }

  private lose(given: Given): void {
    if (given.owed) this.report('usercmd-lost', `usercmd ${given.cmd.serverTime}`);
    given.owed = false;
  }
}
