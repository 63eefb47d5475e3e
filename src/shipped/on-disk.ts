import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Shipped } from './types';

export const shipped: Shipped = {
  inExecutable: false,
  read: (path) => readFileSync(path),
  filesIn: (folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory()
        ? shipped.filesIn(join(folder, entry.name)).map((name) => `${entry.name}/${name}`)
        : entry.name,
    ),
  onDisk: (path, use) => use(path),
  startWorker: (path, options) => new Worker(path, options),
};
