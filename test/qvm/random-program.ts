// Sound programs that end: every backward jump counts a word of memory down, and a procedure calls only later ones.

import type { Random } from '../../src/common';
import { isBranch, SHAPES } from '../../src/qvm/opcodes';
import { assemble } from './assemble';

const [PROCEDURES, LABELS] = [3, 8];
/** After the switch tables. */
const COUNTER = 4 * PROCEDURES * LABELS;

const namesOf = (wanted: (shape: (typeof SHAPES)[number], opcode: number) => boolean): string[] =>
  SHAPES.filter(wanted).map(({ name }) => name);
const UNARY = namesOf(({ name, takes, leaves }) => takes === 1 && leaves === 1 && !/CALL|LOAD/.test(name));
const BINARY = namesOf(({ takes, leaves }) => takes === 2 && leaves === 1);
const BRANCHES = namesOf((_, opcode) => isBranch(opcode));

export function randomProgram(random: Random): Buffer {
  const address = (depth: number, procedure: number): string =>
    `${value(depth, procedure)} CONST 0xff BAND CONST 512 ADD`;
  const width = (): number => random.pick([1, 2, 4]);

  function value(depth: number, procedure: number): string {
    const inner = (): string => value(depth - 1, procedure);
    const callee = procedure + 1 < PROCEDURES && random.chance(0.2) ? `p${procedure + 1}` : -1 - random.int(99);
    const leaves = [
      () => `CONST ${random.int(2 ** 32) >> random.int(32)}`,
      () => `CONST ${random.between(-99, 99).toFixed(2)}f`,
      () => 'LOCAL 40 LOAD4',
    ];
    const nodes = [
      () => `${inner()} ${random.pick(UNARY)}`,
      () => `${address(depth - 1, procedure)} LOAD${width()}`,
      () => `${inner()} ARG 8 CONST ${callee} ${random.pick(['', 'IGNORE'])} CALL`,
      () => {
        const name = random.pick(BINARY);
        // A NaN's bits are the processor's choice, and most programs should get past their divisions.
        return `${inner()} ${inner()} ${/DIV|MOD/.test(name) ? 'CONST 2 BOR' : ''} ${name} ${name.endsWith('F') ? 'CVFI' : ''}`;
      },
    ];
    return random.pick(depth === 0 ? leaves : nodes)();
  }

  function statement(procedure: number, label: number): string {
    const some = (): string => value(random.int(4), procedure);
    const later = `l${procedure}_${label + 1 + random.int(LABELS - label)}`;
    const any = `l${procedure}_${random.int(LABELS)}`;
    const counter = `CONST ${COUNTER} LOAD4`;
    const whileCounting = `CONST ${COUNTER} ${counter} CONST 1 SUB STORE4 ${counter} CONST 0 LEI ${later}`;
    return random.pick([
      () => `${address(2, procedure)} ${some()} STORE${width()}`,
      () => `${address(1, procedure)} ${some()} STORE4`,
      () => `${address(1, procedure)} ${address(1, procedure)} BLOCK_COPY ${random.int(64)}`,
      () => `${some()} ${some()} ${random.pick(BRANCHES)} ${later}`,
      () => `${whileCounting} ${some()} ${some()} ${random.pick(BRANCHES)} ${any}`,
      () => `${whileCounting} CONST ${any} JUMP`,
      () => `${whileCounting} ${some()} CONST 28 BAND CONST ${4 * LABELS * procedure} ADD LOAD4 JUMP`,
    ])();
  }

  const data: string[] = [];
  const procedures = Array.from({ length: PROCEDURES }, (_, procedure) => {
    const blocks = Array.from({ length: LABELS }, (_, label) => {
      data.push(`l${procedure}_${label}`);
      return `${data.at(-1)}: ${statement(procedure, label)} ${statement(procedure, label)}`;
    });
    return `p${procedure}: ENTER 32 ${blocks.join(' ')} l${procedure}_${LABELS}: ${value(2, procedure)} LEAVE 32`;
  });
  return assemble(procedures.join('\n'), { data: [...data, '40'] });
}
