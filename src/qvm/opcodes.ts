// The instruction set. An opcode is its place in this list.

/** Name, operands taken, operands left, bytes of immediate. */
// prettier-ignore
const INSTRUCTIONS = [
  ['UNDEF', 0, 0], ['IGNORE', 0, 0], ['BREAK', 0, 0],
  ['ENTER', 0, 0, 4], ['LEAVE', 1, 0, 4], ['CALL', 1, 1], ['PUSH', 0, 1], ['POP', 1, 0],
  ['CONST', 0, 1, 4], ['LOCAL', 0, 1, 4], ['JUMP', 1, 0],
  ['EQ', 2, 0, 4], ['NE', 2, 0, 4], ['LTI', 2, 0, 4], ['LEI', 2, 0, 4], ['GTI', 2, 0, 4], ['GEI', 2, 0, 4],
  ['LTU', 2, 0, 4], ['LEU', 2, 0, 4], ['GTU', 2, 0, 4], ['GEU', 2, 0, 4],
  ['EQF', 2, 0, 4], ['NEF', 2, 0, 4], ['LTF', 2, 0, 4], ['LEF', 2, 0, 4], ['GTF', 2, 0, 4], ['GEF', 2, 0, 4],
  ['LOAD1', 1, 1], ['LOAD2', 1, 1], ['LOAD4', 1, 1], ['STORE1', 2, 0], ['STORE2', 2, 0], ['STORE4', 2, 0],
  ['ARG', 1, 0, 1], ['BLOCK_COPY', 2, 0, 4],
  ['SEX8', 1, 1], ['SEX16', 1, 1], ['NEGI', 1, 1],
  ['ADD', 2, 1], ['SUB', 2, 1], ['DIVI', 2, 1], ['DIVU', 2, 1], ['MODI', 2, 1], ['MODU', 2, 1],
  ['MULI', 2, 1], ['MULU', 2, 1],
  ['BAND', 2, 1], ['BOR', 2, 1], ['BXOR', 2, 1], ['BCOM', 1, 1], ['LSH', 2, 1], ['RSHI', 2, 1], ['RSHU', 2, 1],
  ['NEGF', 1, 1], ['ADDF', 2, 1], ['SUBF', 2, 1], ['DIVF', 2, 1], ['MULF', 2, 1], ['CVIF', 1, 1], ['CVFI', 1, 1],
] as const;

export type OpName = (typeof INSTRUCTIONS)[number][0];

export const Op = Object.fromEntries(INSTRUCTIONS.map(([name], opcode) => [name, opcode])) as Record<OpName, number>;

/** By opcode. */
export const SHAPES = INSTRUCTIONS.map(([name, takes, leaves, immediateBytes = 0]) => ({
  name,
  takes,
  leaves,
  immediateBytes,
}));

/** A comparison whose immediate is the instruction to go on with if it holds. */
export const isBranch = (opcode: number): boolean => opcode >= Op.EQ && opcode <= Op.GEF;
