import type { Endpoint } from '../../src/common';
import type { Datagram } from '../../src/capture';
import {
  ClientMessageWriter,
  CommandRing,
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EMPTY_USERCMD,
  ServerMessageWriter,
  writeConnect,
  writeConnectionless,
  type Framing,
  type ReliableCommand,
  type ServerMessage,
} from '../../src/q3proto';

export const CLIENT = { address: '192.0.2.7', port: 40001 };
export const SERVER = { address: '198.51.100.1', port: 31000 };

interface Options {
  framing?: Framing;
  client?: Endpoint;
  server?: Endpoint;
  challenge?: number;
  userinfo?: string;
  timeMs?: number;
}

/** Both ends of a made-up connection, and the datagrams that pass between them. */
export class ScriptedConnection {
  readonly datagrams: Datagram[] = [];
  client: Endpoint;
  timeMs: number;
  private readonly server: Endpoint;
  private readonly down: ServerMessageWriter;
  private readonly up: ClientMessageWriter;
  private readonly sent = { messages: 0, commands: 0, serverId: 0 };
  private readonly clientSent = { messages: 0, commands: 0, serverId: 0 };

  constructor({
    framing = 'legacy',
    client = CLIENT,
    server = SERVER,
    challenge = -99,
    userinfo = '\\name\\me',
    timeMs = 1.7e12,
  }: Options = {}) {
    const keys = { framing, challenge, qport: client.port ^ 1 };
    const rings = { client: new CommandRing(), server: new CommandRing() };
    [this.client, this.server, this.timeMs] = [client, server, timeMs];
    this.down = new ServerMessageWriter(keys, rings);
    this.up = new ClientMessageWriter(keys, rings);
    this.toServer([writeConnectionless('getchallenge 1 Quake3Arena')]);
    this.toClient([writeConnectionless(`challengeResponse ${challenge} 1 71`)]);
    this.toServer([writeConnect(`${userinfo}\\qport\\${keys.qport}\\challenge\\${challenge}`)]);
    this.toClient([writeConnectionless(`connectResponse ${challenge}`)]);
  }

  /** The gamestate is long enough to need fragments. The client goes on with the old one until `loaded`. */
  gamestate(map: string, playerName = 'me'): this {
    const serverId = ++this.sent.serverId;
    const configstrings = new Map([
      [0, `\\mapname\\${map}\\sv_hostname\\${playerName}'s server`],
      [1, `\\sv_serverid\\${serverId}`],
      [2, 'filler '.repeat(400)],
      [547, `n\\${playerName}\\t\\0`],
    ]);
    const gamestate = {
      serverCommandSequence: this.sent.commands,
      configstrings,
      baselines: new Map(),
      clientNum: 3,
      checksumFeed: serverId * 7919,
    };
    return this.serverSends({ gamestate });
  }

  loaded(): this {
    this.clientSent.serverId = this.sent.serverId;
    return this;
  }

  /** Each round is a move and a snapshot. */
  play(rounds: number): this {
    for (let round = 0; round < rounds; round++) this.clientSends().snapshot();
    return this;
  }

  snapshot(commands: ReliableCommand[] = [], snapFlags = 0): this {
    const n = this.sent.messages + 1;
    const ps = { ...EMPTY_PLAYERSTATE, origin: [n, 0.5, -24] as const };
    const entities = [{ ...EMPTY_ENTITY, number: 9, time: n }];
    return this.serverSends({
      commands,
      snapshot: { serverTime: n * 50, snapFlags, areamask: Uint8Array.of(0), ps, entities },
    });
  }

  /** Sent twice, as when the first ack is still under way. */
  serverCommand(text: string): this {
    const commands = [{ number: ++this.sent.commands, text }];
    return this.snapshot(commands).snapshot(commands);
  }

  clientCommand(text: string): this {
    const commands = [{ number: ++this.clientSent.commands, text }];
    return this.clientSends(commands).clientSends(commands);
  }

  toServer(payloads: Buffer[]): this {
    for (const payload of payloads)
      this.datagrams.push({ timeMs: (this.timeMs += 25), from: this.client, to: this.server, payload });
    return this;
  }

  toClient(payloads: Buffer[]): this {
    for (const payload of payloads)
      this.datagrams.push({ timeMs: (this.timeMs += 25), from: this.server, to: this.client, payload });
    return this;
  }

  private serverSends(content: Partial<ServerMessage>): this {
    const message = { commandAck: this.clientSent.commands, commands: [], downloads: [], voice: [], ...content };
    return this.toClient(this.down.write(++this.sent.messages, message, undefined));
  }

  private clientSends(commands: ReliableCommand[] = []): this {
    const { serverId } = this.clientSent;
    const usercmds = [{ ...EMPTY_USERCMD, serverTime: this.sent.messages * 50, forwardmove: 127 }];
    const message = {
      serverId,
      messageAck: this.sent.messages,
      commandAck: this.sent.commands,
      commands,
      voice: [],
      usercmds,
      noDelta: false,
    };
    return this.toServer(this.up.write(++this.clientSent.messages, message, serverId * 7919));
  }
}

export const plainConnection = (options?: Options): ScriptedConnection =>
  new ScriptedConnection(options).gamestate('arena').loaded().play(10);
