import { QvmLimit } from '../limits';
import type { Machine } from '../machine';
import type { Answers } from './calls';

const MAX_NAME_CHARS = 255;
const MODE_READ = 0;
const Seek = { CURRENT: 0, END: 1 } as const;

/** No mod starts without a player model, and a server's may be one that we lack. */
const STAND_INS: readonly (readonly [RegExp, Uint8Array])[] = [
  [/\.skin$/, Buffer.from('\n')],
  [/animation\.cfg$/, Buffer.from('0 1 0 10\n'.repeat(40))],
];

/** The game's files that have been read for the mod, by name in lower case. Undefined is one that does not exist. */
export type ReadableFiles = ReadonlyMap<string, Uint8Array | undefined>;

/** Serves what has been read beforehand, and nothing can be written. */
export class Files {
  /** Asked for, but never looked for. */
  readonly missed = new Set<string>();
  private readonly open = new Map<number, { readonly bytes: Uint8Array; offset: number }>();
  private lastHandle = 0;

  constructor(readonly known: ReadableFiles) {}

  readonly answers: Answers = {
    FS_FOPENFILE: (machine) => {
      const { memory } = machine;
      const name = memory.text(machine.int(0), MAX_NAME_CHARS).toLowerCase();
      const bytes = machine.int(2) === MODE_READ ? this.find(name) : undefined;
      if (machine.int(1) !== 0) memory.setInt(machine.int(1), bytes ? this.handleFor(bytes) : 0);
      return bytes?.length ?? -1;
    },
    FS_READ: (machine) => this.read(machine),
    FS_SEEK: (machine) => {
      const file = this.open.get(machine.int(0));
      if (!file) return -1;
      const { length } = file.bytes;
      const from = machine.int(2) === Seek.CURRENT ? file.offset : machine.int(2) === Seek.END ? length : 0;
      file.offset = Math.min(Math.max(from + machine.int(1), 0), length);
      return 0;
    },
    FS_FCLOSEFILE: (machine) => void this.open.delete(machine.int(0)),
  };

  private find(name: string): Uint8Array | undefined {
    if (!this.known.has(name) && this.missed.size < QvmLimit.gameFiles) this.missed.add(name);
    return this.known.get(name) ?? STAND_INS.find(([pattern]) => pattern.test(name))?.[1];
  }

  /** Mods forget to close files, so the oldest makes room. */
  private handleFor(bytes: Uint8Array): number {
    this.open.set(++this.lastHandle, { bytes, offset: 0 });
    this.open.delete(this.lastHandle - QvmLimit.openFiles);
    return this.lastHandle;
  }

  private read(machine: Machine): void {
    const file = this.open.get(machine.int(2));
    if (!file) return;
    const part = file.bytes.subarray(file.offset, file.offset + Math.max(machine.int(1), 0));
    machine.memory.bytes(machine.int(0), part.length).set(part);
    file.offset += part.length;
  }
}
