import { linkSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { spreadsheetText } from '../../src/cli/replay-files';
import { ServerPayloadEncoder } from '../../src/q3proto';
import { capturePath, datagramsOf, pcapOf } from '../support/captures';
import { runCli } from '../support/cli';

const folder = mkdtempSync(join(tmpdir(), 'q3mesh replay é '));
const inFolder = (name: string): string => join(folder, name);
const duel = inFolder('duel.pcap');

beforeAll(async () => {
  const datagrams = await datagramsOf(capturePath('arena-baseq3'));
  writeFileSync(duel, pcapOf(datagrams.filter(({ timeMs }) => timeMs < datagrams[0].timeMs + 7000)));
});
afterAll(() => rmSync(folder, { recursive: true }));

describe('q3mesh replay', () => {
  test('prints the same JSON and writes the same pcap on every run, and inspect reads that pcap', async () => {
    const [a, b] = [inFolder('a.pcap'), inFolder('b.pcap')];
    const [first, second] = await Promise.all([a, b].map((out) => runCli('replay', duel, '--json', '--out', out)));
    expect(first).toEqual({ status: 0, stdout: second.stdout, stderr: '' });
    expect(readFileSync(a).equals(readFileSync(b))).toBe(true);

    const number = expect.any(Number);
    const counts = {
      realSnapshots: number,
      insertedSnapshots: number,
      meshPacketsSent: number,
      meshPacketsSaved: number,
      violations: 0,
    };
    const plain = { displayLagMs: number, reactionMs: number, badShare: number };
    const report = JSON.parse(first.stdout);
    expect(report).toMatchObject({
      peerDelayMs: 5,
      connections: [0, 1].map((clientNum) => ({ clientNum, ...counts })),
      pairs: [0, 1].map((watcher) => ({ watcher, mover: 1 - watcher, plain, meshed: plain })),
    });

    const inspected = await runCli('inspect', a, '--json');
    expect(inspected.stderr).toBe('');
    // The one more carries the sidecar's goodbye.
    expect(JSON.parse(inspected.stdout).connections).toMatchObject(
      report.connections.map(({ clientNum, realSnapshots, insertedSnapshots }: Record<string, number>) => ({
        clientNum,
        snapshots: realSnapshots + insertedSnapshots + 1,
      })),
    );
  });

  test('prints a table, under the view and the delay that it is given', async () => {
    const { status, stdout } = await runCli('replay', duel, '--view', 'aim', '--peer-delay', '2');
    expect(status).toBe(0);
    expect(stdout).toContain('peers 2 ms apart');
    expect(stdout).toMatch(/alice \(0\) sees bob \(1\) +\d+ ms -> \d+ ms/);
  });

  test('sweeps the delay, and writes the same figures as JSON, as CSV and as a plot', async () => {
    const [csv, svg] = [inFolder('sweep.csv'), inFolder('sweep.svg')];
    const flags = [
      '--peer-delay',
      '40, 0',
      '--loss',
      '2%',
      '--jitter',
      '1',
      '--filter',
      'pvs',
      '--csv',
      csv,
      '--svg',
      svg,
    ];
    const { status, stdout, stderr } = await runCli('replay', duel, '--json', ...flags);
    expect([status, stderr]).toEqual([0, expect.stringMatching(/^Replayed 1 of 2.*\nReplayed 2 of 2.*\n$/)]);
    const { runs } = JSON.parse(stdout);
    expect(runs).toMatchObject(
      [40, 0].map((peerDelayMs) => ({ peerDelayMs, lossPercent: 2, jitterMs: 1, filter: 'pvs' })),
    );
    expect(runs[0].pairs[0].meshed.displayLagMs - runs[1].pairs[0].meshed.displayLagMs).toBeCloseTo(40, -1);

    expect(parse(readFileSync(csv), { columns: true, cast: true })).toMatchObject(
      runs.flatMap(({ peerDelayMs, pairs, connections }) =>
        pairs.map(({ watcher, mover, moverName, plain, meshed }) => ({
          ...{ peerDelayMs, watcher, mover, moverName },
          plainBadShare: plain.badShare,
          meshedReactionMs: meshed.reactionMs,
          meshBytesSent: connections[mover].meshBytesSent,
        })),
      ),
    );
    const lines = [...readFileSync(svg, 'utf8').matchAll(/<polyline points="([\d.]+),([\d.]+) ([\d.]+),([\d.]+)"/g)];
    expect(lines.map(([, x0, y0, x1, y1]) => [+x1 > +x0, Math.sign(+y0 - +y1)])).toEqual([
      [true, 0],
      [true, 0],
      [true, 1],
      [true, 1],
    ]);
  });

  test.each([
    ['alice', 'alice'],
    ['Marcus', 'Marcus'],
    ['=1+1', "'=1+1"],
    ['@SUM(A1)', "'@SUM(A1)"],
    ['-=x=-', "'-=x=-"],
    ['007', "'007"],
    ['TRUE', "'TRUE"],
    ['Dec 1', "'Dec 1"],
    ['a;=1+1', 'a?=1+1'],
  ])('keeps the name %s text in a spreadsheet', (name, cell) => expect(spreadsheetText(name)).toBe(cell));

  test('leaves its filters out of a live match', async () => {
    const { status, stderr } = await runCli('run', '127.0.0.1', '--filter', 'broadcast');
    expect([status, stderr]).toEqual([2, expect.stringContaining("unknown option '--filter'")]);
  });

  test('says why one connection gives no pairs', async () => {
    const { status, stdout, stderr } = await runCli('replay', capturePath('download'), '--json');
    expect([status, JSON.parse(stdout).pairs]).toEqual([0, []]);
    expect(stderr).toMatch(/^warning: no two players[^\n]*\n$/);
  });

  test('never writes over its input, under whatever name', async () => {
    const before = readFileSync(duel);
    linkSync(duel, inFolder('link.pcap'));
    const { status, stderr } = await runCli('replay', duel, '--out', inFolder('link.pcap'));
    expect([status, stderr]).toEqual([1, expect.stringMatching(/it is the capture that is being replayed\n$/)]);
    expect(readFileSync(duel).equals(before)).toBe(true);
  });

  test('refuses a demo, and leaves an older result as it was', async () => {
    const [demo, out] = [inFolder('match.dm_68'), inFolder('older.pcap')];
    const gamestate = {
      serverCommandSequence: 0,
      configstrings: new Map([[0, '\\mapname\\q3dm1']]),
      baselines: new Map(),
      clientNum: 0,
      checksumFeed: 0,
    };
    const payload = new ServerPayloadEncoder().encode(
      1,
      { commandAck: 0, commands: [], gamestate, downloads: [], voice: [] },
      undefined,
    );
    writeFileSync(
      demo,
      Buffer.concat([Buffer.from(Int32Array.of(1, payload.length).buffer), payload, Buffer.alloc(8, 0xff)]),
    );
    writeFileSync(out, 'older');
    const { status, stderr } = await runCli('replay', demo, '--out', out);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^q3mesh: .*it is a demo[^\n]*\n$/)]);
    expect(readFileSync(out, 'utf8')).toBe('older');
  });

  test.each([
    [1, /no such file/, () => [inFolder('missing.pcap')]],
    [1, /cannot write/, () => [duel, '--out', inFolder('missing/out.pcap')]],
    [1, /being replayed/, () => [duel, '--csv', duel]],
    [1, /named for two outputs/, () => [duel, '--csv', inFolder('both'), '--svg', inFolder('both')]],
    [2, /--out holds one run/, () => [duel, '--peer-delay', '1,2', '--out', inFolder('sweep.pcap')]],
    [2, /slots from 0 to 63/, () => [duel, '--plain', '0,alice']],
    [2, /from 0 to 1000/, () => [duel, '--peer-delay', 'soon']],
  ])('ends with status %i and one line that says %s', async (status, cause, args) => {
    const result = await runCli('replay', ...args());
    expect(result).toEqual({ status, stdout: '', stderr: expect.stringMatching(/^q3mesh: [^\n]*\n$/) });
    expect(result.stderr).toMatch(cause);
  });
});
