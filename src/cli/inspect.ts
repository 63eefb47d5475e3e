import { stat } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import { CaptureFile } from '../capture';
import { MessageLines, toJson } from './inspect-json';
import { MessageSource } from './inspect-reading';
import { Summarizer } from './inspect-summary';
import { summaryText } from './inspect-text';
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
  // A bar would tangle with lines that go to the same terminal.
  const progress = new Progress('Reading', lines && process.stdout.isTTY ? 0 : (await stat(path)).size);

  async function* output(): AsyncGenerator<string> {
    for await (const batch of source.batches()) {
      for (const reading of batch) {
        summarizer.add(reading);
        if (lines) yield lines.line(reading);
      }
      progress.update(source.file.position);
    }
    progress.stop();
    const summary = summarizer.summary();
    for (const warning of summary.warnings) stderr.write(`warning: ${warning}\n`);
    if (!lines) yield options.json ? `${toJson(summary, 2)}\n` : summaryText(summary);
  }

  try {
    await pipeline(output, stdout, { end: false });
  } finally {
    progress.stop();
  }
}
