import { mean } from '../../src/common';
import type { Participant, Simulation } from '../../src/sim';
import { UPLOAD_KBIT } from '../../src/mesh';
import { meshedPeers, SERVER_DELAY_MS, type TracedMap, uncheckedCore, withCrowd } from './crowd';
import { bitsOf, UplinkTaps } from './uplinks';

export const LINK_KBIT = UPLOAD_KBIT.default / 2;
const NARROW_PLAYERS = 8;
/** The others are only there to want poses, so they are made cheap. */
const BYSTANDER = { fps: 20, sidecar: { maxUpload: 250, core: uncheckedCore } };

export interface NarrowLink {
  /** The mean wait of the game's packets in the link's queue, as a share of the round trip to the server. */
  readonly pingRise: number;
  readonly longestWaitMs: number;
  readonly usedKbit: number;
  readonly meshedShare: number;
}

/** The first players send through a link of `LINK_KBIT`, whose queue has no end. The window opens when all are linked. */
export function measureNarrowLinks(traced: TracedMap, count: number, seed: number, windowMs: number): NarrowLink[] {
  const links: { waits: number[]; bits: number; idleAt: number }[] = [];
  const taps = new UplinkTaps();
  const joined = (sim: Simulation, player: Participant, index: number): void => {
    if (index >= NARROW_PLAYERS) return taps.add(sim, player);
    const link = (links[index] = { waits: [] as number[], bits: 0, idleAt: 0 });
    taps.add(sim, player, (datagram, route) => {
      const startsAt = Math.max(link.idleAt, sim.now);
      if (route === player.routes.up) link.waits.push(startsAt - sim.now);
      link.bits += bitsOf(datagram);
      link.idleAt = startsAt + bitsOf(datagram) / LINK_KBIT;
      sim.after(link.idleAt - sim.now + route.conditions.delayMs!, () => route.deliver(datagram));
      return undefined;
    });
  };
  const settings = (index: number) => (index < NARROW_PLAYERS ? {} : BYSTANDER);

  return withCrowd({ traced, count, seed, settings, joined }, ({ sim, players }) => {
    for (const link of links) link.waits.length = link.bits = 0;
    sim.run(windowMs);
    return links.map(({ waits, bits }, index) => ({
      pingRise: mean(waits) / (2 * SERVER_DELAY_MS),
      longestWaitMs: Math.max(...waits),
      usedKbit: bits / windowMs,
      meshedShare: meshedPeers(players[index]) / (count - 1),
    }));
  });
}
