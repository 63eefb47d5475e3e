import type { Endpoint, Random } from '../../common';
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { FineTimer, monotonicMs } from './fine-timer';
import { type Conditions, EventQueue, Path } from '../../virtual';

export interface Setting extends Conditions {
  /** The path first holds its packets for this long. */
  readonly holdMs?: number;
}

export interface RouteSpec {
  /** IPv4. Port 0 takes any that is free. */
  readonly listen: Endpoint;
  readonly target: Endpoint;
  readonly forth: Setting;
  /** By default as `forth`. */
  readonly back?: Setting;
}

interface Forwarding {
  readonly socket: Socket;
  readonly target: Endpoint;
  readonly forth: Path;
  readonly back: Path;
  /** For each sender, the socket that stands for it at the target. */
  readonly standIns: Map<string, Socket>;
}

const keyOf = ({ address, port }: Endpoint): string => `${address}:${port}`;

/**
 * Carries UDP over paths with delay, jitter and loss. A route is a port that leads to a target.
 *
 * The target sees each sender at a port of its own, and answers sent there take the way back. A sender that is itself the
 * target of a route is seen at that route's port. Peers with a route each thus know one another by one address only, and
 * a packet meets the `forth` conditions of its receiver's route no matter who spoke first.
 */
export class DelayProxy {
  private readonly routes = new Map<string, Forwarding>();
  private readonly underWay = new EventQueue<{ datagram: Buffer; from: Socket; to: Endpoint }>();
  private readonly timer = new FineTimer(() => this.deliver());

  constructor(private readonly random: Random) {}

  /** Opens a route, or changes the conditions of the one that listens there. Gives the place where it listens. */
  async route({ listen, target, forth, back = forth }: RouteSpec): Promise<Endpoint> {
    const route = this.routes.get(keyOf(listen)) ?? (await this.open(listen, target));
    route.forth.conditions = forth;
    route.back.conditions = back;
    route.forth.hold(forth.holdMs ?? 0, monotonicMs());
    route.back.hold(back.holdMs ?? 0, monotonicMs());
    return route.socket.address();
  }

  async close(): Promise<void> {
    await this.timer.close();
    for (const { socket, standIns } of this.routes.values()) {
      for (const each of [socket, ...standIns.values()]) each.close();
    }
  }

  private async open(listen: Endpoint, target: Endpoint): Promise<Forwarding> {
    const route: Forwarding = {
      socket: createSocket('udp4'),
      target,
      forth: new Path({}, this.random.fork(`forth ${this.routes.size}`)),
      back: new Path({}, this.random.fork(`back ${this.routes.size}`)),
      standIns: new Map(),
    };
    await this.timer.ready;
    await once(route.socket.bind(listen.port, listen.address), 'listening');
    route.socket.on('message', (datagram, sender) => {
      this.carry(route.forth, datagram, this.standInFor(sender, route), target);
    });
    this.routes.set(keyOf(route.socket.address()), route);
    return route;
  }

  private standInFor(sender: Endpoint, route: Forwarding): Socket {
    const key = keyOf(sender);
    for (const other of this.routes.values()) if (keyOf(other.target) === key) return other.socket;

    let socket = route.standIns.get(key);
    if (!socket) {
      socket = createSocket('udp4', (datagram) => this.carry(route.back, datagram, route.socket, sender));
      route.standIns.set(key, socket.bind(0, route.socket.address().address));
    }
    return socket;
  }

  private carry(path: Path, datagram: Buffer, from: Socket, to: Endpoint): void {
    const arrival = path.arrival(monotonicMs());
    if (arrival !== undefined) this.underWay.add(arrival, { datagram, from, to });
    this.deliver();
  }

  private deliver(): void {
    for (const { datagram, from, to } of this.underWay.due(monotonicMs())) from.send(datagram, to.port, to.address);
    this.timer.set(this.underWay.deadline);
  }
}
