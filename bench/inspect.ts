// Times `q3mesh inspect` on 100 MB and 1 GB of real traffic, against `tshark -r` on the 100 MB.
// With --lag it times `inspect --lag` on 10 MB and 100 MB instead, and needs no tshark.
// Usage: npm run bench:inspect -- [--lag] [CAPTURE...], by default on all of captures/. Needs a build, tshark and 1.1 GB in $TMPDIR.

import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { formatEndpoint } from '../src/common';
import { Observer, PcapWriter, readDatagrams, type Datagram } from '../src/capture';
import type { Summary } from '../src/inspect';

const ROOT = join(__dirname, '..');
const SMALL_BYTES = 100e6;
const SCALE = 10;
const TARGETS = { versusTshark: 1, timeGrowth: 11, memoryGrowth: 1.2 };

/** tshark knows Quake by this port alone. */
const SERVER = { address: '192.0.2.1', port: 27960 };
const REPORT_PEAK_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** The Quake connections of the captures, one capture after another, as pcap records that can be played many times. */
interface Lap {
  header: Buffer;
  records: Buffer[];
  seconds: number;
  snapshots: number;
}

async function makeLap(paths: readonly string[]): Promise<Lap> {
  const chunks: Buffer[] = [];
  const writer = new PcapWriter((bytes) => chunks.push(bytes));
  let [clients, startMs, snapshots] = [0, 0, 0];
  for (const path of paths) {
    const observer = new Observer();
    const datagrams: Datagram[] = [];
    const routes = new Map<string, Pick<Datagram, 'from' | 'to'>>();
    for await (const datagram of readDatagrams(path)) {
      datagrams.push(datagram);
      const seen = observer.see(datagram);
      if (!seen) continue;
      if (seen.kind === 'server' && seen.message.snapshot) snapshots++;
      const ends = [seen.connection.client, seen.connection.server].map(formatEndpoint);
      if (routes.has(ends.join())) continue;
      const client = { address: '192.0.2.2', port: 40000 + clients++ };
      routes.set(ends.join(), { from: client, to: SERVER }).set(ends.reverse().join(), { from: SERVER, to: client });
    }
    const shiftMs = startMs - datagrams[0].timeMs;
    for (const { from, to, timeMs, payload } of datagrams) {
      const route = routes.get([from, to].map(formatEndpoint).join());
      if (route) writer.write({ ...route, timeMs: timeMs + shiftMs, payload });
      startMs = Math.max(startMs, timeMs + shiftMs);
    }
  }
  return { header: chunks[0], records: chunks.slice(1), seconds: Math.ceil(startMs / 1000) + 5, snapshots };
}

function writeLaps(path: string, { header, records, seconds }: Lap, laps: number): void {
  writeFileSync(path, header);
  for (let lap = 0; lap < laps; lap++) {
    appendFileSync(path, Buffer.concat(records));
    for (const record of records) record.writeUInt32LE(record.readUInt32LE(0) + seconds, 0);
  }
}

function timed(command: string, args: readonly string[], stdout: 'pipe' | 'ignore') {
  const start = performance.now();
  const run = spawnSync(command, args, { stdio: ['ignore', stdout, 'pipe'], encoding: 'utf8', maxBuffer: 1 << 28 });
  if (run.status !== 0) throw new Error(`${command} failed: ${run.error?.message ?? run.stderr}`);
  return { seconds: (performance.now() - start) / 1000, stdout: run.stdout, stderr: run.stderr };
}

function inspect(path: string, expectedSnapshots: number, flags: readonly string[]) {
  const args = ['--import', REPORT_PEAK_MEMORY, join(ROOT, 'dist/cli/main.js'), 'inspect', path, '--json', ...flags];
  const { seconds, stdout, stderr } = timed(process.execPath, args, 'pipe');
  const { packets, connections } = JSON.parse(stdout) as Summary;
  const snapshots = connections.reduce((sum, connection) => sum + connection.snapshots, 0);
  if (snapshots !== expectedSnapshots) throw new Error(`decoded ${snapshots} snapshots of ${expectedSnapshots}`);
  const megabytes = (Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6;
  console.log(
    `inspect ${(statSync(path).size / 1e6).toFixed(0)} MB: ${seconds.toFixed(1)} s, peak memory ${megabytes.toFixed(0)} MB ` +
      `(${packets} packets, ${connections.length} connections, ${snapshots} snapshots)`,
  );
  return { seconds, megabytes };
}

function bundledCaptures(): string[] {
  const folder = join(ROOT, 'captures');
  return readdirSync(folder)
    .filter((name) => /\.pcap(ng)?(\.gz)?$/.test(name))
    .map((name) => join(folder, name));
}

async function main(): Promise<void> {
  const { values, positionals: paths } = parseArgs({ options: { lag: { type: 'boolean' } }, allowPositionals: true });
  const flags = values.lag ? ['--lag'] : [];
  const lap = await makeLap(paths.length > 0 ? paths : bundledCaptures());
  if (lap.snapshots === 0) throw new Error('the captures hold no Quake traffic');
  const laps = Math.ceil(SMALL_BYTES / (values.lag ? SCALE : 1) / Buffer.concat(lap.records).length);
  const folder = mkdtempSync(join(tmpdir(), 'q3mesh-bench-'));
  try {
    const [smallFile, largeFile] = [join(folder, 'small.pcap'), join(folder, 'large.pcap')];
    writeLaps(smallFile, lap, laps);
    writeLaps(largeFile, lap, laps * SCALE);
    console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);

    const tshark = values.lag ? undefined : timed('tshark', ['-n', '-r', smallFile], 'ignore');
    if (tshark) console.log(`tshark on the smaller file: ${tshark.seconds.toFixed(1)} s`);
    const small = inspect(smallFile, lap.snapshots * laps, flags);
    const large = inspect(largeFile, lap.snapshots * laps * SCALE, flags);
    // With --lag it keeps a minute of play and every pair, so it need only grow no faster than the file.
    const memoryTarget = values.lag ? SCALE : TARGETS.memoryGrowth;
    for (const [name, ratio, target] of [
      ...(tshark ? [['time against tshark', small.seconds / tshark.seconds, TARGETS.versusTshark] as const] : []),
      ['time at ten times the size', large.seconds / small.seconds, TARGETS.timeGrowth],
      ['memory at ten times the size', large.megabytes / small.megabytes, memoryTarget],
    ] as const) {
      console.log(`${name}: ${ratio.toFixed(2)}, at most ${target}: ${ratio <= target ? 'met' : 'MISSED'}`);
      if (ratio > target) process.exitCode = 1;
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
