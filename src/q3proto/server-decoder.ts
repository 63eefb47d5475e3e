import { BitReader } from './bits';
import { Limit } from './constants';
import { readPlayerState } from './delta';
import { blockPosition, readDownload } from './download';
import { EMPTY_PLAYERSTATE } from './empty';
import { readEntities } from './entity-list';
import { readGamestate } from './gamestate';
import { ServerOp } from './opcodes';
import { ProtocolError } from './protocol-error';
import { SequenceRing } from './sequence-ring';
import type { Download, Gamestate, ReliableCommand, ServerMessage, ServerVoice, Snapshot } from './types';
import { readServerVoice } from './voice';

/** Reads a server's payloads in order, as a channel or a demo delivers them. */
export class ServerPayloadDecoder {
  gamestate: Gamestate | undefined;
  /** Bits read so far, by what they carried. */
  readonly bits = { commands: 0, gamestates: 0, playerstates: 0, entities: 0, downloads: 0, voice: 0 };
  /** The last message's distance to its delta base: 0 if it had none, or no snapshot. */
  deltaDistance = 0;
  private readonly snapshots = new SequenceRing<Snapshot>();
  private downloadPosition = 0;

  /** Throws ProtocolError, and then later messages read as if this one had been lost. */
  decode(sequence: number, payload: Uint8Array): ServerMessage {
    const bits = new BitReader(payload);
    const commandAck = bits.int(32);
    const commands: ReliableCommand[] = [];
    const downloads: Download[] = [];
    const voice: ServerVoice[] = [];
    let gamestate: Gamestate | undefined;
    let snapshot: Snapshot | undefined;
    let { downloadPosition } = this;
    this.deltaDistance = 0;

    for (let op = bits.byte(); op !== ServerOp.end; op = bits.byte()) {
      const start = bits.position;
      switch (op) {
        case ServerOp.nop:
          break;
        case ServerOp.command:
          commands.push({ number: bits.int(32), text: bits.string() });
          this.bits.commands += bits.position - start;
          break;
        case ServerOp.gamestate:
          gamestate = readGamestate(bits);
          snapshot = undefined;
          this.bits.gamestates += bits.position - start;
          break;
        case ServerOp.snapshot:
          snapshot = this.readSnapshot(bits, sequence, gamestate);
          break;
        case ServerOp.download: {
          const download = readDownload(bits, downloadPosition);
          downloadPosition = blockPosition(download.block, downloadPosition);
          downloads.push(download);
          this.bits.downloads += bits.position - start;
          break;
        }
        case ServerOp.speex:
        case ServerOp.opus:
          voice.push(readServerVoice(bits, op === ServerOp.speex ? 'speex' : 'opus'));
          this.bits.voice += bits.position - start;
          break;
        default:
          throw new ProtocolError(`unknown server operation ${op}`);
      }
    }

    if (gamestate) {
      this.gamestate = gamestate;
      this.snapshots.clear();
    }
    if (snapshot) this.snapshots.set(sequence, snapshot);
    this.downloadPosition = downloadPosition;
    return { commandAck, commands, gamestate, snapshot, downloads, voice };
  }

  holdsSnapshot(sequence: number): boolean {
    return this.snapshots.get(sequence) !== undefined;
  }

  /** The client has asked for a file, so the next block 0 carries a size. */
  expectDownload(): void {
    this.downloadPosition = 0;
  }

  /** A snapshot whose base is gone still has to be read, to find what follows it. */
  private readSnapshot(bits: BitReader, sequence: number, newGamestate: Gamestate | undefined): Snapshot | undefined {
    const start = bits.position;
    const serverTime = bits.int(32);
    const distance = bits.byte();
    const snapFlags = bits.byte();
    const areaBytes = bits.byte();
    if (areaBytes > Limit.areamaskBytes) throw new ProtocolError(`area mask of ${areaBytes} bytes`);
    const areamask = bits.bytes(areaBytes);

    const base = distance > 0 && !newGamestate ? this.snapshots.get(sequence - distance) : undefined;
    const ps = readPlayerState(bits, base?.ps ?? EMPTY_PLAYERSTATE);
    const entitiesStart = bits.position;
    const entities = readEntities(bits, base?.entities ?? [], (newGamestate ?? this.gamestate)?.baselines);
    this.bits.playerstates += entitiesStart - start;
    this.bits.entities += bits.position - entitiesStart;
    this.deltaDistance = distance;
    return base || distance === 0 ? { serverTime, snapFlags, areamask, ps, entities } : undefined;
  }
}
