// Each host of the match has a desk: a TCP port that answers a line with a line of JSON.

import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint } from '../../common';
import type { Datagram } from '../../capture';
import { Port } from './settings';

/** The judge is to be the first to exit, or `--exit-code-from judge` would stop it. */
const LINGER_MS = 2000;
const RETRY_MS = 250;
const OPENING_MS = 60_000;

export interface PlayerReport {
  readonly name: string;
  /** It is in the game, and running in its lane. */
  readonly running: boolean;
  /** Names. A plain player has no list. */
  readonly meshedWith?: readonly string[];
}

export interface Answers {
  report(): PlayerReport;
  capture(): readonly Datagram[] | undefined;
}

type SentDatagram = Omit<Datagram, 'payload'> & { payload: string };

/** Connections also keep the host in the match, which thus ends with the judge's visit and the guest's. */
export class Desk {
  /** Resolves when all who came have left. */
  readonly deserted: Promise<void>;
  private readonly listener = createServer((socket) => this.serve(socket));

  constructor(
    private readonly answers?: Answers,
    lingerMs = LINGER_MS,
  ) {
    let visitors = 0;
    let leaving: NodeJS.Timeout | undefined;
    this.deserted = new Promise((resolve) => {
      this.listener.on('connection', (socket) => {
        visitors++;
        clearTimeout(leaving);
        socket.on('close', () => {
          if (--visitors === 0) leaving = setTimeout(resolve, lingerMs);
        });
      });
    });
  }

  /** Gives the port. */
  async open({ address, port }: Endpoint = { address: '0.0.0.0', port: Port.desk }): Promise<number> {
    await once(this.listener.listen(port, address), 'listening');
    return (this.listener.address() as AddressInfo).port;
  }

  close(): void {
    this.listener.close();
  }

  private serve(socket: Socket): void {
    createInterface(socket)
      .on('line', (question) => socket.write(`${JSON.stringify(this.answer(question) ?? null)}\n`))
      .on('error', () => socket.destroy());
  }

  private answer(question: string): PlayerReport | SentDatagram[] | undefined {
    if (question !== 'capture') return this.answers?.report();
    return this.answers?.capture()?.map((datagram) => ({ ...datagram, payload: datagram.payload.toString('base64') }));
  }
}

/** A connection to a desk. Ask one thing at a time. */
export class Visit {
  /** Resolves when the host has gone. */
  readonly ended: Promise<void>;
  private readonly lines: AsyncIterator<string, undefined>;

  private constructor(
    private readonly socket: Socket,
    private readonly label: string,
  ) {
    this.ended = new Promise((resolve) => socket.once('close', () => resolve()));
    this.lines = createInterface(socket)[Symbol.asyncIterator]();
  }

  /** Visits every replica of every host. */
  static async all(hosts: readonly string[]): Promise<Visit[]> {
    const signal = AbortSignal.timeout(OPENING_MS);
    const visits: Visit[] = [];
    for (const host of hosts) {
      // A service that is scaled to nothing has no name.
      const replicas = await lookup(host, { all: true, family: 4 }).catch(() => []);
      for (const address of new Set(replicas.map(({ address }) => address))) {
        visits.push(await Visit.to(host, { address, port: Port.desk }, signal));
      }
    }
    return visits;
  }

  /** Waits for the desk to open, until `signal` aborts. */
  static async to(host: string, { address, port }: Endpoint, signal: AbortSignal): Promise<Visit> {
    const label = `The ${host} at ${address}`;
    for (;;) {
      const socket = connect(port, address);
      try {
        await once(socket, 'connect', { signal });
        return new Visit(socket, label);
      } catch (error) {
        socket.destroy();
        if (signal.aborted) throw new Error(`${label} does not answer.`, { cause: error });
        await sleep(RETRY_MS);
      }
    }
  }

  /** Null from the server. */
  report(): Promise<PlayerReport | null> {
    return this.ask('report');
  }

  async capture(): Promise<Datagram[]> {
    const sent = await this.ask<SentDatagram[]>('capture');
    if (!sent) throw new Error(`${this.label} has played for too long to keep its capture.`);
    return sent.map((datagram) => ({ ...datagram, payload: Buffer.from(datagram.payload, 'base64') }));
  }

  leave(): void {
    this.socket.destroy();
  }

  private async ask<Answer>(question: string): Promise<Answer | null> {
    this.socket.write(`${question}\n`);
    const line = await Promise.race([this.lines.next().catch(() => {}), this.ended]);
    if (!line?.value) throw new Error(`${this.label} has left the match.`);
    return JSON.parse(line.value) as Answer | null;
  }
}
