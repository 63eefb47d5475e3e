import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { type Endpoint, formatEndpoint } from '../common';
import { MAPPED, unmapped } from './address';

const BIND_ERRORS: Partial<Record<string, string>> = {
  EADDRINUSE: 'the port is in use',
  EADDRNOTAVAIL: 'this machine has no such address',
  // Windows has no privileged ports, but sets ranges aside for Hyper-V and WSL.
  EACCES: process.platform === 'win32' ? 'Windows has reserved the port' : 'the port needs more privileges',
};

const USUAL_HOPS = 64;

/** A UDP socket that speaks in endpoints. One bound to `::` serves IPv4 too, unless told not to. */
export class Udp {
  private readonly socket: Socket;
  private readonly ipv6: boolean;
  private closed = false;
  onDatagram: (datagram: Buffer, from: Endpoint) => void = () => {};
  /** A failed send is a lost packet, and is only counted. */
  onError: (code: string) => void = () => {};
  onSent: () => void = () => {};
  /** Node tells only a send's callback that it failed. One serves all sends, to spare each a closure. */
  private readonly afterSend = (error: NodeJS.ErrnoException | null): void => {
    if (this.closed) return;
    if (error) this.onError(error.code ?? error.message);
    else this.onSent();
  };

  constructor(
    readonly at: Endpoint,
    { ipv6Only = false, broadcast = false, receiveBufferBytes = 0 } = {},
  ) {
    this.ipv6 = at.address.includes(':');
    this.socket = createSocket({
      type: this.ipv6 ? 'udp6' : 'udp4',
      ipv6Only,
      recvBufferSize: receiveBufferBytes,
      // Addresses are numeric. The default lookup would put off each send until the current work is done.
      lookup: (address, _options, found) => found(null, address, this.ipv6 ? 6 : 4),
    });
    this.socket.on('error', this.afterSend);
    if (broadcast && !this.ipv6) this.socket.once('listening', () => this.socket.setBroadcast(true));
    this.socket.on('message', (datagram, { address, port }) =>
      this.onDatagram(datagram, { address: unmapped(address), port }),
    );
  }

  get port(): number {
    return this.socket.address().port;
  }

  /** `at`, with the port that it has got. */
  get bound(): Endpoint {
    return { address: this.at.address, port: this.port };
  }

  /** `purpose` names the socket in the error. */
  async bind(purpose: string): Promise<this> {
    const listening = once(this.socket, 'listening');
    this.socket.bind(this.at.port, this.at.address);
    try {
      await listening;
      return this;
    } catch (error) {
      this.close();
      const { code = '', message } = error as NodeJS.ErrnoException;
      throw new Error(`Cannot open ${formatEndpoint(this.at)} ${purpose}: ${BIND_ERRORS[code] ?? message}.`, {
        cause: error,
      });
    }
  }

  send(datagram: Buffer, { address, port }: Endpoint, hops?: number): void {
    if (this.closed || port === 0) return;
    if (hops) this.socket.setTTL(hops);
    this.socket.send(datagram, port, this.ipv6 && !address.includes(':') ? MAPPED + address : address, this.afterSend);
    if (hops) this.socket.setTTL(USUAL_HOPS);
  }

  /** Sends `request` before each wait, until `read` makes something of a datagram. It takes over `onDatagram`. */
  async ask<Answer>(
    request: Buffer,
    to: Endpoint,
    waitsMs: readonly number[],
    read: (datagram: Buffer, from: Endpoint) => Answer | undefined,
  ): Promise<Answer | undefined> {
    for (const waitMs of waitsMs) {
      let timer: NodeJS.Timeout | undefined;
      const answer = await new Promise<Answer | undefined>((resolve) => {
        timer = setTimeout(() => resolve(undefined), waitMs);
        this.onDatagram = (datagram, from) => {
          const answer = read(datagram, from);
          if (answer !== undefined) resolve(answer);
        };
        this.send(request, to);
      });
      clearTimeout(timer);
      if (answer !== undefined) return answer;
    }
    return undefined;
  }

  close(): void {
    if (!this.closed) this.socket.close();
    this.closed = true;
  }
}

/** An unbound socket's place: any address and port of the family that reaches `remote`. */
export const anyLocal = (remote: Endpoint): Endpoint => ({
  address: remote.address.includes(':') ? '::' : '0.0.0.0',
  port: 0,
});

/** Our own address on the way to `remote`, if there is a way. Nothing is sent. */
export async function addressTowards(remote: Endpoint): Promise<string | undefined> {
  const socket = createSocket(remote.address.includes(':') ? 'udp6' : 'udp4');
  try {
    socket.connect(remote.port, remote.address);
    await once(socket, 'connect');
    return socket.address().address;
  } catch {
    return undefined;
  } finally {
    socket.close();
  }
}
