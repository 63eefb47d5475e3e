import { atoi, infoEntries } from '../../q3proto';
import { checkLimit, QvmLimit } from '../limits';
import type { Machine } from '../machine';
import type { Memory } from '../memory';
import type { Answers } from './calls';

const MAX_CHARS = 255;
/** The program's copy of a cvar: handle, modification count, float, integer, text. */
const CopyAt = { modified: 4, float: 8, int: 12, text: 16 } as const;

/** A frame must run Pmove, on every usercmd, and need draw no more than it has to. */
const PINNED = { cg_nopredict: '0', cg_optimizePrediction: '0', cg_draw2D: '0' };

export interface Cvar {
  readonly name: string;
  value: string;
  modified: number;
  /** The server's or ours. Some mods reset every cvar when they first start. */
  pinned: boolean;
}

/** The mod's own defaults, under the server's systeminfo. */
export class Cvars {
  private readonly handles: Map<string, number>;

  /** `all` is by handle, and is all of the state. */
  constructor(readonly all: Cvar[] = []) {
    this.handles = new Map(all.map(({ name }, handle) => [name, handle]));
  }

  readonly answers: Answers = {
    CVAR_REGISTER: (machine) => {
      const handle = this.handleOf(textOf(machine, 1), textOf(machine, 2));
      const copy = machine.int(0);
      if (copy === 0) return;
      machine.memory.setInts(copy, [handle, -1]);
      this.update(machine.memory, copy);
    },
    CVAR_UPDATE: (machine) => this.update(machine.memory, machine.int(0)),
    CVAR_SET: (machine) => {
      const value = machine.int(1) === 0 ? '' : textOf(machine, 1);
      const cvar = this.all[this.handleOf(textOf(machine, 0), value)];
      if (!cvar.pinned) assign(cvar, value);
    },
    CVAR_VARIABLESTRINGBUFFER: (machine) => {
      const handle = this.handles.get(textOf(machine, 0).toLowerCase());
      machine.memory.setText(machine.int(1), machine.int(2), handle === undefined ? '' : this.all[handle].value);
    },
  };

  setSysteminfo(systeminfo: string): void {
    for (const [name, value] of [...infoEntries(systeminfo), ...Object.entries(PINNED)]) {
      const cvar = this.all[this.handleOf(name, value)];
      cvar.pinned = true;
      assign(cvar, value);
    }
  }

  private handleOf(anyCase: string, initial: string): number {
    const name = anyCase.toLowerCase();
    if (!this.handles.has(name)) {
      this.handles.set(name, this.all.length);
      checkLimit(this.all.push({ name, value: initial, modified: 1, pinned: false }), QvmLimit.cvars, 'cvars');
    }
    return this.handles.get(name)!;
  }

  private update(memory: Memory, copy: number): void {
    const cvar = this.all[memory.int(copy)] as Cvar | undefined;
    if (!cvar || memory.int(copy + CopyAt.modified) === cvar.modified) return;
    memory.setInt(copy + CopyAt.modified, cvar.modified);
    memory.setFloat(copy + CopyAt.float, parseFloat(cvar.value) || 0);
    memory.setInt(copy + CopyAt.int, atoi(cvar.value));
    memory.setText(copy + CopyAt.text, MAX_CHARS + 1, cvar.value);
  }
}

const textOf = (machine: Machine, argument: number): string => machine.memory.text(machine.int(argument), MAX_CHARS);

function assign(cvar: Cvar, value: string): void {
  if (cvar.value !== value) cvar.modified++;
  cvar.value = value;
}
