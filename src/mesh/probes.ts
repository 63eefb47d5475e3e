import { type Endpoint, sameEndpoint } from '../common';
import { scopeOf } from './address';
import type { Budget } from './budget';
import { VERSION } from './packets';
import type { Station } from './station';

/** The pauses between the first probes to an address. After the last it gets one in each round. */
const PAUSES_MS = [250, 500, 1250, 3000, 7000, 13_000];
/** While another route works, fewer of them. */
const PAUSES_WHILE_LINKED = 3;
/** Longer than the 30 s for which Linux remembers an unanswered packet, so that each round starts clean. */
const ROUND_MS = 40_000;
const MIN_PAUSE_BEFORE_ROUND_MS = 5000;

// A Linux router that lets a stranger's packet into its own stack reserves the port for that flow, and gives its host
// another one, which nobody knows. So each side first opens its own router with a packet that dies one hop beyond it,
// and then leaves the other side time to do the same.
const OPENER = Buffer.of(VERSION);
const OPENER_HOPS = 2;
const OPENING_MS = 500;

interface Target {
  readonly to: Endpoint;
  /** There may be a router to open, at either end. */
  readonly punched: boolean;
  opened: boolean;
  probes: number;
  dueAt: number;
}

/** When each of a peer's addresses is tried: with a hello while there is no link, and else against the route in use. */
export class Probes {
  private targets: Target[] = [];

  constructor(
    private readonly station: Station,
    readonly budget: Budget,
  ) {}

  get hasAddresses(): boolean {
    return this.targets.length > 0;
  }

  get deadline(): number {
    let dueAt = Infinity;
    for (const target of this.targets) dueAt = Math.min(dueAt, target.dueAt);
    return Math.max(this.budget.readyAt(), dueAt);
  }

  /** `routers`: either side has a private IPv4 address. An address that we knew keeps its place in the schedule. */
  setAddresses(addresses: readonly Endpoint[], routers: boolean, now: number): void {
    const known = this.targets;
    this.targets = addresses
      .filter((to, i) => addresses.findIndex((other) => sameEndpoint(to, other)) === i)
      .map((to) => {
        const punched = routers && !to.address.includes(':') && scopeOf(to.address) === 'public';
        return known.find((it) => sameEndpoint(to, it.to) && it.punched === punched) ?? fresh({ to, punched }, now);
      });
  }

  isPunched(to: Endpoint): boolean {
    return this.targets.some((target) => target.punched && target.to.address === to.address);
  }

  restart(now: number): void {
    this.targets = this.targets.map((target) => fresh(target, now));
  }

  /** Sends the openers that are due, and returns the addresses to probe. `inUse` gets packets anyway. */
  take(inUse: Endpoint | undefined, linked: boolean, now: number): Endpoint[] {
    const due: Endpoint[] = [];
    for (const target of this.targets) {
      if (now < target.dueAt) continue;
      if (sameEndpoint(target.to, inUse)) this.awaitRound(target, now);
      else if (!this.budget.spend(now)) continue;
      else if (target.punched && !target.opened) this.open(target, now);
      else {
        due.push(target.to);
        if (target.probes < (linked ? PAUSES_WHILE_LINKED : PAUSES_MS.length))
          target.dueAt = now + PAUSES_MS[target.probes++];
        else this.awaitRound(target, now);
      }
    }
    return due;
  }

  /** The peer opens its router when it sees our token, which is when we do. Until then only a restart goes on. */
  private open(target: Target, now: number): void {
    this.station.send(OPENER, target.to, OPENER_HOPS);
    target.opened = true;
    target.dueAt = this.station.announced ? now + OPENING_MS : Infinity;
  }

  /** Rounds follow the server's clock, so that both ends open and probe together. */
  private awaitRound(target: Target, now: number): void {
    const { serverClockOffset } = this.station;
    const round = Math.ceil((now + MIN_PAUSE_BEFORE_ROUND_MS + serverClockOffset) / ROUND_MS);
    target.dueAt = round * ROUND_MS - serverClockOffset;
    target.probes = PAUSES_MS.length;
    target.opened = false;
  }
}

function fresh({ to, punched }: Pick<Target, 'to' | 'punched'>, now: number): Target {
  return { to, punched, opened: false, probes: 0, dueAt: now };
}
