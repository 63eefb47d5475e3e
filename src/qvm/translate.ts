// From QVM to WebAssembly. A procedure becomes a function from its caller's stack pointer to its result, and
// WebAssembly's own stack holds the operands. Its body is a loop around one nested block for each label: a forward jump
// leaves blocks, and any other starts the loop again, where a search leads to the label.
//
// Addresses are masked to the program's memory. One more page follows it, for accesses that straddle the end, and for
// the fuel, which the program therefore cannot reach.

import { ARITHMETIC, SCRATCH } from './arithmetic';
import { type Program, STACK_BYTES } from './file';
import { Cost } from './limits';
import { isBranch, Op } from './opcodes';
import { fixedTarget, type Procedure } from './procedures';
import { Code, functionOf, MEMORY_COPY, moduleOf, PAGE_BYTES, search, Wasm, type WasmFunction } from './wasm';

/** Beyond the furthest argument that a frame at the very top can store. */
export const fuelAddress = (memoryBytes: number): number => memoryBytes + 1024;
export const pagesFor = (memoryBytes: number): number => memoryBytes / PAGE_BYTES + 1;

const Callee = { HOST: 0, BY_ADDRESS: 1, BLOCK_COPY: 2, FIRST_PROCEDURE: 3 } as const;
const [SP, TARGET] = [0, 2];

const LOADS = [Wasm.load8, Wasm.load16, Wasm.load];
const STORES = [Wasm.store8, Wasm.store16, Wasm.store];

/** The module's `call(target, sp)` runs a procedure, and it calls the host's `call(number, sp)` for a system call. */
export function translate(program: Program, procedures: readonly Procedure[]): Buffer {
  const { memoryBytes } = program;
  const functionAt = new Map(procedures.map(({ start }, i) => [start, Callee.FIRST_PROCEDURE + i]));
  return moduleOf(
    [
      callByAddress([...functionAt.keys()]),
      blockCopy(memoryBytes),
      ...procedures.map((procedure) => new ProcedureWriter(program, procedure, functionAt).write()),
    ],
    pagesFor(memoryBytes),
  );
}

function callByAddress(starts: readonly number[]): WasmFunction {
  const [target, sp] = [0, 1];
  const code = new Code().get(target).const(0).put(Wasm.ltS, Wasm.if, Wasm.void);
  code.const(-1).get(target).put(Wasm.sub).get(sp).op(Wasm.call, Callee.HOST).put(Wasm.return, Wasm.end);
  search(code, target, starts, (i) =>
    code
      .get(sp)
      .op(Wasm.call, Callee.FIRST_PROCEDURE + i)
      .put(Wasm.return),
  );
  return functionOf(2, 0, code);
}

function blockCopy(memoryBytes: number): WasmFunction {
  const [to, from, bytes] = [0, 1, 2];
  const code = new Code().get(bytes).const(memoryBytes).put(Wasm.gtU).trapIf();
  for (const address of [to, from]) code.get(address).const(memoryBytes).get(bytes).put(Wasm.sub, Wasm.gtU).trapIf();
  burn(code, memoryBytes, () => code.get(bytes).const(Cost.bytesCopiedPerUnit).put(Wasm.divU));
  checkFuel(code, memoryBytes);
  code
    .get(to)
    .get(from)
    .get(bytes)
    .put(...MEMORY_COPY)
    .const(0)
    .put(Wasm.return);
  return functionOf(3, 0, code);
}

function burn(code: Code, memoryBytes: number, amount: () => void): void {
  const fuel = fuelAddress(memoryBytes);
  code.const(fuel).const(fuel).access(Wasm.load);
  amount();
  code.put(Wasm.sub).access(Wasm.store);
}

function checkFuel(code: Code, memoryBytes: number): void {
  code.const(fuelAddress(memoryBytes)).access(Wasm.load).const(0).put(Wasm.ltS).trapIf();
}

class ProcedureWriter {
  private readonly code = new Code();
  /** The index of the last label that has been passed. */
  private label = 0;

  constructor(
    private readonly program: Program,
    private readonly procedure: Procedure,
    private readonly functionAt: ReadonlyMap<number, number>,
  ) {}

  write(): WasmFunction {
    const { code } = this;
    const { labels, end } = this.procedure;
    this.enter();
    labels.forEach((first, label) => {
      const next = labels[label + 1] ?? end;
      this.label = label;
      code.put(Wasm.end);
      burn(code, this.program.memoryBytes, () => code.const(next - first));
      for (let at = first; at < next; at++) this.instruction(at);
    });
    code.put(Wasm.unreachable, Wasm.end);
    return functionOf(1, 2, code);
  }

  /** Fuel is burnt after each label, and checked at each call, return and way round the loop. */
  private enter(): void {
    const { code } = this;
    const { memoryBytes } = this.program;
    const { start, frameBytes, labels, reentries } = this.procedure;
    code.get(SP).const(frameBytes).put(Wasm.sub).op(Wasm.localTee, SP);
    code
      .const(memoryBytes - STACK_BYTES)
      .put(Wasm.ltS)
      .trapIf();
    // With these the host can walk the stack.
    code.get(SP).const(start).access(Wasm.store, 0);
    code.get(SP).const(frameBytes).access(Wasm.store, 4);

    code.const(labels[0]).op(Wasm.localSet, TARGET).put(Wasm.loop, Wasm.void);
    checkFuel(code, memoryBytes);
    for (let i = 0; i < labels.length; i++) code.put(Wasm.block, Wasm.void);
    const entries = [...new Set([labels[0], ...reentries])];
    search(code, TARGET, entries, (i, depth) => code.op(Wasm.br, depth + labels.indexOf(entries[i])));
  }

  private instruction(at: number): void {
    const { code, program } = this;
    const opcode = program.opcodes[at];
    const immediate = program.immediates[at];
    const arithmetic = ARITHMETIC.get(opcode);
    if (arithmetic) {
      code.put(...arithmetic);
      if (isBranch(opcode)) this.branch(immediate, at);
      return;
    }
    switch (opcode) {
      case Op.LEAVE:
        checkFuel(code, program.memoryBytes);
        code.put(Wasm.return);
        break;
      case Op.CONST:
        if (program.opcodes[at + 1] !== Op.JUMP && program.opcodes[at + 1] !== Op.CALL) code.const(immediate);
        break;
      case Op.LOCAL:
        code.get(SP).const(immediate).put(Wasm.add);
        break;
      case Op.CALL:
        this.call(fixedTarget(program, at));
        break;
      case Op.JUMP:
        this.jump(fixedTarget(program, at), at);
        break;
      case Op.ARG:
        code.op(Wasm.localSet, SCRATCH).get(SP).get(SCRATCH).access(Wasm.store, immediate);
        break;
      case Op.BLOCK_COPY:
        code.const(immediate).op(Wasm.call, Callee.BLOCK_COPY).put(Wasm.drop);
        break;
      default:
        this.access(opcode);
    }
  }

  private access(opcode: number): void {
    const { code } = this;
    const stores = opcode >= Op.STORE1;
    if (stores) code.op(Wasm.localSet, SCRATCH);
    code.const(this.program.memoryBytes - 1).put(Wasm.and);
    if (stores) code.get(SCRATCH).access(STORES[opcode - Op.STORE1]);
    else code.access(LOADS[opcode - Op.LOAD1]);
  }

  private call(target: number | undefined): void {
    const { code } = this;
    if (target === undefined) code.get(SP).op(Wasm.call, Callee.BY_ADDRESS);
    else if (target < 0)
      code
        .const(-1 - target)
        .get(SP)
        .op(Wasm.call, Callee.HOST);
    else if (this.functionAt.has(target)) code.get(SP).op(Wasm.call, this.functionAt.get(target)!);
    else code.put(Wasm.unreachable);
  }

  private branch(target: number, from: number): void {
    const { code } = this;
    if (target > from) code.op(Wasm.brIf, this.depthOf(target));
    else code.const(target).op(Wasm.localSet, TARGET).op(Wasm.brIf, this.depthOfLoop);
  }

  private jump(target: number | undefined, from: number): void {
    const { code } = this;
    if (target !== undefined && target > from) return void code.op(Wasm.br, this.depthOf(target));
    if (target !== undefined) code.const(target);
    code.op(Wasm.localSet, TARGET).op(Wasm.br, this.depthOfLoop);
  }

  private depthOf(laterLabel: number): number {
    return this.procedure.labels.indexOf(laterLabel, this.label) - this.label - 1;
  }

  private get depthOfLoop(): number {
    return this.procedure.labels.length - this.label - 1;
  }
}
