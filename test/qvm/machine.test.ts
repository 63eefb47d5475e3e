import { Random } from '../../src/common';
import { compile } from '../../src/qvm/compile';
import { STACK_BYTES } from '../../src/qvm/file';
import { QvmLimit } from '../../src/qvm/limits';
import { Machine } from '../../src/qvm/machine';
import { isBranch, Op, type OpName, SHAPES } from '../../src/qvm/opcodes';
import { QvmError } from '../../src/qvm/types';
import { assemble, bitsOf, call, callWith, floatOf, type Layout } from './assemble';
import { Interpreter, Trap } from './interpreter';
import { randomProgram } from './random-program';

/** Set QVM_FUZZ for a longer run. */
const FUZZ = Number(process.env.QVM_FUZZ ?? 1);
const FUEL = 1_000_000;
const [A, B] = ['LOCAL 72 LOAD4', 'LOCAL 76 LOAD4'];
const main = (body: string): string => `ENTER 64 ${body} LEAVE 64`;
const answer = (number: number, firstArgument: number): number => (number * 1000 + firstArgument) | 0;

function start(file: Buffer): (...args: number[]) => { machine: Machine; result: number } {
  const machine: Machine = new Machine(compile(file).spawn(), (number) => answer(number, machine.int(0)));
  return (...args) => {
    machine.memory.fuel = FUEL;
    return { machine, result: machine.call(0, ...args) };
  };
}

const run = (source: string, layout?: Layout): number => start(assemble(source, layout))().result;

function orTrap(compute: () => number): number | 'trap' {
  try {
    return compute();
  } catch (error) {
    if (error instanceof Trap || error instanceof QvmError) return 'trap';
    throw error;
  }
}

const INTS = [0, 1, -1, 2, 7, 31, 32, 33, 63, 64, -64, -65, 127, 128, 255, 0x8000, 0xffff, 2 ** 31 - 1, -(2 ** 31)];
const FLOATS = [0.5, -0.5, 1.5, -2.75, 1e-40, 16777216, 2 ** 31 - 128, 2 ** 31, -(2 ** 31), 3e38, Infinity, NaN];
const VALUES = [...INTS, ...FLOATS.map(bitsOf)];

describe('as in a plain interpreter', () => {
  const copy = (bytes: number): string => `${A} ${B} BLOCK_COPY ${bytes} ${A} LOAD4`;
  const BODIES: Partial<Record<OpName, string[]>> = {
    UNDEF: ['UNDEF CONST 1'],
    ENTER: [`${call('inner', A)} LEAVE 64 inner: ENTER 4000 LOCAL 4008 LOAD4`],
    LEAVE: [`${A} ${B} EQ same ${A} LEAVE 64 same: ${B}`],
    CALL: [
      `${B} ARG 8 ${A} CONST 0x80000000 BOR CALL`,
      `CONST 5 ${callWith('-3', 4)} ADD`,
      `${B} ARG 8 ${A} CONST 1 BOR CALL LEAVE 64 ENTER 8 CONST 9`,
    ],
    POP: [`${A} ${B} POP`],
    CONST: VALUES.map((value) => `CONST ${value}`),
    LOCAL: [`LOCAL 16 ${A} STORE4 LOCAL 17 LOAD2`],
    JUMP: ['CONST on JUMP back: CONST 1 LEAVE 64 on: CONST back JUMP CONST 2'],
    ARG: [`${A} ARG 255 LOCAL 255 LOAD4`],
    BLOCK_COPY: [0, 3, 12, -1, 1 << 17].map(copy),
  };

  function bodiesFor(name: OpName): string[] {
    const { takes, leaves } = SHAPES[Op[name]];
    const operands = [A, B].slice(0, takes).join(' ');
    if (isBranch(Op[name])) {
      const backward = `CONST test JUMP yes: CONST 1 LEAVE 64 test: ${operands} ${name} yes CONST 0`;
      return [`${operands} ${name} yes CONST 0 LEAVE 64 yes: CONST 1`, backward];
    }
    // Addresses keep out of the stack, whose place differs.
    const at = `${A} CONST 0xfffeffff BAND`;
    if (name.startsWith('LOAD')) return [`${at} ${name}`];
    if (name.startsWith('STORE')) return [`${at} ${B} ${name} ${at} LOAD4`];
    return BODIES[name] ?? [`${operands} ${name} ${leaves ? '' : A}`];
  }

  test.each(SHAPES.map(({ name }) => name))('%s', (name) => {
    // Which NaN an operation gives is the processor's choice.
    const plain = (value: number | 'trap'): unknown =>
      /^(ADD|SUB|DIV|MUL)F/.test(name) && value !== 'trap' ? floatOf(value) : value;
    for (const body of bodiesFor(name)) {
      const file = assemble(main(body), {
        data: Array.from({ length: 80 }, (_, i) => String(Math.imul(i + 1, 0x9e3779b1))),
      });
      const [translated, interpreter] = [start(file), new Interpreter(file, answer)];
      const pairs = body.includes(A)
        ? VALUES.flatMap((a) => (body.includes(B) ? VALUES : [0]).map((b) => [a, b]))
        : [[]];
      const got = pairs.map((args) => plain(orTrap(() => translated(...args).result)));
      expect(got).toEqual(pairs.map((args) => plain(orTrap(() => interpreter.run(...args)))));
      expect(got.some((value) => value !== 'trap')).toBe(!/UNDEF|COPY -1/.test(body));
    }
  });

  test('random programs give the same result and memory, and pay for every instruction', () => {
    let finished = 0;
    for (let seed = 0; seed < 60 * FUZZ; seed++) {
      const file = randomProgram(new Random(seed));
      const interpreter = new Interpreter(file, answer);
      const expected = orTrap(() => interpreter.run(seed));
      if (expected === 'trap') {
        expect(() => start(file)(seed)).toThrow(QvmError);
        continue;
      }
      const { machine, result } = start(file)(seed);
      expect([seed, result]).toEqual([seed, expected]);
      expect(FUEL - machine.memory.fuel).toBeGreaterThanOrEqual(0.9 * interpreter.steps);
      const bytes = machine.memory.size - STACK_BYTES;
      expect([seed, machine.memory.bytes(0, bytes).equals(interpreter.memory.subarray(0, bytes))]).toEqual([
        seed,
        true,
      ]);
      finished++;
    }
    expect(finished).toBeGreaterThan(30 * FUZZ);
  });
});

test('a switch takes its targets from the data, and no others', () => {
  const source = main(`${A} LOAD4 JUMP one: CONST 1 LEAVE 64 two: CONST 2 LEAVE 64 three: CONST 3`);
  const switchOn = start(assemble(source, { data: ['two', 'one', '0', '6', '99'] }));
  expect([0, 4].map((at) => switchOn(at).result)).toEqual([2, 1]);
  for (const at of [8, 12, 16]) expect(() => switchOn(at)).toThrow('it crashed');
});

describe('a program is stopped', () => {
  test.each([
    ['in an endless loop', 'again: CONST again JUMP', 'runs too long'],
    ['in a loop through a switch', 'again: CONST 0 LOAD4 JUMP', 'runs too long'],
    ['in a loop of system calls', 'again: CONST -9 CALL POP CONST again JUMP', 'runs too long'],
    ['in large copies without a loop', `again: ${'CONST 0 CONST 1 BLOCK_COPY 100000 '.repeat(50)}`, 'runs too long'],
    ['in endless recursion', 'again: CONST 0 CALL POP', 'crashed'],
    [
      'in recursion by address with the least frame',
      'again: CONST deep CALL LEAVE 64 deep: ENTER 8 CONST deep IGNORE CALL POP',
      'crashed',
    ],
    ['at the end of its code', 'again: CONST end JUMP CONST 1 LEAVE 64 end: IGNORE ENTER 8', 'crashed'],
  ])('%s', (_, body, message) => {
    expect(() => run(main(`${body} CONST 0`), { data: ['again'] })).toThrow(message);
  });

  test('in a tree of calls that has no loop', () => {
    const levels = Array.from(
      { length: 40 },
      (_, i) => `p${i}: ${main(`CONST p${i + 1} CALL CONST p${i + 1} CALL ADD`)}`,
    );
    expect(() => run(`${levels.join(' ')} p40: ${main('CONST 1')}`)).toThrow('runs too long');
  });

  test('on its way back from deep recursion', () => {
    const down = `${A} CONST 0 EQ up ${call('0', `${A} CONST 1 SUB`)} POP up: ${'IGNORE '.repeat(5000)} PUSH`;
    expect(() => start(assemble(main(down)))(900)).toThrow('runs too long');
  });

  test('that writes all over its memory, to get more fuel', () => {
    const next = 'CONST 0 CONST 0 LOAD4 CONST 4 ADD STORE4';
    const source = main(
      `CONST 0 CONST 131068 STORE4 again: CONST 0 LOAD4 CONST 4 BOR CONST 0x7fffffff STORE4 ${next} CONST again JUMP PUSH`,
    );
    expect(() => run(source)).toThrow('runs too long');
  });
});

describe('the loader refuses', () => {
  const good = assemble(main('CONST 1'));
  const withWord = (index: number, value: number): Buffer => {
    const file = Buffer.from(good);
    file.writeUInt32LE(value, 4 * index);
    return file;
  };
  const many = (count: number, text: (i: number) => string): string =>
    Array.from({ length: count }, (_, i) => text(i)).join(' ');

  test.each<[string, () => Buffer]>([
    ['not a QVM', () => Buffer.alloc(0)],
    ['not a QVM', () => withWord(0, 0x4556544e)],
    ['cut short', () => good.subarray(0, -1)],
    ['cut short', () => withWord(2, 0xffffffff)],
    ['ends early', () => withWord(1, 4)],
    ['opcode 60 is unknown', () => withWord(8, 60)],
    ['more than 1000000 instructions', () => withWord(1, 0x80000000)],
    ['bytes of memory', () => withWord(7, QvmLimit.memoryBytes)],
    ['does not begin with a procedure', () => assemble('')],
    ['a frame has 0 bytes', () => assemble('ENTER 0 PUSH LEAVE 0')],
    ['a frame has -8 bytes', () => assemble('ENTER -8 PUSH LEAVE -8')],
    ['lacks an operand', () => assemble(main('PUSH ADD'))],
    ['jumps astray', () => assemble(`${main('CONST other JUMP PUSH')} ENTER 8 other: PUSH LEAVE 8`)],
    ['jumps astray', () => assemble(main('CONST 0 JUMP PUSH'))],
    ['jumps astray', () => assemble(main('CONST middle JUMP PUSH middle: NEGI'))],
    ['jumps with operands', () => assemble(main('top: PUSH CONST top JUMP'))],
    ['operands at once', () => assemble(main('PUSH '.repeat(65)))],
    ['labels in one procedure', () => assemble(main(`${many(2049, (i) => `CONST l${i} JUMP l${i}:`)} PUSH`))],
    ['procedures', () => assemble('ENTER 8 '.repeat(QvmLimit.procedures + 1))],
  ])('%s', (message, file) => {
    expect(() => compile(file())).toThrow(message);
  });

  test('or runs, whatever is done to a file, and fails in no other way', () => {
    const random = new Random('damage');
    const outcomes = { refused: 0, stopped: 0, finished: 0 };
    for (let round = 0; round < 20 * FUZZ; round++) {
      const sound = randomProgram(random);
      for (let copy = 0; copy < 25; copy++) {
        const file = Buffer.from(sound);
        const reach = random.chance(0.2) ? 32 : 32 + sound.readInt32LE(12) + 64;
        for (let n = random.int(3); n >= 0; n--) file[random.int(reach)] = random.int(random.pick([60, 256]));
        let outcome: keyof typeof outcomes = 'refused';
        try {
          const program = start(file);
          outcome = 'stopped';
          program();
          outcome = 'finished';
        } catch (error) {
          expect(error).toBeInstanceOf(QvmError);
        }
        outcomes[outcome]++;
      }
    }
    expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(5);
  });
});
