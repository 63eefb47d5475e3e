import { createSocket, type Socket } from 'node:dgram';
import type { PlayerOptions, PlayerOutput, ScriptedPlayer } from '../../src/player';
import type { Endpoint } from '../../src/common';
import type { Lab } from '../../src/lab/engines';
import { EventLoop, Timer, player } from './built';

/** One way. */
export const DELAY_MS = { server: 25, peer: 3, game: 0 };

type Receiver = (datagram: Buffer, from: Endpoint) => void;

export interface Port extends Endpoint {
  send(datagram: Buffer, to: Endpoint): void;
}

export const local = ({ port }: { port: number }): Endpoint => ({ address: '127.0.0.1', port });

/**
 * The time and the sockets of many scripted players. Their agenda follows `performance.now()`. Each socket has a
 * loopback address of its own, since the server lets in only one player a second from any one address.
 */
export class Town {
  readonly agenda = new EventLoop();
  private readonly sockets: Socket[] = [];
  private readonly receivers = new Map<number, Receiver>();
  private readonly pump = setInterval(() => this.agenda.runUntil(performance.now()), 1);

  constructor(private readonly lab: Lab) {
    this.agenda.runUntil(performance.now());
  }

  /** A socket whose datagrams take `delayMs` each way. Those to another of ours stay in memory. */
  open(delayMs: number, receive: Receiver): Port {
    const { agenda, receivers } = this;
    const socket = createSocket({ type: 'udp4', lookup: (address, _, found) => found(null, address, 4) });
    const at = { address: `127.0.1.${this.sockets.push(socket)}`, port: this.lab.freePort() };
    socket.on('message', (datagram, from) => agenda.at(performance.now() + delayMs, () => receive(datagram, from)));
    socket.bind(at.port, at.address);
    receivers.set(at.port, receive);
    const deliver = (datagram: Buffer, to: Endpoint): void =>
      receivers.has(to.port) ? receivers.get(to.port)!(datagram, at) : socket.send(datagram, to.port, to.address);
    return { ...at, send: (datagram, to) => agenda.at(agenda.now + delayMs, () => deliver(datagram, to)) };
  }

  /** A game whose frames run from now on. */
  play(options: PlayerOptions, out: PlayerOutput): ScriptedPlayer {
    const game = new player.ScriptedPlayer(options, out, this.agenda.now);
    const frames = new Timer(this.agenda, () => {
      game.tick(this.agenda.now);
      frames.set(game.deadline);
    });
    frames.set(game.deadline);
    return game;
  }

  /** Gives a function that makes a call into `core`, and then sets a timer for its deadline. */
  drive(core: {
    readonly deadline: number | undefined;
    tick(now: number): void;
  }): (call: (now: number) => void) => void {
    const { agenda } = this;
    const alarm = new Timer(agenda, () => act((now) => core.tick(now)));
    const act = (call: (now: number) => void): void => {
      call(agenda.now);
      const { deadline = Infinity } = core;
      alarm.set(deadline === Infinity ? undefined : Math.max(Math.ceil(deadline), Math.floor(agenda.now) + 1));
    };
    return act;
  }

  close(): void {
    clearInterval(this.pump);
    for (const socket of this.sockets.splice(0)) socket.close();
  }
}
