import { join } from 'node:path';
import envPaths from 'env-paths';
import { type View, VIEWS } from '../sidecar';
import { VersionedFile } from './versioned-file';

/** What a player has chosen once for all runs. docs/settings.md describes the file. */
export interface Settings {
  readonly gamePath?: readonly string[];
  readonly room?: string;
  readonly view?: View;
  readonly private?: boolean;
  /** Whether a token may show the player's address on public servers. Absent until the player has been asked. */
  readonly showAddress?: boolean;
}

const isText = (value: unknown): boolean => typeof value === 'string' && value !== '';
const YES_OR_NO = { wanted: 'true or false', fits: (value: unknown) => typeof value === 'boolean' };

const RULES: Record<keyof Settings, { readonly wanted: string; readonly fits: (value: unknown) => boolean }> = {
  gamePath: { wanted: 'a list of folders', fits: (value) => Array.isArray(value) && value.every(isText) },
  room: { wanted: 'a text that is not empty', fits: isText },
  view: { wanted: `one of ${VIEWS.join(', ')}`, fits: (value) => VIEWS.includes(value as View) },
  private: YES_OR_NO,
  showAddress: YES_OR_NO,
};

export const usualSettingsPath = (): string => join(envPaths('q3mesh', { suffix: '' }).config, 'settings.json');

export class SettingsFile {
  /** Beside it: which of our ports stands for which server. */
  readonly aliases: VersionedFile;
  /** Beside it while `play` runs: what to put back into the game's configuration. */
  readonly restore: VersionedFile;
  private readonly file: VersionedFile;

  constructor(readonly path: string) {
    this.file = new VersionedFile(path);
    const beside = (name: string): VersionedFile => new VersionedFile(`${path.replace(/\.json$/i, '')}.${name}.json`);
    [this.aliases, this.restore] = [beside('aliases'), beside('restore')];
  }

  /** Throws with the cause. To go on without a setting could show an address that a room was meant to hide. */
  read(): Settings {
    const fields = this.file.read();
    const known = Object.entries(RULES).flatMap(([name, { wanted, fits }]) => {
      const value = fields[name] ?? undefined;
      if (value !== undefined && !fits(value)) throw this.file.fault(`has a wrong "${name}": it must be ${wanted}`);
      return value === undefined ? [] : [[name, value] as const];
    });
    return Object.fromEntries(known);
  }

  /** Misspelt, or from a later release. They are kept. */
  unknownNames(): string[] {
    return Object.keys(this.file.read()).filter((name) => !Object.hasOwn(RULES, name));
  }

  /** A setting that is undefined is removed. */
  update(changes: Settings): void {
    this.file.update({ ...changes });
  }
}
