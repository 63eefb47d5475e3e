import { Limit } from '../q3proto';
import { compile, type Compiled } from './compile';
import { type CgameState, Entry, EngineStandIn } from './engine/stand-in';
import { checkLimit, Fuel, QvmLimit } from './limits';
import { Machine } from './machine';
import { type Joining, QvmError } from './types';

/** Each finds the files that those of the last one name, such as a configuration that includes another. */
const MAX_ATTEMPTS = 8;

/** Mods look for hundreds of these. They have no bearing on movement, so we look only if the mod fails without. */
const MEDIA = /^(gfx|icons|models|music|sound|textures)\//;

/** Resolves to undefined for a file that is missing, unreadable or too large. */
export type ReadGameFile = (name: string) => Promise<Uint8Array | undefined>;

/**
 * Compiles a cgame.qvm and runs its CG_INIT. A system call cannot wait for a file, so whenever the mod has asked for
 * some that exist, it starts afresh with those at hand. This blocks its thread for tenths of a second.
 */
export async function boot(qvm: Buffer, joining: Joining, read: ReadGameFile): Promise<CgameState> {
  const compiled = compile(qvm);
  compileEveryProcedure(compiled);
  const configstrings = Array.from({ length: Limit.configstrings }, (_, i) => joining.configstrings.get(i) ?? '');
  const files = new Map<string, Uint8Array | undefined>();
  for (let attempt = 1; ; attempt++) {
    const state = { process: compiled.spawn(), cvars: [], configstrings, files };
    const engine = new EngineStandIn(state);
    engine.machine.memory.fuel = Fuel.initialisation;
    const failure = failureOf(() => engine.machine.call(Entry.ADDRESS, Entry.INIT, 0, 0, joining.clientNum));
    const missed = attempt < MAX_ATTEMPTS ? [...engine.files.missed] : [];
    const settings = missed.filter((name) => !MEDIA.test(name));
    if (await readMore(settings, files, read)) continue;
    if (failure && (await readMore(missed, files, read))) continue;
    if (failure) throw failure;
    return state;
  }
}

/** V8 compiles a function when it is first called, which would be on the thread that forwards the game. Without fuel each stops at once. */
function compileEveryProcedure(compiled: Compiled): void {
  const machine = new Machine(compiled.spawn(), () => 0);
  machine.memory.fuel = -1;
  for (const procedure of compiled.procedures) failureOf(() => machine.call(procedure));
}

/** Returns whether any of them exists. */
async function readMore(
  names: Iterable<string>,
  files: Map<string, Uint8Array | undefined>,
  read: ReadGameFile,
): Promise<boolean> {
  let bytes = [...files.values()].reduce((sum, file) => sum + (file?.length ?? 0), 0);
  let found = false;
  for (const name of names) {
    if (files.size >= QvmLimit.gameFiles) break;
    if (files.has(name)) continue;
    const file = await read(name);
    files.set(name, file);
    found ||= file !== undefined;
    bytes += file?.length ?? 0;
    checkLimit(bytes, QvmLimit.allGameFilesBytes, 'bytes of files to read');
  }
  return found;
}

function failureOf(run: () => void): QvmError | undefined {
  try {
    run();
    return undefined;
  } catch (error) {
    if (error instanceof QvmError) return error;
    throw error;
  }
}
