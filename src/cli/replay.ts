import { type FileHandle, open } from 'node:fs/promises';
import type { Command } from 'commander';
import type { ReplayOptions, ReplayResult } from '../replay';
import { DEFAULT_PEER_DELAY_MS } from '../replay/types';
import type { View } from '../sidecar';
import { searchRoots } from '../games';
import { gamePathOption, numberParser, viewOption } from './options';
import { tellingOfWait } from './pipes';
import { replayJson, replayText } from './replay-report';
import { isSameFile } from './same-file';

const MAX_PEER_DELAY_MS = 1000;
const PROGRESS_STEPS = 1000;

interface Options {
  json?: boolean;
  peerDelay: number;
  view: View;
  out?: string;
  gamePath?: string[];
}

export function register(program: Command): void {
  program
    .command('replay')
    .description('play a captured match again through sidecars, and report what the mesh would have gained')
    .argument('<file>', 'a pcap or pcapng, gzipped or not, that holds the players from their connecting on')
    .option('--json', 'print the report as one JSON value')
    .option('--peer-delay <ms>', 'one way between sidecars', numberParser(0, MAX_PEER_DELAY_MS), DEFAULT_PEER_DELAY_MS)
    .addOption(viewOption())
    .option('--out <file>', "write the games' traffic with their sidecars, and the mesh's, as a pcap")
    .addOption(gamePathOption())
    .action(replay);
}

async function replay(path: string, { json, peerDelay, view, out, gamePath }: Options): Promise<void> {
  const options = { peerDelayMs: peerDelay, view, roots: searchRoots(gamePath) };
  const result = await (out === undefined ? replayShowingProgress(path, options) : replayInto(out, path, options));
  process.stdout.write(json ? replayJson(result) : replayText(result, peerDelay));
}

/** Also prints the warnings. */
export async function replayShowingProgress(path: string, options: ReplayOptions): Promise<ReplayResult> {
  const [{ replayCapture }, { ProgressBar }] = await Promise.all([
    import('../replay/index.js'),
    import('./progress.js'),
  ]);
  const bar = new ProgressBar('Replaying', PROGRESS_STEPS);
  const progress = (share: number): void => bar.update(Math.floor(share * PROGRESS_STEPS));
  const result = await replayCapture(path, { ...options, progress }).finally(() => bar.stop());
  for (const warning of result.warnings) process.stderr.write(`warning: ${warning}\n`);
  return result;
}

async function replayInto(out: string, path: string, options: ReplayOptions): Promise<ReplayResult> {
  const { PcapWriter } = await import('../capture/index.js');
  if (await isSameFile(out, path)) throw new Error(`cannot write ${out}: it is the capture that is being replayed`);
  const failed = (error: Error): never => {
    throw new Error(`cannot write ${out}: ${error.message}`);
  };

  const records: Buffer[] = [];
  const pcap = new PcapWriter((record) => records.push(record));
  // Opened only once the input has proved readable, so that a mistake there leaves an older result as it was.
  let file: FileHandle | undefined;
  const output: ReplayOptions['output'] = async (datagrams) => {
    file ??= await tellingOfWait(out, () => open(out, 'w', 0o600)).catch(failed);
    for (const datagram of datagrams) pcap.write(datagram);
    await file.writeFile(Buffer.concat(records.splice(0))).catch(failed);
  };
  return replayShowingProgress(path, { ...options, output }).finally(() => file?.close());
}
