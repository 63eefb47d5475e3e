import { createSocket } from 'node:dgram';
import { on, once } from 'node:events';
import type { Endpoint } from '../../common';
import { HOST } from './workspace';

const HEAD = '\xff\xff\xff\xffgetserversResponse';

export interface MasterManner {
  /** Default 100. */
  readonly perPage?: number;
  readonly delayMs?: number;
  /** The datagram with the end mark is lost. */
  readonly losesLastPage?: boolean;
}

/** A master server that lists whatever it is told to. It shares no code with our reader of such lists. */
export class Master {
  /** What it has been asked, without the four marks. */
  readonly queries: string[] = [];
  private readonly socket = createSocket('udp4');

  private constructor(
    /** As `ADDRESS:PORT`. */
    public servers: readonly string[],
    private readonly manner: MasterManner,
  ) {}

  static async start(servers: readonly string[], manner: MasterManner = {}, address = HOST): Promise<Master> {
    const master = new Master(servers, manner);
    master.socket.on('message', (query, from) => master.answer(query, from));
    await once(master.socket.bind(0, address).unref(), 'listening');
    return master;
  }

  get address(): string {
    const { address, port } = this.socket.address();
    return `${address}:${port}`;
  }

  close(): void {
    this.socket.removeAllListeners('message').close();
  }

  private answer(query: Buffer, from: { address: string; port: number }): void {
    const { perPage = 100, delayMs = 0, losesLastPage = false } = this.manner;
    this.queries.push(query.toString('latin1', 4));
    const entries = this.servers.map((server) => {
      const [address, port] = server.split(':');
      return `\\${String.fromCharCode(...address.split('.').map(Number), Number(port) >> 8, Number(port) & 0xff)}`;
    });
    const pages: string[] = [];
    while (entries.length > perPage) pages.push(`${HEAD}${entries.splice(0, perPage).join('')}\\`);
    if (!losesLastPage) pages.push(`${HEAD}${entries.join('')}\\EOT\0\0\0`);
    setTimeout(() => {
      if (this.socket.listenerCount('message') === 0) return;
      for (const page of pages) this.socket.send(Buffer.from(page, 'latin1'), from.port, from.address);
    }, delayMs).unref();
  }
}

/** Asks a master as a game does, and gives its list. */
export async function askMaster(master: string, query = 'getservers 71 empty full'): Promise<Endpoint[]> {
  const [address, port] = master.split(':');
  const socket = createSocket('udp4');
  socket.send(Buffer.from(`\xff\xff\xff\xff${query}`, 'latin1'), Number(port), address);
  const servers: Endpoint[] = [];
  for await (const [page] of on(socket, 'message') as AsyncIterable<[Buffer]>) {
    for (let at = HEAD.length; at + 7 < page.length; at += 7) {
      servers.push({ address: page.subarray(at + 1, at + 5).join('.'), port: page.readUInt16BE(at + 5) });
    }
    if (page.toString('latin1').endsWith('EOT\0\0\0')) break;
  }
  socket.close();
  return servers;
}
