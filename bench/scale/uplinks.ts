import { HEADER_BYTES, type Participant, type Route, type Simulation } from '../../src/sim';

/** Hands `see` each datagram that a player sends, to the server or to any peer. It returns what `Route.hook` does. */
export class UplinkTaps {
  private readonly taps = new Map<Participant, (datagram: Buffer, route: Route) => Buffer | undefined>();

  /** Call it for each player as it arrives, with no `see` for one who is not of interest. */
  add(sim: Simulation, player: Participant, see?: (datagram: Buffer, route: Route) => Buffer | undefined): void {
    if (see) this.taps.set(player, see);
    this.hook(player, player.routes.up);
    for (const other of sim.players) {
      if (other === player) continue;
      this.hook(player, sim.route(player, other));
      this.hook(other, sim.route(other, player));
    }
  }

  private hook(sender: Participant, route: Route): void {
    const see = this.taps.get(sender);
    if (see) route.hook = (datagram) => see(datagram, route);
  }
}

export const bitsOf = (datagram: Buffer): number => 8 * (datagram.length + HEADER_BYTES);

/** The most that was sent within any second, wherever that second begins. */
export class BusiestSecond {
  kbit = 0;
  private readonly times: number[] = [];
  private readonly sizes: number[] = [];
  private first = 0;
  private bits = 0;

  add(bits: number, now: number): void {
    this.times.push(now);
    this.sizes.push(bits);
    this.bits += bits;
    while (this.times[this.first] < now - 1000) this.bits -= this.sizes[this.first++];
    this.kbit = Math.max(this.kbit, this.bits / 1000);
  }
}
