import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemProgram } from './system-program';

const PATIENCE_MS = 3000;

const exportedKeys = new Map<string, string>();

/** A text in Windows' registry. Undefined also where the registry may not be read. */
export function registryValue(key: string, name: string): string | undefined {
  if (!exportedKeys.has(key)) exportedKeys.set(key, exportKey(key));
  return valueInExport(exportedKeys.get(key)!, name);
}

/** The key's own values come first, and then a section for each key below it. */
export function valueInExport(text: string, name: string): string | undefined {
  const own = text.split(/^\[/m, 2).at(1) ?? '';
  const value = new RegExp(`^"${name}"="(.*)"$`, 'im').exec(own)?.[1];
  return value?.replace(/\\(.)/g, '$1');
}

/** `reg query` prints in the console's code page, which loses the letters of a folder's name. An export is UTF-16. */
function exportKey(key: string): string {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'q3mesh-'));
    const file = join(folder, 'key.reg');
    spawnSync(systemProgram('reg'), ['export', key, file], {
      stdio: 'ignore',
      timeout: PATIENCE_MS,
      windowsHide: true,
    });
    return readFileSync(file, 'utf16le');
  } catch {
    return '';
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  }
}
