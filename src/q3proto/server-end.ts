import { CommandQueue } from './command-queue';
import { CommandRing } from './command-ring';
import { ClientMessageReader, type Received, ServerMessageWriter } from './messages';
import type { ChannelKeys } from './netchan';
import type { ClientMessage, ServerMessage } from './types';

/** A gamestate's `serverCommandSequence` is replaced by that of this connection. */
export type ServerContent = Pick<Partial<ServerMessage>, 'gamestate' | 'snapshot' | 'downloads' | 'voice'>;

/** The server's end of a connection. It numbers messages, picks delta bases, and repeats commands until they arrive. */
export class ServerEnd {
  private readonly reader: ClientMessageReader;
  private readonly writer: ServerMessageWriter;
  private readonly commands = new CommandQueue();
  private commandAck = 0;
  private deltaAck: number | undefined;
  private checksumFeed = 0;
  /** The last message sent. */
  sequence = 0;
  /** The last message that the client has acknowledged. */
  messageAck = 0;

  constructor(keys: ChannelKeys) {
    const rings = { client: new CommandRing(), server: new CommandRing() };
    this.reader = new ClientMessageReader(keys, rings);
    this.writer = new ServerMessageWriter(keys, rings);
  }

  /**
   * The message holds only those commands that are new. Usercmds are read with the newest gamestate's key: a client
   * that is still on an older one also has an older serverId, and then its usercmds mean nothing anyway.
   */
  receive(datagram: Buffer): Received<ClientMessage> {
    const arrival = this.reader.receive(datagram, this.checksumFeed);
    if (arrival.kind !== 'message') return arrival;
    const { message } = arrival;
    const commands = message.commands.filter(({ number }) => number > this.commandAck);
    this.commandAck = commands.at(-1)?.number ?? this.commandAck;
    this.commands.acknowledge(message.commandAck);
    this.messageAck = Math.min(message.messageAck, this.sequence);
    if (message.usercmds.length > 0) this.deltaAck = message.noDelta ? undefined : message.messageAck;
    return commands.length === message.commands.length ? arrival : { ...arrival, message: { ...message, commands } };
  }

  queueCommand(text: string): void {
    this.commands.push(text);
  }

  /** Leaves out sequence numbers, as lost messages would. */
  skip(count: number): void {
    this.sequence += count;
  }

  send({ gamestate, snapshot, downloads = [], voice = [] }: ServerContent): Buffer[] {
    const commands = this.commands.outgoing();
    if (gamestate) this.checksumFeed = gamestate.checksumFeed;
    const message = {
      commandAck: this.commandAck,
      commands,
      gamestate: gamestate && { ...gamestate, serverCommandSequence: this.commands.lastSent },
      snapshot,
      downloads,
      voice,
    };
    return this.writer.write(++this.sequence, message, this.deltaAck);
  }
}
