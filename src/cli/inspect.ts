import { stat } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import { CaptureFile } from '../capture';
import { JsonReport, MessageLines } from './inspect-json';
import { MessageSource } from './inspect-reading';
import { Summarizer } from './inspect-summary';
import { TextReport } from './inspect-text';
import { Progress } from './progress';

interface Options {
  json?: boolean;
  messages?: boolean;
}

export function register(program: Command): void {
  program
    .command('inspect')
    .description('decode a capture or demo, and report on each connection in it')
    .argument('<file>', 'a pcap, pcapng or demo (.dm_66 to .dm_71), gzipped or not')
    .option('--json', 'print the report as one JSON value')
    .addOption(new Option('--messages', 'print every decoded message as a line of JSON instead').conflicts('json'))
    .action((path: string, options: Options) => inspect(path, options, process.stdout, process.stderr));
}

export async function inspect(path: string, options: Options, stdout: Writable, stderr: Writable): Promise<void> {
  const source = new MessageSource(await CaptureFile.open(path));
  const summarizer = new Summarizer(source);
  const lines = options.messages ? new MessageLines() : undefined;
  const report = options.json ? new JsonReport() : new TextReport();
  // A bar would tangle with lines that go to the same terminal.
  const progress = new Progress('Reading', lines && process.stdout.isTTY ? 0 : (await stat(path)).size);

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
