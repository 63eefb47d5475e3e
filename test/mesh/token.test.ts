import fc from 'fast-check';
import type { Endpoint } from '../../src/common';
import { isToken } from '../../src/mesh';
import { readToken, writeToken } from '../../src/mesh/token';
import { Network, seededBytes, SERVER } from './network';

const fingerprint = seededBytes('fingerprint')(16);
const at = (address: string, port = 4000): Endpoint => ({ address, port });
const tokenFor = (...addresses: Endpoint[]) => writeToken({ fingerprint, addresses });

describe('the format', () => {
  const all = [at('203.0.113.9', 65535), at('192.168.1.2', 1), at('2001:db8::1:0:7')];

  test('three addresses fit in 64 characters', () => {
    const token = tokenFor(...all.toReversed(), at('203.0.113.10'));
    expect(token).toMatch(/^q1[\w-]{62}$/);
    expect(readToken(token)).toEqual({ fingerprint, addresses: all });
  });

  test('any choice of them comes back', () => {
    for (let choice = 0; choice < 8; choice++) {
      const addresses = all.filter((_, i) => choice & (1 << i));
      expect(readToken(tokenFor(...addresses))).toEqual({ fingerprint, addresses });
    }
  });

  test('later releases may append bytes', () => {
    expect(readToken(`${tokenFor(all[0])}AAAABBBB`)).toEqual({ fingerprint, addresses: [all[0]] });
  });

  test('a token that we cannot use gets a reason and no packet', () => {
    const network = new Network();
    const player = network.join(0);
    const token = tokenFor(all[0]);
    const inRoom = Buffer.from(token, 'base64url');
    inRoom[1] |= 8;
    player.setRoster([
      [1, token.replace('q1', 'q2')],
      [2, inRoom.toString('base64url')],
      [3, token.slice(0, -3)],
      [64, token],
    ]);
    network.run(60_000);
    expect(player.statuses.map(({ reason }) => reason)).toEqual([
      'it runs a release that we cannot link with',
      'it is in a private room',
      'its token is malformed',
    ]);
    expect(network.sent).toEqual([]);
  });

  test('ordinary userinfo values are no tokens', () => {
    const token = tokenFor(...all);
    expect(['', '4', 'Stroggs', `${token}A`, `${token.slice(0, 30)};`].filter(isToken)).toEqual([]);
  });

  test('no text makes the mesh throw', () => {
    const network = new Network();
    const player = network.join(0);
    const text = fc.oneof(
      fc.string(),
      fc.uint8Array({ minLength: 15, maxLength: 46 }).map((bytes) => `q1${Buffer.from(bytes).toString('base64url')}`),
    );
    const property = fc.property(text, (token) => {
      player.setRoster([[1, token]]);
      expect(player.mesh.peers()).toMatchObject([{ slot: 1, meshed: false }]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('probing', () => {
  function probed(theirs: Endpoint[], server: Endpoint, ours = [at('203.0.113.1')]): string[] {
    const network = new Network();
    network.join(0, { server, advertise: ours }).setRoster([[1, tokenFor(...theirs)]]);
    network.run(100);
    return network.sent.map(({ to }) => to.address);
  }
  const servers = { public: SERVER, private: at('10.0.0.1', 27960), loopback: at('127.0.0.1', 27960) };
  const cases: [string[], string[]][] = [
    [
      ['203.0.113.9', '172.32.0.1', '100.128.0.1', '2001:db8::9'],
      ['public', 'private', 'loopback'],
    ],
    [
      ['10.1.2.3', '172.16.0.1', '172.31.255.1', '192.168.0.9', '100.64.0.1', 'fd00::9'],
      ['private', 'loopback'],
    ],
    [['127.0.0.1', '127.9.9.9', '::1'], ['loopback']],
    [['169.254.7.7', 'fe80::1', 'fec0::1', '224.0.0.1', '239.1.1.1', 'ff02::1', '255.255.255.255', '240.0.0.1'], []],
    [
      [
        '0.0.0.0',
        '0.1.2.3',
        '::',
        '::ffff:127.0.0.1',
        '::ffff:10.0.0.2',
        '::ffff:203.0.113.9',
        '::10.0.0.2',
        '64:ff9b::a00:2',
      ],
      [],
    ],
  ];

  test.each(cases.flatMap(([addresses, allowed]) => addresses.map((address) => [address, allowed] as const)))(
    '%s is probed from servers that are %j',
    (address, allowed) => {
      const from = Object.entries(servers).filter(([, server]) => probed([at(address)], server).length > 0);
      expect(from.map(([name]) => name)).toEqual(allowed);
    },
  );

  test('a private address is probed when the peer shares our public one, and loopback still is not', () => {
    expect(probed([at('203.0.113.1', 5), at('192.168.0.9')], SERVER)).toEqual(['203.0.113.1', '192.168.0.9']);
    expect(probed([at('203.0.113.1', 5), at('127.0.0.1')], SERVER)).toEqual(['203.0.113.1']);
    expect(probed([at('192.168.0.9')], SERVER, [at('192.168.0.9', 5)])).toEqual([]);
  });

  test('the field that an address sits in does not change its scope', () => {
    const token = Buffer.from(tokenFor(at('203.0.113.9')), 'base64url').fill(10, 18, 22);
    const network = new Network();
    const player = network.join(0);
    player.setRoster([[1, token.toString('base64url')]]);
    network.run(5000);
    expect([network.sent, player.reasonFor(1)]).toEqual([[], 'it has no address that we may call']);
  });

  test('neither port 0 nor the game server is probed', () => {
    expect([probed([at('203.0.113.9', 0)], SERVER), probed([SERVER], SERVER)]).toEqual([[], []]);
  });

  test('an address that does not answer gets seven small probes and then one in 40 s, and the log one line', () => {
    const network = new Network();
    const player = network.join(0);
    network.every(1000, () => player.setRoster([[1, tokenFor(at('203.0.113.9'))]]));
    network.run(600_000);
    expect(network.sent.map(({ data }) => data.length)).toEqual(Array(7 + 15).fill(106));
    expect(network.sent.filter(({ at }) => at < 30_000)).toHaveLength(7);
    expect(player.statuses).toMatchObject([{ reason: 'it does not answer' }]);
  });

  test('a player who keeps changing or withdrawing their token stays within the budget of their slot', () => {
    const network = new Network();
    const player = network.join(0);
    const random = seededBytes('keys');
    let port = 1;
    network.every(100, () => {
      const token = writeToken({
        fingerprint: port % 3 ? random(16) : fingerprint,
        addresses: [at('203.0.113.9', port++)],
      });
      player.setRoster(port % 7 ? [[1, token]] : []);
    });
    network.run(600_000);
    expect(network.sent.length).toBeGreaterThan(48);
    expect(network.sent.length).toBeLessThanOrEqual(48 + 120);
  });
});
