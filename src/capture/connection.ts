import {
  ClientMessageReader,
  CommandRing,
  ServerMessageReader,
  tokenize,
  type ClientMessage,
  type Configstrings,
  type Connectionless,
  type Direction,
  type Framing,
  type ServerMessage,
} from '../q3proto';
import type { Opening } from './connection-table';
import type { Endpoint } from '../common';
import type { Datagram } from './datagram';
import { GameState, NewCommands } from './game-state';
import { Traffic } from './traffic';

/** One object for the life of a connection, always showing its present state. */
export interface ObservedConnection {
  /** Counts from 0 in the order of opening. */
  readonly id: number;
  readonly client: Endpoint;
  readonly server: Endpoint;
  readonly framing: Framing;
  /** From `connect` or the latest `userinfo` command. It may hold a password. */
  readonly userinfo: string;
  readonly configstrings: Configstrings;
  readonly clientNum: number | undefined;
  /** Another connection has taken its place, or it has timed out. */
  readonly ended: boolean;
  readonly traffic: { readonly toClient: Readonly<Traffic>; readonly toServer: Readonly<Traffic> };
}

/** Messages hold only the commands not seen before. Usercmds are as in the packet, repeats included. */
export type Observation = { readonly connection: ObservedConnection; readonly timeMs: number } & (
  | { readonly kind: 'server'; readonly sequence: number; readonly message: ServerMessage }
  | { readonly kind: 'client'; readonly sequence: number; readonly message: ClientMessage }
  | { readonly kind: 'connectionless'; readonly direction: Direction; readonly packet: Connectionless }
);

/** Decodes both directions of one connection. */
export class DecodedConnection implements ObservedConnection {
  readonly client: Endpoint;
  readonly server: Endpoint;
  readonly framing: Framing;
  userinfo: string;
  ended = false;
  readonly traffic: { toClient: Traffic; toServer: Traffic };
  private readonly fromServer: ServerMessageReader;
  private readonly fromClient: ClientMessageReader;
  private readonly game = new GameState();
  private readonly clientCommands = new NewCommands();

  constructor(
    readonly id: number,
    { client, server, userinfo, keys }: Opening,
  ) {
    const rings = { client: new CommandRing(), server: new CommandRing() };
    this.client = client;
    this.server = server;
    this.framing = keys.framing;
    this.userinfo = userinfo;
    this.fromServer = new ServerMessageReader(keys, rings);
    this.fromClient = new ClientMessageReader(keys, rings);
    this.traffic = {
      toClient: new Traffic(this.fromServer.decoder.bits),
      toServer: new Traffic(this.fromClient.decoder.bits),
    };
  }

  get configstrings(): Configstrings {
    return this.game.configstrings;
  }

  get clientNum(): number | undefined {
    return this.game.clientNum;
  }

  seeFromServer(datagram: Datagram): Observation | undefined {
    const received = this.fromServer.receive(datagram.payload);
    this.traffic.toClient.count(datagram, received);
    if (received.kind !== 'message') return undefined;
    const message = this.game.take(received.message);
    return { connection: this, timeMs: datagram.timeMs, kind: 'server', sequence: received.sequence, message };
  }

  seeFromClient(datagram: Datagram): Observation | undefined {
    const received = this.fromClient.receive(datagram.payload, this.game.checksumFeed);
    this.traffic.toServer.count(datagram, received);
    if (received.kind !== 'message') return undefined;
    const commands = this.clientCommands.of(received.message.commands);
    for (const { text } of commands) {
      const [name, argument = ''] = tokenize(text);
      if (name === 'userinfo') this.userinfo = argument;
      if (name === 'download') this.fromServer.expectDownload();
    }
    const repeats = commands.length < received.message.commands.length;
    const message = repeats ? { ...received.message, commands } : received.message;
    return { connection: this, timeMs: datagram.timeMs, kind: 'client', sequence: received.sequence, message };
  }
}
