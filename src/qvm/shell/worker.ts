// The thread that compiles and initialises one cgame, and then ends.

import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { boot } from '../boot';
import type { FromWorker, WorkerData } from './messages';

const port = parentPort!;
const { qvm, joining } = workerData as WorkerData;
const tell = (message: FromWorker): void => port.postMessage(message);

async function read(name: string): Promise<Uint8Array | undefined> {
  tell({ read: name });
  const [{ bytes }] = (await once(port, 'message')) as [{ bytes?: Uint8Array }];
  return bytes;
}

boot(Buffer.from(qvm.buffer, qvm.byteOffset, qvm.length), joining, read).then(
  (state) => tell({ state }),
  (error: Error) => tell({ failure: error }),
);
