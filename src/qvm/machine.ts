import type { Process } from './compile';
import { Cost } from './limits';
import { Memory } from './memory';
import { FRAME_HEADER_BYTES } from './procedures';
import { QvmError } from './types';

/** Above the stack, for what the host wants the program to point at. */
const HOST_BYTES = 2048;
/** A program's entry takes a command and twelve arguments. */
const ENTRY_ARGUMENTS = 13;

/** Reads its arguments from the machine. */
export type SystemCall = (number: number) => number;

export interface StackFrame {
  readonly procedure: number;
  readonly firstArgument: number;
}

/** A running program. Whatever it does wrong, `call` throws a QvmError. */
export class Machine {
  readonly memory: Memory;
  /** The address of 2 KB that the program has no use for. */
  readonly hostArea: number;
  private readonly top: number;
  private readonly run: (target: number, sp: number) => number;
  /** During a system call. */
  private sp = 0;

  constructor({ module, memory, memoryBytes }: Process, systemCall: SystemCall) {
    this.memory = new Memory(memory.buffer, memoryBytes);
    this.hostArea = memoryBytes - HOST_BYTES;
    this.top = this.hostArea - 4 * ENTRY_ARGUMENTS - FRAME_HEADER_BYTES;
    const call = (number: number, sp: number): number => {
      this.sp = sp;
      this.memory.burn(Cost.systemCall);
      return systemCall(number);
    };
    this.run = new WebAssembly.Instance(module, { engine: { call, memory } }).exports.call as Machine['run'];
  }

  /** Burns `memory.fuel`. Not for use within a system call. */
  call(procedure: number, ...args: number[]): number {
    const { memory, top } = this;
    for (let i = 0; i < ENTRY_ARGUMENTS; i++) memory.setInt(top + FRAME_HEADER_BYTES + 4 * i, args[i] ?? 0);
    try {
      return this.run(procedure, top);
    } catch (error) {
      if (error instanceof QvmError) throw error;
      throw new QvmError(memory.fuel < 0 ? 'it runs too long' : `it crashed (${String(error)})`, { cause: error });
    }
  }

  /** An argument of the current system call. */
  int(index: number): number {
    return this.memory.int(this.sp + FRAME_HEADER_BYTES + 4 * index);
  }

  float(index: number): number {
    return this.memory.float(this.sp + FRAME_HEADER_BYTES + 4 * index);
  }

  /** The procedures that have led to the current system call, outermost first. */
  stack(): StackFrame[] {
    const { memory } = this;
    const frames: StackFrame[] = [];
    for (let sp = this.sp; sp < this.top;) {
      memory.burn(Cost.systemCall);
      const procedure = memory.int(sp);
      // The program can overwrite the size.
      sp += Math.max(memory.int(sp + 4), FRAME_HEADER_BYTES);
      frames.push({ procedure, firstArgument: memory.int(sp + FRAME_HEADER_BYTES) });
    }
    return frames.reverse();
  }
}
