// Has a game ask us for its list of servers, and leaves no trace of that in the player's configuration.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const CONFIG = 'q3config.cfg';
const MASTER_LINE = /^seta sv_master(\d) "(.*)"\r?\n/gm;

/** Each cvar that names a master by default, so that "all masters" lists no server that would be joined without us. */
export function masterArguments(program: string, address: string): string[] {
  const name = basename(program);
  // OpenArena's own engine has one master, and saves the other cvars. Debian's `openarena` starts ioquake3.
  const count = /quake3e/i.test(name) ? 3 : /^openarena[._]/i.test(name) ? 1 : 2;
  return Array.from({ length: count }, (_, at) => ['+set', `sv_master${at + 1}`, address]).flat();
}

/** The address that the game was given, and by each configuration's path the master lines that it had before. */
interface Loan {
  readonly address: string;
  readonly lines: Readonly<Record<string, string>>;
}

/** Outlasts a crash of ours. */
export interface Notepad {
  read(): { readonly loan?: unknown };
  update(fields: { loan: Loan | undefined }): void;
}

/**
 * Quake3e saves those cvars, though it never reads them back, and any engine saves one that the player once archived.
 * Call this before the game starts, and its result when the game has ended. That returns the files that it could not mend.
 */
export function guardConfigurations(roots: readonly string[], address: string, notepad: Notepad): () => string[] {
  attempt(() => {
    const { loan } = notepad.read();
    if (loan) mend(roots, loan as Loan);
  });
  const masterLines = (text: string): string =>
    text
      .match(MASTER_LINE)
      ?.filter((line) => !line.includes(`"${address}"`))
      .join('') ?? '';
  const lines = Object.fromEntries(configurationsIn(roots).map(([path, text]) => [path, masterLines(text)]));
  attempt(() => notepad.update({ loan: { address, lines } }));
  return () => {
    const unmended = mend(roots, { address, lines });
    if (unmended.length === 0) attempt(() => notepad.update({ loan: undefined }));
    return unmended;
  };
}

function mend(roots: readonly string[], { address, lines }: Loan): string[] {
  return configurationsIn(roots).flatMap(([path, text]) => {
    const earlier = [...(lines[path] ?? '').matchAll(MASTER_LINE)];
    const mended = text.replace(MASTER_LINE, (line, slot, value) =>
      value === address ? (earlier.find(([, other]) => other === slot)?.[0] ?? '') : line,
    );
    return mended === text || attempt(() => (writeFileSync(path, mended, 'latin1'), true)) ? [] : [path];
  });
}

function configurationsIn(roots: readonly string[]): [path: string, text: string][] {
  const paths = roots.flatMap((root) =>
    (attempt(() => readdirSync(root)) ?? []).map((game) => join(root, game, CONFIG)),
  );
  return paths.flatMap((path) => {
    const text = attempt(() => readFileSync(path, 'latin1'));
    return text === undefined ? [] : [[path, text] as [string, string]];
  });
}

/** Most of the folders that we look in do not exist. */
function attempt<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
