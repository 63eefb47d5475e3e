import { accessSync, constants, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, posix, win32 } from 'node:path';
import { shipped } from '../shipped';
import { registryValue } from './registry';

/** What the search for a game needs to know of a computer, so that one system can test the search on another. */
export interface Computer {
  readonly platform: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly home: string;
  /** That of the single executable, if we are one. */
  readonly ownFolder?: string;
  /** Empty for anything but a readable folder. */
  namesIn(folder: string): string[];
  isProgram(path: string): boolean;
  /** Empty for anything but a readable file. */
  textOf(path: string): string;
  registryValue(key: string, name: string): string | undefined;
}

/** Node declares these as methods, though none needs its object. */
type Paths = { [Name in keyof typeof posix]: (typeof posix)[Name] };

export const pathsOn = ({ platform }: Computer): Paths => (platform === 'win32' ? win32 : posix);

export const thisComputer: Computer = {
  platform: process.platform,
  env: process.env,
  home: homedir(),
  ownFolder: shipped.inExecutable ? dirname(process.execPath) : undefined,
  namesIn(folder) {
    try {
      return readdirSync(folder);
    } catch {
      return [];
    }
  },
  isProgram(path) {
    try {
      accessSync(path, constants.X_OK);
      return statSync(path).isFile();
    } catch {
      return false;
    }
  },
  textOf(path) {
    try {
      return readFileSync(path, 'utf8');
    } catch {
      return '';
    }
  },
  registryValue: (key, name) => (process.platform === 'win32' ? registryValue(key, name) : undefined),
};
