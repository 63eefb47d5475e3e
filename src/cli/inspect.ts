import { stat } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { CaptureFile } from '../capture';
import { JsonReport, MessageLines } from './inspect-json';
import { MessageSource, Summarizer } from '../inspect';
import { TextReport } from './inspect-text';
import { tellingOfWait } from './pipes';
import { ProgressBar } from './progress';

interface Options {
  json?: boolean;
  messages?: boolean;
  lag?: boolean;
}

export function register(program: Command): void {
  program
    .command('inspect')
    .description('decode a capture or demo, and report on each connection in it')
    .argument('<file>', 'a pcap, pcapng or demo (.dm_66 to .dm_71), gzipped or not')
    .option('--json', 'print the report as one JSON value')
    .option('--lag', 'also measure how late the captured games drew each other')
    .option('--messages', 'print every decoded message as a line of JSON instead')
    .action((path: string, _: Options, command: Command) =>
      inspect(path, oneOutput(command), process.stdout, process.stderr),
    );
}

/** `--messages` takes the report's place. A flag beats the other's variable. */
function oneOutput(command: Command): Options {
  const options = { ...command.opts<Options>() };
  const isFlag = (name: string): boolean => command.getOptionValueSource(name) === 'cli';
  for (const name of ['json', 'lag'] as const) {
    if (!options[name] || !options.messages) continue;
    if (isFlag(name) === isFlag('messages')) {
      command.error(`error: option '--messages' cannot be used with option '--${name}'`, { exitCode: 2 });
    }
    options[isFlag(name) ? 'messages' : name] = false;
  }
  return options;
}

export async function inspect(path: string, options: Options, stdout: Writable, stderr: Writable): Promise<void> {
  const source = new MessageSource(await tellingOfWait(path, () => CaptureFile.open(path)));
  const summarizer = new Summarizer(source, { lag: options.lag });
  const lines = options.messages ? new MessageLines() : undefined;
  const report = options.json ? new JsonReport() : new TextReport();
  // A bar would tangle with lines that go to the same terminal.
  const progress = new ProgressBar('Reading', lines && process.stdout.isTTY ? 0 : (await stat(path)).size);

  async function* output(): AsyncGenerator<string> {
    const pending: string[] = [];
    const batches = source.read((reading) => {
      summarizer.add(reading);
      if (lines) pending.push(lines.line(reading));
    });
    for await (const position of batches) {
      yield* pending.splice(0);
      for (const connection of summarizer.takeBacklog()) if (!lines) yield report.connection(connection);
      progress.update(position);
    }
    progress.stop();
    for (const connection of summarizer.takeRest()) if (!lines) yield report.connection(connection);
    const summary = summarizer.fileSummary();
    if (!lines) yield report.end(summary);
    for (const warning of summary.warnings) stderr.write(`warning: ${warning}\n`);
  }

  try {
    await pipeline(output, stdout, { end: false });
  } finally {
    progress.stop();
  }
}
