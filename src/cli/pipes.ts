import { stat } from 'node:fs/promises';

/** A program at the other end has started by then. */
const PATIENCE_MS = 2000;

/** A pipe is a fair way in or out, but work on it stands still until its other end moves. Says so if that takes long. */
export async function tellingOfWait<T>(path: string, work: () => Promise<T>): Promise<T> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFIFO() && !stats?.isCharacterDevice()) return work();
  const notice = `Waiting for the other end of ${path}, which is ${stats.isFIFO() ? 'a pipe' : 'a device'}. Ctrl+C stops.\n`;
  const timer = setTimeout(() => process.stderr.write(notice), PATIENCE_MS);
  return work().finally(() => clearTimeout(timer));
}
