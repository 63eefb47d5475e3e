import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { getAsset } from 'node:sea';
import { Worker } from 'node:worker_threads';
import type { Shipped } from './types';

const keyOf = (path: string): string => path.replaceAll('\\', '/');

export const shipped: Shipped = {
  inExecutable: true,
  read: (path) => Buffer.from(getAsset(keyOf(path))),
  filesIn(folder) {
    const prefix = keyOf(join(folder, '/'));
    // Node 20 cannot list its assets, so the packager does.
    const keys = JSON.parse(getAsset('keys', 'utf8')) as string[];
    return keys.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  },
  async onDisk(path, use) {
    const folder = await mkdtemp(join(tmpdir(), 'q3mesh-'));
    try {
      const copy = join(folder, basename(path));
      await writeFile(copy, shipped.read(path));
      return await use(copy);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  },
  startWorker: (path, options) => new Worker(shipped.read(path).toString(), { ...options, eval: true }),
};
