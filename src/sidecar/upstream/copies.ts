import { Limit, type Usercmd } from '../../q3proto';

/** Against packets that are lost one by one, however far apart they are. The plain game sends one copy. */
const MIN_COPIES = 2;

interface Batch {
  readonly usercmds: readonly Usercmd[];
  readonly firstSentAt: number;
  copies: number;
}

/**
 * Usercmds that have left and travel again. The server runs none that is older than one it has run, so the first packet
 * after an outage has to carry all that the outage took.
 */
export class Copies {
  private batches: Batch[] = [];

  /**
   * The usercmds of a packet that brings `fresh` ones. Each is repeated `count` times at least, and until a packet has
   * left `spanMs` after its first, so that no shorter outage can take them all.
   */
  packet(fresh: readonly Usercmd[], count: number, spanMs: number, now: number): Usercmd[] {
    if (fresh.length === 0) return [];
    const all: Usercmd[] = [];
    for (const batch of this.batches) {
      batch.copies++;
      for (const cmd of batch.usercmds) if (cmd.serverTime < fresh[0].serverTime) all.push(cmd);
    }
    all.push(...fresh);
    this.batches = this.batches
      .filter(({ copies, firstSentAt }) => copies < Math.max(count, MIN_COPIES) || now - firstSentAt < spanMs)
      .slice(-Limit.usercmdsPerPacket);
    const newest = this.batches.at(-1)?.usercmds.at(-1)?.serverTime ?? -Infinity;
    const usercmds = fresh.filter(({ serverTime }) => serverTime > newest);
    if (usercmds.length > 0) this.batches.push({ usercmds, firstSentAt: now, copies: 0 });
    return all.slice(-Limit.usercmdsPerPacket);
  }

  /** The server has run the player up to this time, and needs nothing older. */
  noteRun(commandTime: number): void {
    this.batches = this.batches.filter(({ usercmds }) => usercmds.at(-1)!.serverTime > commandTime);
  }

  clear(): void {
    this.batches = [];
  }
}
