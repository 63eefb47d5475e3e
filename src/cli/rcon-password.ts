import { InvalidArgumentError } from 'commander';

/** It has no flag, as every user of the machine can read a command line. */
export const PASSWORD_VARIABLE = 'Q3MESH_RCON_PASSWORD';

/** A file of variables that was saved on Windows leaves a carriage return at the end. */
export function readPassword(): string | undefined {
  const password = process.env[PASSWORD_VARIABLE]?.trim();
  // An unset shell variable must not open the relay to strangers.
  if (password === '') throw new InvalidArgumentError(`${PASSWORD_VARIABLE} is empty.`);
  if (password !== undefined && /[^!-~]|["%]/.test(password)) {
    throw new InvalidArgumentError(
      `${PASSWORD_VARIABLE} has a space, a quote, a percent sign or a character beyond ASCII, which rcon cannot carry.`,
    );
  }
  return password;
}
