// Divides a program into procedures, and proves of each what the translator relies on: no jump leaves it, and the
// operand stack is empty wherever control flow splits or joins. The compiler for QVMs emits nothing else.

import { broken, type Program, STACK_BYTES } from './file';
import { checkLimit, QvmLimit } from './limits';
import { isBranch, Op, SHAPES } from './opcodes';

/** The two words at the bottom of each frame, which the machine keeps for itself. */
export const FRAME_HEADER_BYTES = 8;

export interface Procedure {
  /** Its ENTER. */
  readonly start: number;
  readonly end: number;
  readonly frameBytes: number;
  /** Ascending: the instruction after ENTER, and every one that a jump may reach. */
  readonly labels: readonly number[];
  /** Ascending: the labels that a backward or computed jump may reach. */
  readonly reentries: readonly number[];
}

export function proceduresOf(program: Program): Procedure[] {
  const { opcodes, image, dataBytes } = program;
  if (opcodes[0] !== Op.ENTER) throw broken('it does not begin with a procedure');
  const starts: number[] = [];
  for (let at = 0; at >= 0; at = opcodes.indexOf(Op.ENTER, at + 1)) starts.push(at);
  checkLimit(starts.length, QvmLimit.procedures, 'procedures');

  // A switch takes its target from a table, and tables are data.
  const inData = new Uint8Array(opcodes.length);
  for (let offset = 0; offset + 4 <= dataBytes; offset += 4) {
    const word = image.readUInt32LE(offset);
    if (word < inData.length) inData[word] = 1;
  }
  return starts.map((start, i) => examine(program, start, starts[i + 1] ?? opcodes.length, inData));
}

/** The target of a JUMP or CALL that follows a CONST. */
export const fixedTarget = ({ opcodes, immediates }: Program, at: number): number | undefined =>
  opcodes[at - 1] === Op.CONST ? immediates[at - 1] : undefined;

function examine(program: Program, start: number, end: number, inData: Uint8Array): Procedure {
  const { opcodes, immediates } = program;
  checkLimit(end - start, QvmLimit.instructionsInProcedure, 'instructions in one procedure');
  const frameBytes = immediates[start];
  if (frameBytes < FRAME_HEADER_BYTES || frameBytes > STACK_BYTES) throw broken(`a frame has ${frameBytes} bytes`);

  const depths = operandDepths(program, start, end);
  const mayJumpTo = (target: number): boolean => target > start && target < end && depths[target - start] === 0;
  const labels = new Set([start + 1]);
  const reentries = new Set<number>();
  let switches = false;
  for (let at = start; at < end; at++) {
    if (opcodes[at] !== Op.JUMP && !isBranch(opcodes[at])) continue;
    const target = opcodes[at] === Op.JUMP ? fixedTarget(program, at) : immediates[at];
    if (target === undefined) switches = true;
    else if (!mayJumpTo(target)) throw broken(`instruction ${at} jumps astray`);
    else (target <= at ? reentries : labels).add(target);
  }
  for (let at = start; switches && at < end; at++) if (inData[at] && mayJumpTo(at)) reentries.add(at);
  for (const target of reentries) labels.add(target);
  checkLimit(labels.size, QvmLimit.labelsInProcedure, 'labels in one procedure');

  const ascending = (set: Set<number>): number[] => [...set].sort((a, b) => a - b);
  return { start, end, frameBytes, labels: ascending(labels), reentries: ascending(reentries) };
}

/** Before each instruction. */
function operandDepths({ opcodes }: Program, start: number, end: number): Uint8Array {
  const depths = new Uint8Array(end - start);
  for (let at = start, depth = 0; at < end; at++) {
    const opcode = opcodes[at];
    const { takes, leaves } = SHAPES[opcode];
    if (depth < takes) throw broken(`instruction ${at} lacks an operand`);
    depths[at - start] = depth;
    depth = opcode === Op.LEAVE ? 0 : depth - takes + leaves;
    checkLimit(depth, QvmLimit.operands, 'operands at once');
    if (depth > 0 && (opcode === Op.JUMP || isBranch(opcode))) throw broken(`instruction ${at} jumps with operands`);
  }
  return depths;
}
