import { Writable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { CaptureError } from '../../src/capture';
import { inspect } from '../../src/cli/inspect';
import type { Summary } from '../../src/inspect';
import { SnapFlag, writeConnectionless } from '../../src/q3proto';
import { demoOf, ipPackets, pcap, pcapngOf, pcapOf, temporaryFiles } from '../capture/files';
import { ScriptedConnection, plainConnection } from '../capture/scripted-connection';
import { mutation } from '../q3proto/arbitraries';
import { corpusIndex } from '../q3proto/corpus-index';
import { describeWithShared } from '../support/shared';

const fileOf = temporaryFiles();

async function run(path: string, options = {}) {
  const text = { stdout: '', stderr: '' };
  const [stdout, stderr] = (['stdout', 'stderr'] as const).map(
    (name) =>
      new Writable({
        write(chunk, _encoding, done) {
          text[name] += chunk;
          done();
        },
      }),
  );
  await inspect(path, options, stdout, stderr);
  return text;
}

const summarize = async (path: string): Promise<Summary> => JSON.parse((await run(path, { json: true })).stdout);

describeWithShared('the corpus', () => {
  test.each(corpusIndex('demos'))('$file', async ({ file, path, expected }) => {
    if (file.endsWith('dm_90')) return expect(run(path)).rejects.toThrow('a demo of Quake Live (protocol 90)');
    const summary = await summarize(path);
    expect(summary).not.toHaveProperty('packets');
    expect(summary).toMatchObject({
      format: 'demo',
      truncated: expected.end === 'eof',
      connections: [
        {
          maps: expected.map.split(','),
          clientNum: Number(expected.client),
          messages: Number(expected.messages),
          gamestates: Number(expected.gamestates),
          snapshots: Number(expected.snapshots),
          lastTime: Number(expected.lastTime),
          lastOrigin: expected.lastOrigin.split(',').map((unit) => expect.closeTo(Number(unit), 2)),
        },
      ],
    });
  });

  test.each(corpusIndex('captures'))('$file', async ({ path, expected }) => {
    if (expected.encap === 'wpan') return expect(run(path)).rejects.toThrow('unsupported link type 195');
    const summary = await summarize(path);
    expect(summary).toMatchObject({
      format: expected.type.replace('nsec', ''),
      truncated: false,
      packets: Number(expected.packets),
      udpDatagrams: Number(expected.udp),
      connections: [],
    });
    expect(summary.warnings.join()).not.toContain('mid-connection');
  });
});

describe('the report', () => {
  test('describes a connection', async () => {
    const match = plainConnection().serverCommand('cs 544 "n\\late"').gamestate('Second').loaded().play(5);
    const { datagrams } = match.snapshot([], SnapFlag.NOT_ACTIVE);
    const path = fileOf(pcapOf(datagrams), 'Une démo à moi.DM_68');
    const summary = await summarize(path);
    expect(summary).toMatchObject({ format: 'pcap', packets: datagrams.length, warnings: [] });
    expect(summary.connections).toMatchObject([
      {
        server: '198.51.100.1:31000',
        framing: 'legacy',
        maps: ['arena', 'Second'],
        clientNum: 3,
        players: [
          { slot: 0, name: 'late' },
          { slot: 3, name: 'me' },
        ],
        messages: 20,
        gamestates: 2,
        snapshots: 18,
        lastTime: 950,
        lastOrigin: [19, 0.5, -24],
        toServer: { messages: 15, lost: 0 },
      },
    ]);
    const { bytes, bytesBy } = summary.connections[0].toClient;
    const sent = datagrams.slice(4).filter(({ from }) => from.port === 31000);
    expect(bytes).toBe(Buffer.concat(sent.map(({ payload }) => payload)).length);
    expect(bytesBy.gamestates).toBeGreaterThan(bytes * 0.8);
    expect(bytesBy.headers).toBeGreaterThan(sent.length * 4);
    expect((await run(path)).stdout).toMatch(/Maps +arena, Second\n +Players +0 late, 3 me \(this client\)/);
  });

  test('lists each of many connections once, whether it was replaced, timed out or is still open', async () => {
    const matches = Array.from({ length: 900 }, (_, n) => {
      const client = { address: '192.0.2.7', port: n % 2 ? n : 40000 };
      return new ScriptedConnection({ client, challenge: n, timeMs: n * 10_000 }).play(1);
    });
    const { connections } = await summarize(fileOf(pcapOf(matches.flatMap(({ datagrams }) => datagrams))));
    expect(connections.map(({ id }) => id).sort((a, b) => a - b)).toEqual([...matches.keys()]);
    expect(connections.every(({ snapshots }) => snapshots === 1)).toBe(true);
  });

  test.each([{}, { json: true }, { messages: true }])('with %j lets no name steer the terminal', async (options) => {
    const match = new ScriptedConnection()
      .gamestate('\x1b[2Jmap', '\x1b]0;title\x07\x7f')
      .toClient([writeConnectionless('print\n\x9b2J')]);
    const { stdout } = await run(fileOf(pcapOf(match.datagrams)), options);
    expect(stdout).toContain('title');
    expect(stdout).toMatch(/^[\n -~]*$/);
  });

  test('lists messages as JSON lines, without passwords', async () => {
    const { datagrams } = plainConnection({ userinfo: '\\password\\hunter2' })
      .clientCommand('userinfo "\\password\\hunter2"')
      .toServer([writeConnectionless('rcon hunter2 status'), writeConnectionless('hunter2')]);
    const { stdout } = await run(fileOf(pcapOf(datagrams)), { messages: true });
    const lines = stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(stdout).not.toContain('hunter2');
    expect(lines).toHaveLength(4 + 1 + 20 + 2 + 2);
    expect(lines.slice(4, 7)).toMatchObject([
      { kind: 'server', connection: 0, sequence: 1, gamestate: { configstrings: { 1: '\\sv_serverid\\1' } } },
      { kind: 'client', usercmds: [{ forwardmove: 127 }] },
      { kind: 'server', snapshot: { areamask: 'AA==', entities: [{ number: 9 }] } },
    ]);
  });
});

describe('bad input', () => {
  const { datagrams } = plainConnection().serverCommand('cs 5 "x"').clientCommand('say hi').play(3);

  test.each([
    [/truncated/, pcapOf(datagrams).subarray(0, -5)],
    [/truncated/, demoOf(9).subarray(0, -12)],
    [/starts in mid-connection.*start before the game connects/, pcapOf(datagrams.slice(8))],
    [/snap length cut.*tcpdump -s 0/, pcap(101, ipPackets(datagrams), { snap: 68 })],
    [/1 of the messages could not be decoded/, demoOf(9).fill(0xff, demoOf(9).length - 12, demoOf(9).length - 8)],
  ])('gets the one warning %s', async (warning, bytes) => {
    const { stdout, stderr } = await run(fileOf(bytes), { json: true });
    expect(stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(warning)]);
    expect(JSON.parse(stdout).truncated).toBe(warning.test('truncated'));
  });

  test('in a demo is refused at a message past the limit', async () => {
    const bytes = demoOf(3);
    bytes.writeInt32LE(2 ** 30, bytes.length - 4);
    await expect(run(fileOf(bytes))).rejects.toThrow('a message of 1073741824 bytes is over the limit of 16384');
  });

  test.each([
    ['pcap', pcapOf(datagrams)],
    ['pcapng', pcapngOf(datagrams)],
    ['gzipped pcap', gzipSync(pcapOf(datagrams))],
    ['demo', demoOf(40)],
  ])('made by mutating a %s gives a result or a clear error', async (_, bytes) => {
    const property = fc.asyncProperty(mutation, async (mutate) => {
      const outcome = await run(fileOf(mutate(bytes), 'mutated')).catch((error: unknown) => error as CaptureError);
      if (!(outcome instanceof CaptureError)) return expect(outcome.stdout).toMatch(/connection/);
      // Our own words, not those of an exception that was merely passed on.
      expect(outcome.message).toMatch(/^cannot read \S+: (it |its |unsupported link type).*$/);
    });
    await fc.assert(property, { seed: 3, numRuns: 150 });
  });
});
