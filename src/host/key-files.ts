// Where games keep the secrets that their GUIDs are made from. A GUID proves which file is the right one, so it does
// no harm to look in too many places.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** A qkey has 2048 bytes, and a q3key a few lines. */
const MAX_KEY_FILE_BYTES = 4096;

export interface Account {
  readonly home: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

const thisAccount = (): Account => ({ home: homedir(), env: process.env });

/** The `qkey` files of ioquake3 and OpenArena, the likeliest first. */
export function findQkeys(roots: readonly string[], { home, env }: Account = thisAccount()): string[] {
  const states = [
    env.XDG_STATE_HOME || join(home, '.local/state'),
    join(home, '.var/app/org.ioquake3.ioquake3/.local/state'),
  ];
  // A root that the user gave may be the game folder, one below the qkey. `com_homepath` renames a state folder.
  const folders = [...roots.flatMap((root) => [root, join(root, '..')]), ...states.flatMap(childrenOf)];
  return keyFiles(folders, 'qkey');
}

/** The `q3key` files, which hold CD keys: one for the base game, and perhaps one for each mod. */
export function findCdKeys(roots: readonly string[]): string[] {
  return keyFiles(
    roots.flatMap((root) => [root, join(root, '../baseq3'), ...childrenOf(root)]),
    'q3key',
  );
}

export const readKeys = (paths: readonly string[]): Buffer[] =>
  paths.flatMap((path) => orNothing(() => [readFileSync(path)]));

function keyFiles(folders: readonly string[], name: string): string[] {
  return [...new Set(folders.map((folder) => join(folder, name)))].flatMap((path) =>
    orNothing(() => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() && stats.size <= MAX_KEY_FILE_BYTES ? [path] : [];
    }),
  );
}

const childrenOf = (folder: string): string[] => orNothing(() => readdirSync(folder).map((name) => join(folder, name)));

function orNothing<T>(look: () => T[]): T[] {
  try {
    return look();
  } catch {
    return [];
  }
}
