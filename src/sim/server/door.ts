import {
  atoi,
  filterText,
  infoGet,
  Limit,
  readConnectionless,
  type ServerMessage,
  writeConnectionless,
} from '../../q3proto';
import type { Endpoint, Random } from '../../common';
import type { EventLoop } from '../../virtual';
import { Channel } from './channel';
import { Client } from './client';
import type { SharedServer } from './shared';

const PROTOCOL = 71;
/** `sv_reconnectlimit` */
const RECONNECT_MS = 3000;

/** `message` is what a sequenced datagram is part of. */
export type Send = (datagram: Buffer, to: Endpoint, message?: ServerMessage) => void;

interface Slots extends SharedServer {
  readonly clients: readonly Client[];
  readonly freeSlot: number;
  admit(client: Client): void;
}

/** The server's connectionless side: it hands out challenges and slots. */
export class Door {
  private readonly challenges = new Map<string, number>();

  constructor(
    private readonly server: Slots,
    private readonly loop: EventLoop,
    private readonly random: Random,
    private readonly send: Send,
  ) {}

  receive(datagram: Buffer, from: Endpoint): void {
    const { command, args } = readConnectionless(datagram);
    const answer =
      command === 'getchallenge'
        ? this.challenge(args, from)
        : command === 'connect' && this.connect(filterText(args[0] ?? ''), from);
    if (answer) this.send(writeConnectionless(answer), from);
  }

  private challenge([nonce = '0']: string[], { address, port }: Endpoint): string {
    const challenge = this.random.int(2 ** 32) | 0;
    this.challenges.set(`${address}:${port}`, challenge);
    return `challengeResponse ${challenge} ${atoi(nonce)} ${PROTOCOL}`;
  }

  private connect(userinfo: string, from: Endpoint): string | undefined {
    const { server } = this;
    const challenge = atoi(infoGet(userinfo, 'challenge'));
    const qport = atoi(infoGet(userinfo, 'qport')) & 0xffff;
    const former = server.clients.find(
      ({ origin }) => origin.address === from.address && (origin.qport === qport || origin.port === from.port),
    );
    if (former && server.now - former.connectedAt < RECONNECT_MS) return undefined;
    if (challenge !== this.challenges.get(`${from.address}:${from.port}`)) {
      return 'print\nNo or bad challenge for your address.\n';
    }
    const slot = former?.slot ?? server.freeSlot;
    if (slot >= Limit.clients) return 'print\nServer is full.\n';

    const keys = { framing: server.options.framing ?? 'legacy', challenge, qport };
    const channel = new Channel(keys, this.loop, (datagram, message) => this.send(datagram, from, message));
    const client = new Client(server, slot, { ...from, qport }, channel);
    if (!client.setUserinfo(userinfo)) return 'print\nUserinfo string length exceeded.\n';
    server.admit(client);
    return `connectResponse ${challenge}`;
  }
}
