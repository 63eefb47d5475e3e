import { delimiter } from 'node:path';
import { Command, type Option } from 'commander';

const OFF = /^(|0|false|no|off)$/i;
/** An empty secret is refused instead: taken as no room, it would show the address that it was meant to hide. */
const NEVER_IGNORED = 'Q3MESH_ROOM';

/** Each of its commands' options can come from a variable, as `--max-packets` from `Q3MESH_MAX_PACKETS`. */
export class CommandWithVariables extends Command {
  override createCommand(name: string): Command {
    return new CommandWithVariables(name).hook('preAction', splitGamePath);
  }

  /** Commander heeds a variable only if the option has it when it is added. */
  override addOption(option: Option): this {
    const variable = `Q3MESH_${option.name().toUpperCase().replaceAll('-', '_')}`;
    const value = process.env[variable] ?? '';
    // Commander takes an empty value as given, and turns a switch on whatever its variable holds.
    const unset = option.required ? value === '' : OFF.test(value);
    if (unset && variable !== NEVER_IGNORED) delete process.env[variable];
    return super.addOption(option.env(variable));
  }
}

/** A variable cannot be repeated as the option can, so it holds a list, as PATH does. */
function splitGamePath(command: Command): void {
  if (command.getOptionValueSource('gamePath') !== 'env') return;
  command.setOptionValueWithSource('gamePath', process.env.Q3MESH_GAME_PATH!.split(delimiter).filter(Boolean), 'env');
}
