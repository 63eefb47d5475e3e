import { delimiter } from 'node:path';
import type { Command } from 'commander';

const OFF = /^(|0|false|no|off)$/i;

/** Lets each of a command's options come from a variable, as `--max-packets` from `Q3MESH_MAX_PACKETS`. */
export function readOptionsFromEnvironment(command: Command): void {
  for (const option of command.options) {
    const variable = `Q3MESH_${option.name().toUpperCase().replaceAll('-', '_')}`;
    option.env(variable);
    // Commander turns a switch on whatever its variable holds.
    if (!option.required && OFF.test(process.env[variable] ?? '')) delete process.env[variable];
  }
  command.hook('preAction', splitGamePath);
}

/** A variable cannot be repeated as the option can, so it holds a list, as PATH does. */
function splitGamePath(command: Command): void {
  if (command.getOptionValueSource('gamePath') !== 'env') return;
  command.setOptionValue('gamePath', process.env.Q3MESH_GAME_PATH!.split(delimiter).filter(Boolean));
}
