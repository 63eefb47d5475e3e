import { homedir } from 'node:os';
import { InvalidArgumentError, Option } from 'commander';
import { defaultRoots } from '../bsp';
import { VIEWS } from '../relay';
import { type HostAndPort, parseAddress } from '../relay/shell';

/** Parsers and options that several commands share. */

export function addressParser(rules: { defaultPort?: number; anyPort?: boolean }): (text: string) => HostAndPort {
  return (text) => {
    try {
      const address = parseAddress(text, rules.defaultPort);
      if (address.port === 0 && !rules.anyPort) throw new Error('The port cannot be 0.');
      return address;
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  };
}

export function numberParser(low: number, high: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (!(value >= low && value <= high)) throw new InvalidArgumentError(`Give a number from ${low} to ${high}.`);
    return value;
  };
}

export const viewOption = (): Option =>
  new Option('--view <view>', 'the moment at which peers are drawn').choices(VIEWS).default('balanced');

export const gamePathOption = (): Option =>
  new Option(
    '--game-path <dir>',
    "a folder with the game's files, searched before the usual ones (repeatable)",
  ).argParser((folder, folders: string[] = []) => [...folders, folder]);

export function searchRoots(gamePaths: readonly string[] = []): string[] {
  return [...gamePaths, ...defaultRoots(process.platform, process.env, homedir())];
}
