// A .qvm file: eight little-endian words (magic, instruction count, code offset and length, data offset and length,
// literal length, bss length), then the code, the data and the literals.

import { checkLimit, QvmLimit } from './limits';
import { SHAPES } from './opcodes';
import { QvmError } from './types';

/** The second form adds a list of jump targets, which we have no need of. */
const MAGICS = [0x12721444, 0x12721445];
const HEADER_BYTES = 32;

/** The top of memory. The bss includes it. */
export const STACK_BYTES = 0x10000;

/** Code addresses are indices into `opcodes` and `immediates`. */
export interface Program {
  readonly opcodes: Uint8Array;
  readonly immediates: Int32Array;
  /** What memory starts with: the data, then the literals. */
  readonly image: Buffer;
  readonly dataBytes: number;
  /** A power of two. */
  readonly memoryBytes: number;
}

export const broken = (why: string): QvmError => new QvmError(`it is broken: ${why}`);

export const isQvm = (file: Buffer): boolean => file.length >= HEADER_BYTES && MAGICS.includes(file.readUInt32LE(0));

export function readProgram(file: Buffer): Program {
  checkLimit(file.length, QvmLimit.fileBytes, 'bytes');
  if (!isQvm(file)) throw new QvmError('it is not a QVM');
  const [count, codeOffset, codeBytes, dataOffset, dataBytes, literalBytes, bssBytes] = [1, 2, 3, 4, 5, 6, 7].map(
    (word) => file.readUInt32LE(4 * word),
  );
  checkLimit(count, QvmLimit.instructions, 'instructions');
  const usedBytes = dataBytes + literalBytes + Math.max(bssBytes, STACK_BYTES);
  checkLimit(usedBytes, QvmLimit.memoryBytes, 'bytes of memory');

  const section = (offset: number, length: number): Buffer => {
    if (offset + length > file.length) throw broken('the file is cut short');
    return file.subarray(offset, offset + length);
  };
  return {
    ...readCode(section(codeOffset, codeBytes), count),
    image: section(dataOffset, dataBytes + literalBytes),
    dataBytes,
    memoryBytes: 2 ** Math.ceil(Math.log2(usedBytes)),
  };
}

function readCode(code: Buffer, count: number): Pick<Program, 'opcodes' | 'immediates'> {
  const opcodes = new Uint8Array(count);
  const immediates = new Int32Array(count);
  for (let at = 0, offset = 0; at < count; at++) {
    if (offset >= code.length) throw broken('the code ends early');
    const opcode = code[offset++];
    if (opcode >= SHAPES.length) throw broken(`opcode ${opcode} is unknown`);
    const { immediateBytes } = SHAPES[opcode];
    if (offset + immediateBytes > code.length) throw broken('the code ends early');
    opcodes[at] = opcode;
    if (immediateBytes > 0) immediates[at] = immediateBytes === 1 ? code[offset] : code.readInt32LE(offset);
    offset += immediateBytes;
  }
  return { opcodes, immediates };
}
