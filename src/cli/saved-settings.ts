import { dirname, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { SettingsFile, usualSettingsPath } from '../settings';

export interface SettingsFlags {
  readonly settings?: string;
}

export const settingsOption = (): Option =>
  new Option('--settings <file>', 'the settings file; "q3mesh settings" prints the usual one');

export const settingsFileOf = ({ settings }: SettingsFlags): SettingsFile =>
  new SettingsFile(settings ? resolve(settings) : usualSettingsPath());

/** Adds `--settings`. The file then gives each of the command's options that no flag or variable has given. */
export function withSavedSettings(command: Command): Command {
  return command.addOption(settingsOption()).hook('preAction', () => {
    const file = settingsFileOf(command.opts<SettingsFlags>());
    const { gamePath, room, view, private: isPrivate } = file.read();
    const saved = {
      gamePath: gamePath?.map((folder) => resolve(dirname(file.path), folder)),
      room,
      view,
      private: isPrivate,
    };
    for (const [name, value] of Object.entries(saved)) {
      const given = (command.getOptionValueSource(name) ?? 'default') !== 'default';
      if (value !== undefined && !given) command.setOptionValueWithSource(name, value, 'config');
    }
  });
}
