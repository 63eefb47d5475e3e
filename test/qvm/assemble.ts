// A tiny assembler. Words are separated by spaces; `name:` is a label, and `;` begins a comment. An immediate is a
// number, a label, a float such as `1.5f`, a "string" without spaces, or `$NAME` for that system call.

import { STACK_BYTES } from '../../src/qvm/file';
import { Call } from '../../src/qvm/engine/calls';
import { Op, type OpName, SHAPES } from '../../src/qvm/opcodes';

/** Strings are put from here up. */
const LITERALS = 1024;

export const bitsOf = (float: number): number => new Int32Array(Float32Array.of(float).buffer)[0];
export const floatOf = (bits: number): number => new Float32Array(Int32Array.of(bits).buffer)[0];

export interface Layout {
  /** Immediates for the first words of memory. */
  data?: readonly string[];
  /** Besides the stack. */
  bssBytes?: number;
}

export function assemble(source: string, { data = [], bssBytes = 0 }: Layout = {}): Buffer {
  const words = source.replace(/;.*/g, '').split(/\s+/).filter(Boolean);
  const labels = new Map<string, number>();
  const instructions: { opcode: number; immediate?: string }[] = [];
  for (let i = 0; i < words.length; i++) {
    const opcode = Op[words[i] as OpName];
    if (words[i].endsWith(':')) labels.set(words[i].slice(0, -1), instructions.length);
    else if (opcode === undefined) throw new Error(`${words[i]} is no instruction`);
    else instructions.push({ opcode, immediate: SHAPES[opcode].immediateBytes ? words[++i] : undefined });
  }

  let literals = '';
  const valueOf = (word: string): number => {
    if (word.startsWith('"')) return LITERALS + (literals += `${word.slice(1, -1)}\0`).length - word.length + 1;
    if (word.startsWith('$')) return -1 - Call[word.slice(1) as keyof typeof Call];
    const value = labels.get(word) ?? (/^-?[\d.]+f$/.test(word) ? bitsOf(parseFloat(word)) : Number(word));
    if (Number.isNaN(value)) throw new Error(`${word} has no value`);
    return value;
  };
  const ints = (values: readonly number[]): Buffer => Buffer.from(Int32Array.from(values).buffer);
  const code = Buffer.concat(
    instructions.flatMap(({ opcode, immediate }) => [
      Buffer.of(opcode),
      ints([immediate ? valueOf(immediate) : 0]).subarray(0, SHAPES[opcode].immediateBytes),
    ]),
  );
  const image = Buffer.concat([ints(data.map(valueOf))], LITERALS);
  const sizes = [instructions.length, 32, code.length, 32 + code.length, LITERALS, literals.length];
  return Buffer.concat([
    ints([0x12721444, ...sizes, STACK_BYTES + bssBytes]),
    code,
    image,
    Buffer.from(literals, 'latin1'),
  ]);
}

/** A call with these arguments, each of which is code that pushes one value. It leaves the result. */
export const call = (target: string, ...args: string[]): string =>
  `${args.map((arg, i) => `${arg} ARG ${8 + 4 * i}`).join(' ')} CONST ${target} CALL`;

/** The same with immediates for arguments. */
export const callWith = (target: string, ...args: (string | number)[]): string =>
  call(target, ...args.map((arg) => `CONST ${arg}`));
