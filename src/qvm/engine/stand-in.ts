import { Configstring } from '../../q3proto';
import type { Process } from '../compile';
import { Machine } from '../machine';
import { type Answers, Call } from './calls';
import { ClientState } from './client-state';
import { CollisionCalls } from './collision';
import { type Cvar, Cvars } from './cvars';
import { Files, type ReadableFiles } from './files';
import { LIBRARY } from './library';

/** The commands of a cgame's entry, which is its first procedure. */
export const Entry = { ADDRESS: 0, INIT: 0, DRAW_ACTIVE_FRAME: 3 } as const;

/** All there is to a cgame between two calls, in a form that can pass to another thread. */
export interface CgameState {
  readonly process: Process;
  readonly cvars: Cvar[];
  /** By index, all 1024. */
  readonly configstrings: string[];
  readonly files: ReadableFiles;
}

/** A machine, and the part of the engine that a cgame needs. It changes the state that it is given. */
export class EngineStandIn {
  readonly machine: Machine;
  readonly cvars: Cvars;
  readonly files: Files;
  readonly client: ClientState;
  readonly collision = new CollisionCalls();
  /** Told of each system call before it is answered. */
  watch: ((call: number) => void) | undefined;

  constructor({ process, cvars, configstrings, files }: CgameState) {
    this.cvars = new Cvars(cvars);
    this.files = new Files(files);
    this.client = new ClientState(configstrings);
    this.cvars.setSysteminfo(configstrings[Configstring.SYSTEMINFO]);

    const parts = [this.cvars, this.files, this.client, this.collision].map(({ answers }) => answers);
    const byName = Object.assign({}, LIBRARY, ...parts) as Answers;
    const byNumber = new Map<number, Answers[keyof Answers]>(
      Object.entries(Call).map(([name, number]) => [number, byName[name as keyof Answers]]),
    );
    this.machine = new Machine(process, (call) => {
      this.watch?.(call);
      return byNumber.get(call)?.(this.machine) ?? 0;
    });
  }
}
