#!/usr/bin/env node
import { join } from 'node:path';
import { CommanderError, InvalidArgumentError } from 'commander';
import { isBug } from '../common';
import { shipped } from '../shipped';
import * as demo from './demo';
import * as doctor from './doctor';
import { DOUBLE_CLICK_ARGUMENTS, doubleClicked, showFailureAfterDoubleClick } from './double-click';
import { CommandWithVariables } from './environment';
import * as inspect from './inspect';
import * as licences from './licences';
import { type LogFlags, makeLogger } from './log';
import * as map from './map';
import { refuseFlagsKeptByNpm } from './npm-flags';
import * as play from './play';
import * as relay from './relay';
import * as replay from './replay';
import * as run from './run';
import * as servers from './servers';
import * as settings from './settings';
import * as who from './who';

const EXIT = { failure: 1, wrongCall: 2 };

const oneLine = (text: string): string =>
  `q3mesh: ${text
    .replace(/^error: /, '')
    .trim()
    .replace(/\s*\n\s*/g, ' ')}\n`;

let printError = (error: Error): void =>
  void process.stderr.write(isBug(error) ? `q3mesh: ${error.stack}\n` : oneLine(error.message));

/** `/connect HOST` that is pasted without quotes arrives as two words. */
function withoutConnect(args: string[]): string[] {
  if (!['play', 'run', 'doctor', 'who', 'relay'].includes(args[0])) return args;
  // Further on, a bare "connect" may be an option's value.
  const at = args.findIndex((word, i) => (i === 1 ? /^[/\\]?connect$/i : /^([/\\]connect|--)$/i).test(word));
  const pasted = at > 0 && args[at] !== '--' && args.at(at + 1)?.startsWith('-') === false;
  return pasted ? args.toSpliced(at, 1) : args;
}

async function main(): Promise<void> {
  const manifest = shipped.read(join(__dirname, '../../package.json')).toString();
  const { version, description } = JSON.parse(manifest) as Record<string, string>;
  const program = new CommandWithVariables('q3mesh')
    .description(description)
    .version(version)
    .configureOutput({ outputError: (text, write) => write(oneLine(text)) })
    .hook('preAction', (_, command) => {
      const flags = command.opts<LogFlags>();
      if (flags.logFormat !== 'json') return;
      printError = (error) => {
        const details = isBug(error) ? { code: 'fault', stack: error.stack } : { code: 'failed' };
        makeLogger(flags, process.stderr)('error', error.message, details);
      };
    })
    .exitOverride();
  for (const command of [play, run, servers, settings, doctor, who, relay, inspect, replay, map, demo, licences])
    command.register(program);
  const args = doubleClicked ? DOUBLE_CLICK_ARGUMENTS : process.argv.slice(2);
  refuseFlagsKeptByNpm(program, args, process.env);
  await program.parseAsync(withoutConnect(args), { from: 'user' });
}

// A reader that has seen enough, such as `head`, is no failure. A session never writes to this stream.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : EXIT.failure));
// There is nowhere left to report this one.
process.stderr.on('error', () => {});

main().catch((error: Error) => {
  // Commander has printed its own errors, but not one that an action threw.
  const printed = error instanceof CommanderError && !(error instanceof InvalidArgumentError);
  if (!printed) printError(error);
  process.exitCode = error instanceof CommanderError ? error.exitCode && EXIT.wrongCall : EXIT.failure;
  return showFailureAfterDoubleClick(error);
});
