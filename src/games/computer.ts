import { accessSync, constants, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';

/** What the search for a game needs to know of a computer, so that one system can test the search on another. */
export interface Computer {
  readonly platform: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly home: string;
  /** Empty for anything but a readable folder. */
  namesIn(folder: string): string[];
  isProgram(path: string): boolean;
}

export const thisComputer: Computer = {
  platform: process.platform,
  env: process.env,
  home: homedir(),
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
};
