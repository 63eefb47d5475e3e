// The plainest possible reading of the instruction set, to hold the translator against.

import { readProgram, STACK_BYTES } from '../../src/qvm/file';
import { type OpName, SHAPES } from '../../src/qvm/opcodes';
import { bitsOf, floatOf } from './assemble';

const MIN_INT = -(2 ** 31);

export class Trap extends Error {}

function divisor(value: number): number {
  if (value === 0) throw new Trap('division by zero');
  return value;
}

const UNARY: Partial<Record<OpName, (a: number) => number>> = {
  SEX8: (a) => (a << 24) >> 24,
  SEX16: (a) => (a << 16) >> 16,
  NEGI: (a) => -a,
  BCOM: (a) => ~a,
  NEGF: (a) => a ^ MIN_INT,
  CVIF: bitsOf,
  CVFI: (a) => (Math.abs(floatOf(a)) < 2 ** 31 ? Math.trunc(floatOf(a)) : MIN_INT),
};

const BINARY: Partial<Record<OpName, (a: number, b: number) => number>> = {
  ADD: (a, b) => a + b,
  SUB: (a, b) => a - b,
  DIVI: (a, b) => a / divisor(a === MIN_INT && b === -1 ? 0 : b),
  DIVU: (a, b) => (a >>> 0) / divisor(b >>> 0),
  MODI: (a, b) => a % divisor(b),
  MODU: (a, b) => (a >>> 0) % divisor(b >>> 0),
  MULI: Math.imul,
  MULU: Math.imul,
  BAND: (a, b) => a & b,
  BOR: (a, b) => a | b,
  BXOR: (a, b) => a ^ b,
  LSH: (a, b) => a << b,
  RSHI: (a, b) => a >> b,
  RSHU: (a, b) => a >>> b,
  ADDF: (a, b) => bitsOf(floatOf(a) + floatOf(b)),
  SUBF: (a, b) => bitsOf(floatOf(a) - floatOf(b)),
  DIVF: (a, b) => bitsOf(floatOf(a) / floatOf(b)),
  MULF: (a, b) => bitsOf(floatOf(a) * floatOf(b)),
};

function holds(name: OpName, left: number, right: number): boolean {
  const [a, b] = [left, right].map((value) =>
    name[2] === 'F' ? floatOf(value) : name[2] === 'U' ? value >>> 0 : value,
  );
  return { EQ: a === b, NE: a !== b, LT: a < b, LE: a <= b, GT: a > b, GE: a >= b }[name.slice(0, 2)]!;
}

export class Interpreter {
  readonly memory: Buffer;
  steps = 0;
  private readonly program;

  constructor(
    file: Buffer,
    private readonly systemCall: (number: number, firstArgument: number) => number,
  ) {
    this.program = readProgram(file);
    this.memory = Buffer.concat([this.program.image], this.program.memoryBytes + 4);
  }

  run(...args: number[]): number {
    const sp = this.program.memoryBytes - 4096;
    args.forEach((arg, i) => this.memory.writeInt32LE(arg, sp + 8 + 4 * i));
    return this.call(0, sp);
  }

  private call(target: number, sp: number): number {
    const { memory } = this;
    const { opcodes, immediates, memoryBytes } = this.program;
    if (target < 0) return this.systemCall(-1 - target, memory.readInt32LE(sp + 8));
    if (SHAPES[opcodes[target]]?.name !== 'ENTER') throw new Trap('not a procedure');
    const stack: number[] = [];
    const push = (value: number): unknown => stack.push(value | 0);
    for (let pc = target; ;) {
      const { name, takes } = SHAPES[opcodes[pc]];
      const immediate = immediates[pc++];
      const [a, b] = stack.splice(stack.length - takes);
      const address = a & (memoryBytes - 1);
      const width = Number(name.at(-1));
      this.steps++;
      if (name === 'UNDEF') throw new Trap('undefined');
      else if (name === 'LEAVE') return a;
      else if (name === 'ENTER') {
        sp -= immediate;
        if (sp < memoryBytes - STACK_BYTES) throw new Trap('stack overflow');
      } else if (name === 'CALL') push(this.call(a, sp));
      else if (name === 'PUSH') push(0);
      else if (name === 'CONST') push(immediate);
      else if (name === 'LOCAL') push(sp + immediate);
      else if (name === 'JUMP') pc = a;
      else if (name === 'ARG') memory.writeInt32LE(a, sp + immediate);
      else if (name.startsWith('LOAD')) push(memory.readUIntLE(address, width));
      else if (name.startsWith('STORE')) memory.writeUIntLE((b >>> 0) % 256 ** width, address, width);
      else if (name === 'BLOCK_COPY') {
        if ([a, b].some((at) => at < 0 || immediate < 0 || at + immediate > memoryBytes))
          throw new Trap('out of range');
        memory.copyWithin(a, b, b + immediate);
      } else if (UNARY[name]) push(UNARY[name](a));
      else if (BINARY[name]) push(BINARY[name](a, b));
      else if (takes === 2 && holds(name, a, b)) pc = immediate;
    }
  }
}
