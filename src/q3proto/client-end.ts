import { CommandQueue } from './command-queue';
import { CommandRing } from './command-ring';
import { ClientMessageWriter, type Received, ServerMessageReader } from './messages';
import type { ChannelKeys } from './netchan';
import type { ClientVoice, ServerMessage, Usercmd } from './types';

export interface ClientPacket {
  readonly serverId: number;
  readonly usercmds: readonly Usercmd[];
  /** By default the newest message received. */
  readonly messageAck?: number;
  readonly voice?: readonly ClientVoice[];
}

/** The client's end of a connection. It numbers messages, acknowledges, and repeats commands until they arrive. */
export class ClientEnd {
  private readonly reader: ServerMessageReader;
  private readonly writer: ClientMessageWriter;
  private readonly commands = new CommandQueue();
  private sequence = 0;
  private messageAck = 0;
  private commandAck = 0;

  constructor(keys: ChannelKeys) {
    const rings = { client: new CommandRing(), server: new CommandRing() };
    this.reader = new ServerMessageReader(keys, rings);
    this.writer = new ClientMessageWriter(keys, rings);
  }

  /** The message holds only those commands that are new. */
  receive(datagram: Buffer): Received<ServerMessage> {
    const arrival = this.reader.receive(datagram);
    if (arrival.kind !== 'message') return arrival;
    const { message } = arrival;
    const commands = message.commands.filter(({ number }) => number > this.commandAck);
    this.commandAck = message.gamestate?.serverCommandSequence ?? commands.at(-1)?.number ?? this.commandAck;
    this.messageAck = arrival.sequence;
    this.commands.acknowledge(message.commandAck);
    return commands.length === message.commands.length ? arrival : { ...arrival, message: { ...message, commands } };
  }

  queueCommand(text: string): void {
    if (text.startsWith('download ')) this.reader.expectDownload();
    this.commands.push(text);
  }

  /** Leaves out sequence numbers, as lost messages would. */
  skip(count: number): void {
    this.sequence += count;
  }

  send({ serverId, usercmds, messageAck = this.messageAck, voice = [] }: ClientPacket): Buffer[] {
    const message = {
      serverId,
      messageAck,
      commandAck: this.commandAck,
      commands: this.commands.outgoing(),
      voice,
      usercmds,
      // The server does not check that we hold what we acknowledge, and would build on it.
      noDelta: !this.reader.holdsSnapshot(messageAck),
    };
    return this.writer.write(++this.sequence, message, this.reader.gamestate?.checksumFeed ?? 0);
  }
}
