import {
  ClientMessageReader,
  ClientMessageWriter,
  CommandRing,
  frameMessage,
  ProtocolError,
  Reassembler,
  scrambleServerPayload,
  ServerPayloadDecoder,
  type ChannelKeys,
} from '../q3proto';
import { GameState } from './game-state';
import { redactCommand } from './passwords';

/**
 * Turns a connection's datagrams into those of the same connection had its client sent no password. In legacy framing
 * the client's commands are the key to the server's messages, so those are scrambled anew: left as they are, they would
 * not decode, and would give the old text away.
 */
export class RedactedChannel {
  private readonly serverCommands = new CommandRing();
  private readonly trueCommands = new CommandRing();
  private readonly redactedCommands = new CommandRing();
  private readonly reader: ClientMessageReader;
  private readonly writer: ClientMessageWriter;
  private readonly fragments: Reassembler;
  private readonly decoder = new ServerPayloadDecoder();
  private readonly game = new GameState();

  constructor(private readonly keys: ChannelKeys) {
    this.reader = new ClientMessageReader(keys, { client: this.trueCommands, server: this.serverCommands });
    this.writer = new ClientMessageWriter(keys, { client: this.redactedCommands, server: this.serverCommands });
    this.fragments = new Reassembler(keys, 'to-client');
  }

  toServer(datagram: Buffer): Buffer[] {
    const received = this.reader.receive(datagram, this.game.checksumFeed);
    if (received.kind !== 'message') return [];
    const { sequence, message } = received;
    const commands = message.commands.map(({ number, text }) => ({ number, text: redactCommand(text) }));
    return this.writer.write(sequence, { ...message, commands }, this.game.checksumFeed(message.serverId));
  }

  toClient(datagram: Buffer): Buffer[] {
    const rekeyed = this.rekey(datagram);
    return this.keys.framing === 'legacy' ? rekeyed : [datagram];
  }

  private rekey(datagram: Buffer): Buffer[] {
    const { keys } = this;
    // A whole message gets a reassembler of its own, so that one that comes late or twice stays in the recording.
    const isFragment = datagram.length >= 4 && datagram.readInt32LE(0) < 0;
    const channel = isFragment ? this.fragments : new Reassembler(keys, 'to-client');
    const arrival = channel.receive(datagram);
    if (arrival.kind !== 'message') return [];

    const { sequence, payload } = arrival;
    try {
      if (keys.framing === 'legacy') scrambleServerPayload(payload, keys.challenge, sequence, this.trueCommands);
      const message = this.decoder.decode(sequence, payload);
      this.serverCommands.store(message.commands);
      this.game.take(message);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      channel.retract();
      return [];
    }
    if (keys.framing !== 'legacy') return [];
    scrambleServerPayload(payload, keys.challenge, sequence, this.redactedCommands);
    return frameMessage(keys, 'to-client', sequence, payload);
  }
}
