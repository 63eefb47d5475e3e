import type { Worker, WorkerOptions } from 'node:worker_threads';

/**
 * The files that come with the code: on the disk, or inside the single executable. Make a path from `__dirname`, for
 * what `files` in package.json lists, or with `require.resolve('a literal')`, for a worker or a library's file.
 */
export interface Shipped {
  readonly inExecutable: boolean;
  read(path: string): Buffer;
  /** Paths from the folder, at any depth, with `/` between their parts. */
  filesIn(folder: string): string[];
  /** For code that opens the file itself. The path that `use` gets may be gone afterwards. */
  onDisk<T>(path: string, use: (path: string) => Promise<T>): Promise<T>;
  startWorker(path: string, options: WorkerOptions): Worker;
}
