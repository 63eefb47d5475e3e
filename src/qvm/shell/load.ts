import type { GameFile, GameFiles, ServerFiles } from '../../bsp';
import { shipped } from '../../shipped';
import { HostedCgame } from '../cgame';
import { isQvm } from '../file';
import type { CgameState } from '../engine/stand-in';
import { QvmLimit } from '../limits';
import { type Joining, type LoadedCgame, QvmError } from '../types';
import type { FromWorker, WorkerData } from './messages';

const WORKER = require.resolve('./worker');
/** Fuel bounds the mod's own running. These bound the compiling of it. */
const LOAD_TIMEOUT_MS = 20_000;
const WORKER_HEAP_MB = 256;

/** The player's own files lie beside the game's: keys, and configurations with passwords. */
const PRIVATE = /^[^/\\]*$/;

/** The cgame.qvm that the game loads for this server. Undefined where it runs native code, as Debian's games do. */
export async function findCgame(files: GameFiles, server: ServerFiles): Promise<GameFile | undefined> {
  const file = await files.read('vm/cgame.qvm', server, QvmLimit.fileBytes);
  return file && isQvm(file.bytes) ? file : undefined;
}

/** Finds, compiles and initialises it without holding up this thread. Rejects with a one-line cause. */
export async function loadCgame(
  files: GameFiles,
  server: ServerFiles,
  { configstrings, clientNum }: Joining,
  signal?: AbortSignal,
): Promise<LoadedCgame | undefined> {
  const file = await findCgame(files, server);
  if (!file) return undefined;
  const reader = files.reader(server);
  const read = async (name: string): Promise<Uint8Array | undefined> => {
    const found = await reader(name, QvmLimit.gameFileBytes).catch(() => undefined);
    return PRIVATE.test(name) && !found?.source.toLowerCase().endsWith(`.pk3!${name}`) ? undefined : found?.bytes;
  };
  try {
    signal?.throwIfAborted();
    const state = await bootInWorker({ qvm: file.bytes, joining: { configstrings, clientNum } }, read, signal);
    return { cgame: new HostedCgame(state), source: file.source };
  } catch (error) {
    throw new QvmError(`${file.source}: ${(error as Error).message}`, { cause: error });
  }
}

function bootInWorker(
  workerData: WorkerData,
  read: (name: string) => Promise<Uint8Array | undefined>,
  signal: AbortSignal | undefined,
): Promise<CgameState> {
  const worker = shipped.startWorker(WORKER, {
    workerData,
    resourceLimits: { maxOldGenerationSizeMb: WORKER_HEAP_MB },
  });
  const stop = (): void => void worker.terminate();
  const timer = setTimeout(stop, LOAD_TIMEOUT_MS);
  signal?.addEventListener('abort', stop);
  return new Promise<CgameState>((resolve, reject) => {
    worker.on('error', reject).on('messageerror', reject);
    worker.on('exit', () => reject(new QvmError('it takes too long to load')));
    worker.on('message', (message: FromWorker) => {
      if ('read' in message) void read(message.read).then((bytes) => worker.postMessage({ bytes }));
      else if ('state' in message) resolve(message.state);
      else reject(message.failure);
    });
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
    stop();
  });
}
