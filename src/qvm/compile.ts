import { readProgram } from './file';
import { proceduresOf } from './procedures';
import { pagesFor, translate } from './translate';

/** A program's code and its memory. Both can pass to another thread without being copied. */
export interface Process {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
  readonly memoryBytes: number;
}

export interface Compiled {
  /** The address of each procedure. */
  readonly procedures: readonly number[];
  /** With memory as the file has it. */
  spawn(): Process;
}

/** Takes a few tenths of a second for a real mod. Throws a QvmError. */
export function compile(file: Buffer): Compiled {
  const program = readProgram(file);
  const procedures = proceduresOf(program);
  const module = new WebAssembly.Module(translate(program, procedures));
  const { memoryBytes, image } = program;
  const pages = pagesFor(memoryBytes);
  return {
    procedures: procedures.map(({ start }) => start),
    spawn() {
      const memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
      new Uint8Array(memory.buffer).set(image);
      return { module, memory, memoryBytes };
    },
  };
}
