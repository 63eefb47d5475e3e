import { BitWriter } from './bits';
import { Limit } from './constants';
import { writePlayerState } from './delta';
import { writeDownload } from './download';
import { EMPTY_PLAYERSTATE } from './empty';
import { writeEntities } from './entity-list';
import { writeGamestate } from './gamestate';
import { ServerOp } from './opcodes';
import { ProtocolError } from './protocol-error';
import { SequenceRing } from './sequence-ring';
import type { Gamestate, ServerMessage, Snapshot } from './types';
import { writeServerVoice } from './voice';

const MAX_DELTA_DISTANCE = Limit.snapshotRing - 4;

/** id's 1.32 client keeps this many entity states over all its snapshots, and refuses a base within 128 of the end. */
const ENTITY_RING = 2048;
const ENTITY_RING_MARGIN = 128;

/** Writes a server's payloads in order, and remembers their snapshots as delta bases. */
export class ServerPayloadEncoder {
  private baselines: Gamestate['baselines'] | undefined;
  private readonly sent = new SequenceRing<{ snapshot: Snapshot; entitiesBefore: number }>();
  private entitiesSent = 0;

  /**
   * `deltaAck` is the message that the client holds. It becomes the delta base if the client can still use it.
   * Throws ProtocolError if the message does not fit, and then nothing is remembered of it.
   */
  encode(sequence: number, message: ServerMessage, deltaAck: number | undefined): Buffer {
    const { gamestate, snapshot } = message;
    const baselines = gamestate?.baselines ?? this.baselines;
    const bits = new BitWriter();
    bits.int(message.commandAck, 32);
    for (const { number, text } of message.commands) {
      bits.byte(ServerOp.command);
      bits.int(number, 32);
      bits.string(text);
    }
    if (gamestate) {
      bits.byte(ServerOp.gamestate);
      writeGamestate(bits, gamestate);
    }
    if (snapshot) {
      const distance = gamestate || deltaAck === undefined ? 0 : sequence - deltaAck;
      const base = this.usableBase(sequence, distance, snapshot);
      bits.byte(ServerOp.snapshot);
      writeSnapshotHeader(bits, snapshot, base ? distance : 0);
      writePlayerState(bits, base?.ps ?? EMPTY_PLAYERSTATE, snapshot.ps);
      writeEntities(bits, base?.entities ?? [], snapshot.entities, baselines);
    }
    for (const download of message.downloads) {
      bits.byte(ServerOp.download);
      writeDownload(bits, download);
    }
    for (const voice of message.voice) {
      bits.byte(ServerOp[voice.codec]);
      writeServerVoice(bits, voice);
    }
    bits.byte(ServerOp.end);
    const payload = bits.finish();

    this.baselines = baselines;
    if (gamestate) this.sent.clear();
    // Acknowledgements only rise. At a snapshot a frame, keeping the older ones was much of the garbage collector's work.
    else if (deltaAck !== undefined && deltaAck < sequence) this.sent.forgetBefore(deltaAck);
    if (snapshot) {
      this.sent.set(sequence, { snapshot, entitiesBefore: this.entitiesSent });
      this.entitiesSent += snapshot.entities.length;
    }
    return payload;
  }

  private usableBase(sequence: number, distance: number, next: Snapshot): Snapshot | undefined {
    const base = distance > 0 && distance <= MAX_DELTA_DISTANCE ? this.sent.get(sequence - distance) : undefined;
    if (!base) return undefined;
    const ringUse = this.entitiesSent - base.entitiesBefore + Math.max(next.entities.length, ENTITY_RING_MARGIN);
    return ringUse <= ENTITY_RING ? base.snapshot : undefined;
  }
}

function writeSnapshotHeader(bits: BitWriter, { serverTime, snapFlags, areamask }: Snapshot, distance: number): void {
  if (areamask.length > Limit.areamaskBytes) throw new ProtocolError(`area mask of ${areamask.length} bytes`);
  bits.int(serverTime, 32);
  bits.byte(distance);
  bits.byte(snapFlags);
  bits.byte(areamask.length);
  bits.bytes(areamask);
}
