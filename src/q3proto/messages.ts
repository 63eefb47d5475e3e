// Each direction of a connection from datagrams to messages and back: framing, scrambling and payload together. A
// reader and the writer of the opposite direction share their rings, into which each stores its own commands.

import { ClientPayloadDecoder, encodeClientPayload, type ChecksumFeed } from './client-payload';
import type { CommandRing, CommandRings } from './command-ring';
import { frameMessage, Reassembler, type ChannelKeys, type IgnoredReason } from './netchan';
import { ProtocolError } from './protocol-error';
import { scrambleClientPayload, scrambleServerPayload } from './scramble';
import { ServerPayloadDecoder } from './server-decoder';
import { ServerPayloadEncoder } from './server-encoder';
import type { ClientMessage, Gamestate, ServerMessage } from './types';

export type Received<Message> =
  | { kind: 'message'; sequence: number; message: Message }
  | { kind: 'fragment' }
  | { kind: 'ignored'; reason: IgnoredReason | 'unreadable' };

function receiveMessage<Message extends ServerMessage | ClientMessage>(
  channel: Reassembler,
  datagram: Buffer,
  ring: CommandRing,
  decode: (payload: Buffer, sequence: number) => Message,
): Received<Message> {
  const arrival = channel.receive(datagram);
  if (arrival.kind !== 'message') return arrival;
  try {
    const message = decode(arrival.payload, arrival.sequence);
    ring.store(message.commands);
    return { kind: 'message', sequence: arrival.sequence, message };
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    channel.retract();
    return { kind: 'ignored', reason: 'unreadable' };
  }
}

/** Reads what a server sends. Commands that the server repeats come out again. */
export class ServerMessageReader {
  readonly decoder = new ServerPayloadDecoder();
  private readonly channel: Reassembler;

  constructor(
    private readonly keys: ChannelKeys,
    private readonly rings: CommandRings,
  ) {
    this.channel = new Reassembler(keys, 'to-client');
  }

  get gamestate(): Gamestate | undefined {
    return this.decoder.gamestate;
  }

  receive(datagram: Buffer): Received<ServerMessage> {
    const { keys, rings } = this;
    return receiveMessage(this.channel, datagram, rings.server, (payload, sequence) => {
      if (keys.framing === 'legacy') scrambleServerPayload(payload, keys.challenge, sequence, rings.client);
      return this.decoder.decode(sequence, payload);
    });
  }

  holdsSnapshot(sequence: number): boolean {
    return this.decoder.holdsSnapshot(sequence);
  }

  expectDownload(): void {
    this.decoder.expectDownload();
  }
}

export class ServerMessageWriter {
  private readonly encoder = new ServerPayloadEncoder();

  constructor(
    private readonly keys: ChannelKeys,
    private readonly rings: CommandRings,
  ) {}

  /** `deltaAck` is the `messageAck` of the client's latest `move`, and undefined after a `moveNoDelta`. */
  write(sequence: number, message: ServerMessage, deltaAck: number | undefined): Buffer[] {
    const { keys, rings } = this;
    const payload = this.encoder.encode(sequence, message, deltaAck);
    rings.server.store(message.commands);
    if (keys.framing === 'legacy') scrambleServerPayload(payload, keys.challenge, sequence, rings.client);
    return frameMessage(keys, 'to-client', sequence, payload);
  }
}

/** Reads what a client sends. Commands and usercmds that the client repeats come out again. */
export class ClientMessageReader {
  readonly decoder: ClientPayloadDecoder;
  private readonly channel: Reassembler;

  constructor(
    private readonly keys: ChannelKeys,
    private readonly rings: CommandRings,
  ) {
    this.decoder = new ClientPayloadDecoder(rings.server);
    this.channel = new Reassembler(keys, 'to-server');
  }

  receive(datagram: Buffer, checksumFeed: ChecksumFeed): Received<ClientMessage> {
    const { keys, rings } = this;
    return receiveMessage(this.channel, datagram, rings.client, (payload) => {
      if (keys.framing === 'legacy') scrambleClientPayload(payload, keys.challenge, rings.server);
      return this.decoder.decode(payload, checksumFeed);
    });
  }
}

export class ClientMessageWriter {
  constructor(
    private readonly keys: ChannelKeys,
    private readonly rings: CommandRings,
  ) {}

  write(sequence: number, message: ClientMessage, checksumFeed: number): Buffer[] {
    const { keys, rings } = this;
    const payload = encodeClientPayload(message, checksumFeed, rings.server);
    rings.client.store(message.commands);
    if (keys.framing === 'legacy') scrambleClientPayload(payload, keys.challenge, rings.server);
    return frameMessage(keys, 'to-server', sequence, payload);
  }
}
