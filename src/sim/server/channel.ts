import {
  type ChannelKeys,
  type ClientMessage,
  ClientMessageReader,
  CommandRing,
  Limit,
  ProtocolError,
  type ReliableCommand,
  type ServerContent,
  type ServerMessage,
  ServerMessageWriter,
} from '../../q3proto';
import { type EventLoop, HEADER_BYTES } from '../../virtual';
import { ScoreboardPing } from './scoreboard-ping';

export type Transmit = (datagram: Buffer, message: ServerMessage) => void;

/**
 * The server's end of one connection. `ServerEnd` is kinder than a real server: it acknowledges commands that came
 * under an old serverId, and holds its own back rather than overflow. Those are the cases that the model is for.
 */
export class Channel {
  /** Bytes a second. */
  rate = 3000;
  /** The last message sent. */
  sequence = 0;
  /** The last of the client's commands that was executed. */
  commandAck = 0;
  deltaAck: number | undefined;
  readonly ping = new ScoreboardPing();
  private readonly reader: ClientMessageReader;
  private readonly writer: ServerMessageWriter;
  private pending: ReliableCommand[] = [];
  private lastQueued = 0;
  private busyUntil = 0;

  constructor(
    keys: ChannelKeys,
    private readonly loop: EventLoop,
    private readonly transmit: Transmit,
  ) {
    const rings = { client: new CommandRing(), server: new CommandRing() };
    this.reader = new ClientMessageReader(keys, rings);
    this.writer = new ServerMessageWriter(keys, rings);
  }

  /** The rate allows nothing more yet. */
  get busy(): boolean {
    return this.loop.now < this.busyUntil;
  }

  get unacknowledgedCommands(): number {
    return this.pending.length;
  }

  /** Commands that were executed before are still in the message. */
  receive(datagram: Buffer, checksumFeed: number): ClientMessage | undefined {
    const arrival = this.reader.receive(datagram, checksumFeed);
    if (arrival.kind !== 'message') return undefined;
    const { commandAck, messageAck } = arrival.message;
    if (messageAck < 0 || commandAck > this.lastQueued || commandAck <= this.lastQueued - Limit.reliableRing) {
      return undefined;
    }
    if (this.pending.length > 0) this.pending = this.pending.filter(({ number }) => number > commandAck);
    return arrival.message;
  }

  /** False if the ring is full. */
  queueCommand(text: string): boolean {
    if (this.pending.length === Limit.reliableRing) return false;
    this.pending.push({ number: ++this.lastQueued, text });
    return true;
  }

  forgetCommands(): void {
    this.lastQueued -= this.pending.splice(0).length;
  }

  /** False if the message is too large, and so was not sent. */
  send({ gamestate, snapshot, downloads = [] }: ServerContent): boolean {
    const message = {
      commandAck: this.commandAck,
      commands: downloads.length > 0 ? [] : [...this.pending],
      gamestate: gamestate && { ...gamestate, serverCommandSequence: this.lastQueued },
      snapshot,
      downloads,
      voice: [],
    };
    try {
      for (const datagram of this.writer.write(this.sequence + 1, message, this.deltaAck)) this.pace(datagram, message);
    } catch (error) {
      if (error instanceof ProtocolError) return false;
      throw error;
    }
    this.sequence++;
    return true;
  }

  private pace(datagram: Buffer, message: ServerMessage): void {
    const leavesAt = Math.max(this.loop.now, this.busyUntil);
    this.loop.at(leavesAt, () => this.transmit(datagram, message));
    this.busyUntil = leavesAt + ((datagram.length + HEADER_BYTES) * 1000) / this.rate;
  }
}
