import type { Usercmd } from '../q3proto';
import type { GamePacket } from './stand-in-client';

/** How long before its packet a frame can lie. At the lowest `cl_maxpackets` it is 66 ms. */
export const LONGEST_BUNDLE_MS = 250;

export interface TimedPacket {
  readonly now: number;
  readonly packet: GamePacket;
}

/** A plain game bundles the usercmds of several frames in a packet. Behind a sidecar it sends one in each frame. */
export class Unbundler {
  private last: { now: number; serverId: number; usercmd: Usercmd | undefined } | undefined;

  /** The packets that the game would have sent since its last recorded one. */
  split(packet: GamePacket, now: number): TimedPacket[] {
    const { serverId, usercmds } = packet;
    const { last } = this;
    const newest = usercmds.at(-1);
    this.last = { now, serverId, usercmd: newest };
    const before = last?.usercmd;
    // Time stands still or starts anew, as when a map loads.
    if (!before || !newest || newest.serverTime <= before.serverTime || serverId !== last.serverId) {
      return [{ now, packet }];
    }

    const fresh = usercmds.filter(
      ({ serverTime }) => serverTime > before.serverTime && serverTime <= newest.serverTime,
    );
    let sentAt = Math.max(last.now, now - LONGEST_BUNDLE_MS);
    return fresh.map((usercmd, i) => {
      const pair = [fresh[i - 1] ?? before, usercmd];
      if (i === fresh.length - 1) return { now, packet: { ...packet, usercmds: pair } };
      // A usercmd bears the time that the frame before it drew, so the next one tells when this one was made.
      const madeAt = last.now + fresh[i + 1].serverTime - fresh[0].serverTime;
      const evenStep = (now - sentAt) / (fresh.length - i);
      sentAt = madeAt > sentAt && madeAt < now ? madeAt : sentAt + evenStep;
      return { now: sentAt, packet: { serverId, usercmds: pair, commands: [], voice: [] } };
    });
  }
}
