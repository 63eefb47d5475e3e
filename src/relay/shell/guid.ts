import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Endpoint } from '../../mesh';
import { formatEndpoint } from './address';

const guidOf = (prefix: string, qkey: Buffer): string =>
  createHash('md5').update(prefix).update(qkey).digest('hex').toUpperCase();

/**
 * The game's `cl_guid` is a hash of the address that it connects to and its `qkey` file. The file that gives the GUID
 * for one of our addresses is the game's, and then gives the one for the server. The files are read at each connect,
 * as the game makes its own on its first start.
 */
export function directGuid(
  guid: string,
  ours: readonly Endpoint[],
  server: Endpoint,
  roots: readonly string[],
): string | undefined {
  // A root that the user gave may be the game folder, one below the qkey.
  for (const qkey of roots.flatMap((root) => [...read(join(root, 'qkey')), ...read(join(root, '../qkey'))])) {
    // With `cl_guidServerUniq 0` it is the same everywhere.
    if (guid === guidOf('', qkey)) return guid;
    if (ours.some((at) => guid === guidOf(formatEndpoint(at), qkey))) return guidOf(formatEndpoint(server), qkey);
  }
  return undefined;
}

function read(path: string): Buffer[] {
  try {
    return [readFileSync(path)];
  } catch {
    return [];
  }
}
