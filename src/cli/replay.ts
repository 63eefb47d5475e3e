import { access, constants, type FileHandle, open, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ReplayTaps } from '../api/replay';
import type { ReplayOptions, ReplayResult } from '../api/types';
import { Limit } from '../q3proto';
import { DEFAULT_PEER_DELAY_MS, MAX_PEER_DELAY_MS } from '../replay/types';
import type { View } from '../sidecar';
import { reasonOf } from '../survey';
import { FILTER_NAMES } from '../virtual/interest-study';
import { gamePathOption, numberParser, viewOption } from './options';
import { tellingOfWait } from './pipes';
import { replayJson, replayText, type Run } from './replay-report';
import { isSameFile } from './same-file';

const MAX_LIST = 100;
const PROGRESS_STEPS = 1000;

interface Options {
  json?: boolean;
  peerDelay: number[];
  jitter: number;
  loss: number;
  plain?: number[];
  filter: (typeof FILTER_NAMES)[number];
  view: View;
  out?: string;
  csv?: string;
  svg?: string;
  gamePath?: string[];
}

export function register(program: Command): void {
  const delay = numberParser(0, MAX_PEER_DELAY_MS);
  const percent = numberParser(0, 100);
  program
    .command('replay')
    .description('play a captured match again through sidecars, and report what the mesh would have gained')
    .argument('<file>', 'a pcap or pcapng, gzipped or not, that holds the players from their connecting on')
    .option('--json', 'print the report as one JSON value')
    .addOption(
      new Option('--peer-delay <ms,...>', 'one way between sidecars; several give a run each')
        .argParser(listParser(delay))
        .default([DEFAULT_PEER_DELAY_MS], String(DEFAULT_PEER_DELAY_MS)),
    )
    .option('--jitter <ms>', "each packet's delay between sidecars varies by up to this, either way", delay, 0)
    .option('--loss <percent>', 'of the packets between sidecars', (text) => percent(text.replace(/%\s*$/, '')), 0)
    .option('--plain <slot,...>', 'these players have no sidecar', (text, earlier: number[] = []) => [
      ...earlier,
      ...listParser(parseSlot)(text),
    ])
    .addOption(new Option('--filter <filter>', 'who is sent positions').choices(FILTER_NAMES).default('frontier'))
    .addOption(viewOption())
    .option('--csv <file>', 'write a row for each run and pair')
    .option('--svg <file>', 'plot the lag against the delay between peers')
    .option('--out <file>', "write the games' traffic with their sidecars, and the mesh's, as a pcap")
    .addOption(gamePathOption())
    .action((path: string, options: Options, command: Command) => {
      if (options.out !== undefined && options.peerDelay.length > 1) {
        command.error('error: --out holds one run, so give one --peer-delay', { exitCode: 2 });
      }
      return replay(path, options);
    });
}

function listParser(parse: (text: string) => number): (text: string) => number[] {
  return (text) => {
    const items = text.trim().split(/\s*,\s*|\s+/);
    if (items.length > MAX_LIST) throw new InvalidArgumentError(`Give at most ${MAX_LIST} values.`);
    return items.map(parse);
  };
}

function parseSlot(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < Limit.clients) return Number(text);
  throw new InvalidArgumentError(`Give slots from 0 to ${Limit.clients - 1}, as inspect lists them.`);
}

async function replay(path: string, flags: Options): Promise<void> {
  const { peerDelay, jitter: jitterMs, loss: lossPercent, filter, view, plain, out, csv, svg } = flags;
  await checkOutputs(
    path,
    [out, csv, svg].filter((file) => file !== undefined),
  );
  const settings = peerDelay.map((peerDelayMs) => ({ peerDelayMs, jitterMs, lossPercent, filter, view }));
  const sweep = (output?: ReplayTaps['output']): Promise<Run[]> =>
    replayShowingProgress(path, settings, { plain, gamePaths: flags.gamePath }, output);
  const runs = await (out === undefined ? sweep() : writingPcap(out, sweep));

  try {
    if (csv !== undefined) await write(csv, (await import('./replay-files.js')).replayCsv(runs));
    if (svg !== undefined) await write(svg, (await import('./replay-files.js')).replaySvg(runs));
  } finally {
    // Last, as a reader that has seen enough ends the process. A full disk does not cost the figures.
    process.stdout.write(flags.json ? replayJson(runs) : replayText(runs));
  }
}

/** Also prints the warnings, each once. */
export async function replayShowingProgress<Setting extends ReplayOptions>(
  path: string,
  settings: readonly Setting[],
  options: ReplayOptions = {},
  output?: ReplayTaps['output'],
): Promise<(Setting & ReplayResult)[]> {
  const [{ runReplay }, { ProgressBar }] = await Promise.all([import('../api/replay.js'), import('./progress.js')]);
  const bar = new ProgressBar('Replaying', PROGRESS_STEPS * settings.length);
  const runs: (Setting & ReplayResult)[] = [];
  const progress = (share: number): void => bar.update(Math.floor((runs.length + share) * PROGRESS_STEPS));
  try {
    for (const setting of settings) {
      runs.push({ ...setting, ...(await runReplay(path, { ...options, ...setting }, { output, progress })) });
      // A sweep can take long, and a log has no bar.
      if (settings.length === 1 || process.stderr.isTTY) continue;
      process.stderr.write(`Replayed ${runs.length} of ${settings.length}: peers ${setting.peerDelayMs} ms apart\n`);
    }
  } finally {
    bar.stop();
  }
  for (const warning of new Set(runs.flatMap(({ warnings }) => warnings)))
    process.stderr.write(`warning: ${warning}\n`);
  return runs;
}

const failingAs =
  (file: string) =>
  (error: unknown): never => {
    throw new Error(`cannot write ${file}: ${reasonOf(error)}`, { cause: error });
  };

/** Before the work, which may be long. It touches no file, so that a mistake leaves an older result as it was. */
async function checkOutputs(input: string, outputs: readonly string[]): Promise<void> {
  for (const [i, file] of outputs.entries()) {
    if (await isSameFile(file, input))
      throw new Error(`cannot write ${file}: it is the capture that is being replayed`);
    const stats = await stat(file).catch(() => undefined);
    if (stats?.isDirectory()) throw new Error(`cannot write ${file}: it is a folder`);
    await access(stats ? file : dirname(file), constants.W_OK).catch(failingAs(file));
    if (stats && !stats.isFile()) continue;
    for (const other of outputs.slice(0, i)) {
      if (resolve(other) === resolve(file) || (await isSameFile(other, file))) {
        throw new Error(`cannot write ${file}: it is named for two outputs`);
      }
    }
  }
}

const write = (file: string, content: string): Promise<void> =>
  tellingOfWait(file, () => writeFile(file, content)).catch(failingAs(file));

async function writingPcap<T>(out: string, work: (output: ReplayTaps['output']) => Promise<T>): Promise<T> {
  const { PcapWriter } = await import('../capture/index.js');
  const records: Buffer[] = [];
  const pcap = new PcapWriter((record) => records.push(record));
  // Opened only once the input has proved readable, so that a mistake there leaves an older result as it was.
  let file: FileHandle | undefined;
  return work(async (datagrams) => {
    file ??= await tellingOfWait(out, () => open(out, 'w', 0o600)).catch(failingAs(out));
    for (const datagram of datagrams) pcap.write(datagram);
    await file.writeFile(Buffer.concat(records.splice(0))).catch(failingAs(out));
  }).finally(() => file?.close());
}
