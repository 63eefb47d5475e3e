import { join } from 'node:path';
import type { Command } from 'commander';
import { shipped } from '../shipped';

/** In the executable, the packager has added those of Node and the libraries. */
const LICENCE = join(__dirname, '../../LICENSE');

export function register(program: Command): void {
  program
    .command('licences')
    .alias('licenses')
    .description("print q3mesh's licence, and in the single executable those of all that it holds")
    .action(() => void process.stdout.write(shipped.read(LICENCE)));
}
