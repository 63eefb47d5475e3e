import { createSocket, type Socket } from 'node:dgram';
import { isIPv6 } from 'node:net';
import type { Endpoint } from '../common';
import type { PlayerOptions } from './options';
import { ScriptedPlayer } from './player';
import type { PlayerOutput } from './types';

export type PlayerObserver = Omit<PlayerOutput, 'send'>;

/** A scripted player on a UDP socket, in real time. Its `now` is `performance.now()`. */
export class LivePlayer {
  readonly player: ScriptedPlayer;
  private readonly socket: Socket;
  private timer: NodeJS.Timeout | undefined;
  private sending = 0;
  private onSent: (() => void) | undefined;

  constructor(
    private readonly server: Endpoint,
    options: PlayerOptions,
    observer: PlayerObserver = {},
  ) {
    this.player = new ScriptedPlayer(
      options,
      { ...observer, send: (datagram) => this.send(datagram) },
      performance.now(),
    );
    this.socket = createSocket(isIPv6(server.address) ? 'udp6' : 'udp4');
    this.socket.on('message', (datagram, from) => {
      if (from.address === server.address && from.port === server.port)
        this.player.receive(datagram, performance.now());
    });
    this.tick();
  }

  /** Says goodbye, unless the game is to seem to have crashed. */
  async close({ goodbye = true } = {}): Promise<void> {
    clearTimeout(this.timer);
    if (goodbye) this.player.disconnect(performance.now());
    if (this.sending > 0) await new Promise<void>((resolve) => (this.onSent = resolve));
    await new Promise<void>((resolve) => this.socket.close(resolve));
  }

  private send(datagram: Buffer): void {
    this.sending++;
    // To the game a datagram that cannot be sent is one more that was lost.
    this.socket.send(datagram, this.server.port, this.server.address, () => {
      if (--this.sending === 0) this.onSent?.();
    });
  }

  private tick(): void {
    this.player.tick(performance.now());
    const { deadline } = this.player;
    if (deadline !== undefined) this.timer = setTimeout(() => this.tick(), Math.max(1, deadline - performance.now()));
  }
}
