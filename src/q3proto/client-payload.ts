import { BitReader, BitWriter } from './bits';
import type { CommandRing } from './command-ring';
import { ClientOp } from './opcodes';
import { ProtocolError } from './protocol-error';
import type { ClientMessage, ClientVoice, ReliableCommand, Usercmd } from './types';
import { readUsercmds, usercmdKey, writeUsercmds } from './usercmds';
import { readClientVoice, writeClientVoice } from './voice';

/** Around a map change two gamestates' feeds are in use, so a function may choose by the message's header. */
export type ChecksumFeed = number | ((serverId: number, messageAck: number) => number);

/** Reads a client's payloads. Each stands alone, given the server's commands. */
export class ClientPayloadDecoder {
  /** Bits read so far, by what they carried. */
  readonly bits = { commands: 0, usercmds: 0, voice: 0 };

  constructor(private readonly serverCommands: CommandRing) {}

  decode(payload: Uint8Array, checksumFeed: ChecksumFeed): ClientMessage {
    const bits = new BitReader(payload);
    const serverId = bits.int(32);
    const messageAck = bits.int(32);
    const commandAck = bits.int(32);
    const commands: ReliableCommand[] = [];
    const voice: ClientVoice[] = [];
    let usercmds: Usercmd[] = [];
    let noDelta = false;

    for (let op = bits.byte(); op !== ClientOp.end; op = bits.byte()) {
      const start = bits.position;
      switch (op) {
        case ClientOp.nop:
          break;
        case ClientOp.command:
          commands.push({ number: bits.int(32), text: bits.string() });
          this.bits.commands += bits.position - start;
          break;
        case ClientOp.speex:
        case ClientOp.opus:
          voice.push(readClientVoice(bits, op === ClientOp.speex ? 'speex' : 'opus'));
          this.bits.voice += bits.position - start;
          break;
        case ClientOp.move:
        case ClientOp.moveNoDelta: {
          const feed = typeof checksumFeed === 'number' ? checksumFeed : checksumFeed(serverId, messageAck);
          usercmds = readUsercmds(bits, usercmdKey(feed, messageAck, this.serverCommands.get(commandAck)));
          noDelta = op === ClientOp.moveNoDelta;
          this.bits.usercmds += bits.position - start;
          break;
        }
        default:
          throw new ProtocolError(`unknown client operation ${op}`);
      }
    }
    return { serverId, messageAck, commandAck, commands, voice, usercmds, noDelta };
  }
}

export function encodeClientPayload(message: ClientMessage, checksumFeed: number, serverCommands: CommandRing): Buffer {
  const bits = new BitWriter();
  bits.int(message.serverId, 32);
  bits.int(message.messageAck, 32);
  bits.int(message.commandAck, 32);
  for (const { number, text } of message.commands) {
    bits.byte(ClientOp.command);
    bits.int(number, 32);
    bits.string(text);
  }
  for (const voice of message.voice) {
    bits.byte(ClientOp[voice.codec]);
    writeClientVoice(bits, voice);
  }
  if (message.usercmds.length > 0) {
    const key = usercmdKey(checksumFeed, message.messageAck, serverCommands.get(message.commandAck));
    bits.byte(message.noDelta ? ClientOp.moveNoDelta : ClientOp.move);
    writeUsercmds(bits, message.usercmds, key);
  }
  bits.byte(ClientOp.end);
  return bits.finish();
}
