import { type Command, InvalidArgumentError } from 'commander';

/** A misspelling of these, which we would have refused, must not publish an address either. */
const ABOUT_PRIVACY = /^(no_?)?(mesh|room|priv)/;

/**
 * Without a `--`, which PowerShell drops, npm keeps every flag of `npm start` for itself and leaves a variable for each.
 * They cannot be put back: `--room X` leaves "true", and the secret among the arguments, where it would pass for the
 * server's name. So this comes before any argument is read, and repeats none.
 */
export function refuseFlagsKeptByNpm(program: Command, args: readonly string[], env: NodeJS.ProcessEnv): void {
  if (env.npm_lifecycle_event === undefined) return;
  const options = program.commands.flatMap((command) => command.options);
  const ours = new Set(options.map((option) => option.name().replace(/^no-/, '').replaceAll('-', '_')));
  const views = options.find((option) => option.name() === 'view')?.argChoices ?? [];

  const kept = Object.entries(env).flatMap(([variable, value = '']) => {
    const name = /^npm_config_(.+)/.exec(variable.toLowerCase())?.[1] ?? '';
    // npm takes --view for its own --viewer. That and --json may also stand in the user's .npmrc.
    if (name === 'viewer') return views.includes(value) ? ['--view'] : [];
    if (name === 'json' && (value !== 'true' || !takesJson(program, args))) return [];
    if (!ours.has(name) && !ABOUT_PRIVACY.test(name)) return [];
    return [`--${value === '' ? 'no-' : ''}${name.replaceAll('_', '-')}`];
  });
  // And --lag for -l -a -g.
  if (env.npm_config_long && env.npm_config_all && env.npm_config_global) kept.push('--lag');
  if (kept.length === 0) return;
  throw new InvalidArgumentError(
    `npm kept ${kept.sort().join(', ')} for itself, so nothing was started. ` +
      "Put '--' before the command, in PowerShell with the quotes: npm start '--' run SERVER --no-mesh",
  );
}

/** Whether the command has a `--json` that it was not given. */
function takesJson(program: Command, args: readonly string[]): boolean {
  const command = program.commands.find((each) => each.name() === args[0]);
  return !args.includes('--json') && (command?.options.some(({ long }) => long === '--json') ?? false);
}
