import { type Endpoint, sameEndpoint } from '../../src/common';
import { SparePortUsers, StunClient } from '../../src/mesh';
import { stunAnswer } from '../support/stun';
import { Network, type Player, RELAY, seededBytes } from './network';

export const STUN: Endpoint = { address: '198.51.100.2', port: 3478 };
const PORT = 27962;
const FORGETS_AFTER_MS = 30_000;

const isIPv6 = ({ address }: Endpoint) => address.includes(':');

interface Flow {
  /** Undefined where the flow ends in the router itself. */
  readonly inside: Endpoint | undefined;
  readonly outside: Endpoint;
  readonly remote: Endpoint;
  usedAt: number;
}

/** Linux's connection tracking: a flow takes the port of its socket's newest if that is free, and only answers come in. IPv6 is only filtered. */
export class Router {
  private flows: Flow[] = [];
  private portShift = 0;
  private nextPort = 40_000;

  constructor(
    public address: string,
    /** `lax`: a stranger's packet is tracked, and takes the port. */
    private readonly kind: 'ordinary' | 'lax' | 'random ports',
  ) {}

  remap(): void {
    this.flows = [];
    this.portShift += 100;
  }

  /** The source that the world sees. */
  out(inside: Endpoint, remote: Endpoint, now: number): Endpoint {
    const known = this.use(
      (flow) => !!flow.inside && sameEndpoint(flow.inside, inside) && sameEndpoint(flow.remote, remote),
      now,
    );
    if (known) return known.outside;
    const newest = this.flows.findLast((flow) => sameEndpoint(inside, flow.inside));
    const wanted = newest?.outside ?? { address: this.address, port: inside.port + this.portShift };
    const taken =
      this.kind === 'random ports' ||
      this.flows.some((it) => sameEndpoint(it.outside, wanted) && sameEndpoint(it.remote, remote));
    const outside = isIPv6(inside) ? inside : taken ? { ...wanted, port: this.nextPort++ } : wanted;
    this.flows.push({ inside, outside, remote, usedAt: now });
    return outside;
  }

  /** Where the packet goes, if it is let in. */
  in(remote: Endpoint, outside: Endpoint, now: number): Endpoint | undefined {
    const known = this.use((flow) => sameEndpoint(flow.outside, outside) && sameEndpoint(flow.remote, remote), now);
    if (!known && this.kind === 'lax') this.flows.push({ inside: undefined, outside, remote, usedAt: now });
    return known?.inside;
  }

  private use(matches: (flow: Flow) => boolean, now: number): Flow | undefined {
    this.flows = this.flows.filter(({ usedAt }) => now < usedAt + FORGETS_AFTER_MS);
    const flow = this.flows.find(matches);
    if (flow) flow.usedAt = now;
    return flow;
  }
}

interface Machine {
  readonly player: Player;
  readonly router: Router | undefined;
  readonly addresses: readonly Endpoint[];
  readonly stun: (call: (client: StunClient) => unknown) => unknown;
  /** One way, to the game server. */
  readonly serverDelay: number;
  spare?: { readonly at: Endpoint; readonly users: SparePortUsers };
}

/** Players behind routers, a STUN server, and a game server that hands their tokens round. */
export class Homes extends Network {
  /** Each token that the server was given. */
  readonly tokens: (readonly [number, string])[] = [];
  private readonly machines: Machine[] = [];
  private readonly entered = new Set<Player>();
  private routers = 0;

  router(kind: Router['kind'] = 'ordinary'): Router {
    return new Router(`192.0.2.${++this.routers}`, kind);
  }

  /** Starts a sidecar. Without a router its machine is on the internet. */
  start(router: Router | undefined, { ipv6 = false, serverDelay = 40 } = {}): Player {
    const slot = this.machines.length;
    const endpoint = { address: `${router ? '192.168.0' : '203.0.113'}.${slot + 10}`, port: PORT + slot };
    const addresses = ipv6 ? [endpoint, { address: `2001:db8:${slot + 1}::1`, port: PORT }] : [endpoint];
    const player = this.join(slot, { endpoint, advertise: addresses });
    const mapped = (address: Endpoint) => {
      player.do((mesh, now) => mesh.setAddresses([address, ...addresses], now));
      if (this.entered.has(player)) this.tellServer(player);
    };
    const client = new StunClient(STUN, seededBytes(`stun ${slot}`), this.now, true);
    const stun = (call: (client: StunClient) => unknown) => {
      const result = call(client);
      for (let output = client.poll(); output; output = client.poll()) {
        if (output.kind === 'request') this.send(output.datagram, endpoint, output.to);
        else if (output.kind === 'mapped') mapped(output.address);
        else if (output.kind === 'port-spoilt') {
          const machine = this.machines[slot];
          machine.spare = {
            at: { ...endpoint, port: (machine.spare?.at ?? endpoint).port + 1000 },
            users: new SparePortUsers(),
          };
          client.askAgain(this.now);
        }
      }
      return result;
    };
    this.every(100, () => stun(() => client.tick(this.now)));
    player.onSuspicion = () => void stun(() => client.recheck(this.now));
    this.machines.push({ player, router, addresses, stun, serverDelay });
    return player;
  }

  /** As in the game, the newcomer has the others' tokens well before they have the newcomer's. */
  enter(player: Player, loadMs = 0): void {
    player.setRoster(this.tokens);
    this.run(loadMs);
    this.entered.add(player);
    this.tellServer(player);
  }

  override send(data: Buffer, own: Endpoint, to: Endpoint, hops?: number): void {
    if (sameEndpoint(own, RELAY)) return this.carry(data, own, to);
    const { router, addresses, spare } = this.owner(own)!;
    const fromSpare = spare && (sameEndpoint(to, STUN) || spare.users.sendsFromSpare(to, hops));
    const inside = fromSpare ? spare.at : addresses.find((it) => isIPv6(it) === isIPv6(to));
    if (!inside) return;
    const neighbour = this.owner(to);
    if (router && neighbour?.router === router) return this.after(0.2, () => neighbour.player.receive(data, inside));
    const from = router?.out(inside, to, this.now) ?? inside;
    const hairpin = to.address === router?.address;
    this.carry(data, from, to, hops, hairpin || to.address.startsWith('192.168.'));
  }

  private carry(data: Buffer, from: Endpoint, to: Endpoint, hops?: number, unroutable = false): void {
    const datagram = { at: this.now, data, from, to, hops };
    this.sent.push(datagram);
    if (unroutable) return;
    this.travel(datagram, () => {
      if (sameEndpoint(to, STUN)) return this.carry(stunAnswer(data, from), STUN, from);
      if (sameEndpoint(to, RELAY)) return this.toRelay(data, from);
      const { router } = this.machines.find((it) => it.router?.address === to.address) ?? this.owner(to) ?? {};
      const inside = router ? router.in(from, to, this.now) : to;
      const machine = inside && this.owner(inside);
      machine?.spare?.users.heard(from, sameEndpoint(inside!, machine.spare.at));
      if (machine && !machine.stun((client) => client.receive(data, from, this.now)))
        machine.player.receive(data, from);
    });
  }

  private owner(endpoint: Endpoint): Machine | undefined {
    return this.machines.find(({ addresses, spare }) =>
      [...addresses, spare?.at].some((own) => sameEndpoint(endpoint, own)),
    );
  }

  private tellServer({ slot, mesh: { token } }: Player): void {
    this.after(this.machines[slot].serverDelay, () => {
      const tokens = [...this.tokens, [slot, token] as const];
      this.tokens.push([slot, token]);
      for (const { player, serverDelay } of this.machines) {
        if (this.entered.has(player)) this.after(serverDelay + 50 * this.random.next(), () => player.setRoster(tokens));
      }
    });
  }
}
