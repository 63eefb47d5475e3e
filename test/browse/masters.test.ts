// A master's list is a stranger's input.

import fc from 'fast-check';
import { readPage, readQuery, writePages, writeQuery } from '../../src/browse/master-protocol';
import { askMasters } from '../../src/browse/masters';
import { parseAddress } from '../../src/host';
import { Master, type MasterManner } from '../../src/lab/engines/master';
import { writeConnectionless } from '../../src/q3proto';
import { afterThisTest, at, bound, mockServer } from '../cli/fixtures';
import { runCli } from '../support/cli';

const QUERY = { protocol: '68', words: [] };
const many = (count: number) => Array.from({ length: count }, (_, n) => `127.0.0.1:${1000 + n}`);

async function master(servers: string[], manner?: MasterManner): Promise<string> {
  const started = await Master.start(servers, manner);
  afterThisTest(() => started.close());
  return started.address;
}

test('any list survives its pages, also with bytes that look like separators or the end mark', () => {
  const address = fc.oneof(fc.ipV4(), fc.constantFrom('69.79.84.0', '92.92.47.47'));
  const list = fc.array(fc.record({ address, port: fc.integer({ min: 1, max: 65_535 }) }), {
    maxLength: 500,
    size: 'max',
  });
  fc.assert(
    fc.property(list, (servers) => {
      const pages = writePages(servers).map((page) => readPage(page)!);
      expect(pages.flatMap((page) => page.servers)).toEqual(servers.map((server) => ({ ...server })));
      expect(pages.findIndex(({ isLast }) => isLast)).toBe(pages.length - 1);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('reads IPv6 entries, and a page that is cut anywhere', () => {
  const page = writeConnectionless(
    `getserversExtResponse/\x20\x01\x0d\xb8${'\0'.repeat(11)}\x01\x6d\x38\\\x01\x02\x03\x04\x6d\x38\\EOT`,
  );
  expect(readPage(page)).toEqual({
    servers: [
      { address: '2001:db8::1', port: 27960 },
      { address: '1.2.3.4', port: 27960 },
    ],
    isLast: true,
  });
  for (let length = 0; length < page.length; length++)
    expect(readPage(page.subarray(0, length))?.isLast).not.toBe(true);
});

test.each([
  ['getservers 68 ctf empty', '192.0.2.1', 'getservers 68 ctf empty'],
  ['getservers Other 71 full', '192.0.2.1', 'getservers Other 71 full'],
  ['getservers 71 "a b" \x1b', '2001:db8::1', 'getserversExt Quake3Arena 71'],
])("the game's %j goes to %s as %j", (asked, address, passed) => {
  expect(writeQuery(readQuery(writeConnectionless(asked))!, { address, port: 1 })).toEqual(writeConnectionless(passed));
});

test('each kind of trouble with a master is named, and costs the others nothing', async () => {
  const babbler = await bound();
  babbler.on('message', (_, from) => babbler.send('hello', from.port, from.address));
  const cases: [string, number, RegExp | null][] = [
    [await master(many(450)), 450, null],
    [await master(many(3), { delayMs: 2300 }), 3, /is slow/],
    [await master([]), 0, /lists no servers/],
    [await master(many(250), { losesLastPage: true }), 200, /may be incomplete/],
    [
      await master([...many(1), '224.0.0.1:1', '0.0.0.0:1', '169.254.169.254:80', '127.0.0.1:0']),
      1,
      /4 private or impossible/,
    ],
    [await master(many(100).map((it) => it.replace('127.0.0.1', '192.0.2.1'))), 64, /36 were left out/],
    [at(await bound()), 0, /does not answer/],
    [at(babbler), 0, /no list of servers/],
    // No resolver sends a query for a label of over 63 characters.
    [`${'x'.repeat(70)}.invalid:1`, 0, /Cannot find the host/],
  ];
  const { reports, servers } = await askMasters(
    cases.map(([address]) => parseAddress(address)),
    [QUERY],
  );
  expect(reports).toMatchObject(
    cases.map(([, servers, trouble]) => ({ servers, trouble: trouble && expect.stringMatching(trouble) })),
  );
  expect(servers).toHaveLength(450 + 64);
});

describe('q3mesh servers', () => {
  test('lists what answers, as text and as JSON, and a name stays text', async () => {
    const infos = [{ sv_hostname: '^1Red\x1b[2J' }, { q3mesh: 0 }, { gamename: 'cpma' }, { filler: 'x'.repeat(960) }];
    const stock = { gamename: 'baseq3', mapname: 'q3dm17', sv_maxclients: 8, sv_hostname: 'plain' };
    const addresses = await Promise.all(infos.map(async (info) => at(await mockServer({ ...stock, ...info }))));
    const listed = await master([...addresses, at(await bound())]);
    const [json, text] = await Promise.all([
      runCli('servers', '--master', listed, '--json'),
      runCli('servers', '--master', listed),
    ]);

    const { servers, silent } = JSON.parse(json.stdout);
    expect(addresses.map((address) => servers.find((it) => it.address === address))).toMatchObject([
      { name: 'Red?[2J', map: 'q3dm17', game: 'baseq3', players: 0, maxPlayers: 8, gain: true, reason: null },
      { gain: false, reason: expect.stringMatching(/turned q3mesh off/) },
      { gain: false, reason: expect.stringMatching(/rewinds/) },
      { gain: null, reason: expect.stringMatching(/too full/) },
    ]);
    expect(silent).toBe(1);
    expect(text).toMatchObject({ status: 0, stderr: expect.stringMatching(/1 do not answer/) });
    expect(text.stdout).toMatch(/^127\S+ +Red\?\[2J +q3dm17 +baseq3 +0\/8 +\d+ ms +about \d+ ms sooner$/m);
  });

  test('fails with one line if no master answers', async () => {
    const { status, stdout, stderr } = await runCli('servers', '--master', `${'x'.repeat(70)}.invalid`);
    expect([status, stdout, stderr]).toEqual([
      1,
      '',
      expect.stringMatching(/^q3mesh: The master .* cannot be asked.*\n$/),
    ]);
  });
});
