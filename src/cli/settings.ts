import { resolve } from 'node:path';
import { Argument, type Command, InvalidArgumentError } from 'commander';
import { printable } from '../q3proto';
import type { Settings } from '../settings';
import { VIEWS } from '../sidecar';
import { settingsFileOf, type SettingsFlags, settingsOption } from './saved-settings';

interface Entry {
  readonly parse: (words: readonly string[]) => Settings;
  readonly show: (settings: Settings) => string | undefined;
}

const yesOrNo = (field: 'private' | 'showAddress'): Entry => ({
  parse(words) {
    const answer = oneOf(['yes', 'no'], words);
    return { [field]: answer && answer === 'yes' };
  },
  show: (settings) => (settings[field] === undefined ? undefined : settings[field] ? 'yes' : 'no'),
});

const ENTRIES: Record<string, Entry> = {
  'game-path': {
    parse: (folders) => ({ gamePath: folders.length > 0 ? folders.map((folder) => resolve(folder)) : undefined }),
    show: ({ gamePath }) => gamePath?.join(', '),
  },
  room: { parse: (words) => ({ room: oneWord(words) }), show: ({ room }) => room && '(a secret)' },
  view: { parse: (words) => ({ view: oneOf(VIEWS, words) }), show: ({ view }) => view },
  private: yesOrNo('private'),
  'show-address': yesOrNo('showAddress'),
};

export function register(program: Command): void {
  program
    .command('settings')
    .description('show the saved settings, or change one')
    .addArgument(new Argument('[name]', 'the setting to change').choices(Object.keys(ENTRIES)))
    .argument('[values...]', 'its new value, or several folders')
    .option('--forget', 'remove the setting')
    .addOption(settingsOption())
    .action(settings);
}

function settings(name: string | undefined, values: string[], flags: SettingsFlags & { forget?: boolean }): void {
  if ((name !== undefined && values.length === 0) !== (flags.forget ?? false)) {
    throw new InvalidArgumentError('Name a setting, and give either its value or --forget.');
  }
  if (values.includes('')) throw new InvalidArgumentError('The value is empty.');
  const file = settingsFileOf(flags);
  if (name !== undefined) file.update(ENTRIES[name].parse(values));
  const saved = file.read();
  const rows = [
    ['file', file.path],
    ...Object.entries(ENTRIES).map(([label, { show }]) => [label, show(saved) ?? '(not set)']),
    ...file.unknownNames().map((unknown) => [unknown, '(unknown to this release, and ignored)']),
  ];
  process.stdout.write(rows.map((row) => `${printable(row[0]).padEnd(13)} ${printable(row[1])}\n`).join(''));
}

function oneWord(words: readonly string[]): string | undefined {
  if (words.length > 1) throw new InvalidArgumentError('Give one value, in quotes if it has spaces.');
  return words.at(0);
}

function oneOf<Choice extends string>(choices: readonly Choice[], words: readonly string[]): Choice | undefined {
  const word = oneWord(words) as Choice | undefined;
  if (word !== undefined && !choices.includes(word))
    throw new InvalidArgumentError(`Give one of ${choices.join(', ')}.`);
  return word;
}
