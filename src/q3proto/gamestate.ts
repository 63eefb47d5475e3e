import { type BitReader, BitWriter } from './bits';
import { Limit } from './constants';
import { ENTITY_NUMBER_BITS, readEntity, writeEntity } from './delta';
import { EMPTY_ENTITY } from './empty';
import { ServerOp } from './opcodes';
import { ProtocolError } from './protocol-error';
import type { EntityState, Gamestate } from './types';

export function readGamestate(bits: BitReader): Gamestate {
  const serverCommandSequence = bits.int(32);
  const configstrings = new Map<number, string>();
  const baselines = new Map<number, EntityState>();
  for (let op = bits.byte(); op !== ServerOp.end; op = bits.byte()) {
    if (op === ServerOp.configstring) {
      const index = bits.int(16);
      if (index >= Limit.configstrings) throw new ProtocolError(`configstring ${index} does not exist`);
      configstrings.set(index, bits.string(Limit.bigStringChars));
    } else if (op === ServerOp.baseline) {
      const number = bits.int(ENTITY_NUMBER_BITS);
      const baseline = readEntity(bits, number, EMPTY_ENTITY);
      if (baseline) baselines.set(number, baseline);
    } else {
      throw new ProtocolError(`unknown operation ${op} in a gamestate`);
    }
  }
  return { serverCommandSequence, configstrings, baselines, clientNum: bits.int(32), checksumFeed: bits.int(32) };
}

export function writeGamestate(bits: BitWriter, gamestate: Gamestate): void {
  bits.int(gamestate.serverCommandSequence, 32);
  for (const [index, text] of gamestate.configstrings) {
    bits.byte(ServerOp.configstring);
    bits.int(index, 16);
    bits.string(text, Limit.bigStringChars);
  }
  for (const baseline of gamestate.baselines.values()) {
    bits.byte(ServerOp.baseline);
    writeEntity(bits, EMPTY_ENTITY, baseline, true);
  }
  bits.byte(ServerOp.end);
  bits.int(gamestate.clientNum, 32);
  bits.int(gamestate.checksumFeed, 32);
}

/** What a gamestate takes of its message, configstrings aside. */
export function baselineBytes(gamestate: Gamestate): number {
  const bits = new BitWriter();
  writeGamestate(bits, { ...gamestate, configstrings: new Map() });
  return bits.finish().length;
}
