import { linkSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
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
    const counts = { realSnapshots: number, insertedSnapshots: number, meshPacketsSent: number, violations: 0 };
    const plain = { displayLagMs: number, reactionMs: number };
    const report = JSON.parse(first.stdout);
    expect(report).toEqual({
      connections: [0, 1].map((clientNum) => ({ clientNum, ...counts })),
      pairs: [0, 1].map((watcher) => ({ watcher, mover: 1 - watcher, plain, meshed: { ...plain, badShare: number } })),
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
    [2, /from 0 to 1000/, () => [duel, '--peer-delay', 'soon']],
  ])('ends with status %i and one line that says %s', async (status, cause, args) => {
    const result = await runCli('replay', ...args());
    expect(result).toEqual({ status, stdout: '', stderr: expect.stringMatching(/^q3mesh: [^\n]*\n$/) });
    expect(result.stderr).toMatch(cause);
  });
});
