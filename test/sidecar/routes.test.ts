import { writeConnectionless } from '../../src/q3proto';
import { RouteWatch } from '../../src/host/route-watch';
import { ServerAddress } from '../../src/host/server-address';
import { StrandedGames } from '../../src/host/stranded';

const at = (address: string, port = 27960) => ({ address, port });

test.each([
  ['203.0.113.1', '198.51.100.1', 'moved'],
  ['203.0.113.1', '192.168.0.1', 'out-of-bounds'],
  ['203.0.113.1', '127.0.0.1', 'out-of-bounds'],
  ['203.0.113.1', '169.254.0.1', 'out-of-bounds'],
  ['203.0.113.1', '224.0.0.1', 'out-of-bounds'],
  ['2001:db8::1', 'fe80::1%eth0', 'out-of-bounds'],
  ['10.9.0.2', '10.9.0.1', 'moved'],
  ['10.9.0.2', '127.0.0.1', 'out-of-bounds'],
  ['fe80::1', 'fe80::1%eth0', 'moved'],
  ['0.0.0.0', '127.0.0.1', 'moved'],
])('a server at %s that answers from %s: %s', (named, other, verdict) => {
  const server = new ServerAddress(at(named));
  server.destinationOf(writeConnectionless('getchallenge 5'));
  expect(server.identify(writeConnectionless('challengeResponse 1 5 71'), at(other))).toBe(verdict);
  expect(server.current).toEqual(at(verdict === 'moved' ? other : named));
});

test('a route that flaps is reported once in ten seconds, and an outage once', () => {
  const said: string[] = [];
  const route = new RouteWatch({ lost: (code) => said.push(code), back: () => said.push('back') });
  for (let now = 0; now < 10_000; now += 20) {
    route.failed('EPERM', now);
    route.sent();
  }
  for (let now = 10_000; now < 60_000; now += 20) route.failed('ENETUNREACH', now);
  expect(said).toEqual(['EPERM', 'back', 'ENETUNREACH']);
});

describe('a stranded game', () => {
  const answers = (address: string, forMs: number) => {
    const games = new StrandedGames();
    const times = Array.from({ length: forMs / 10 }, (_, n) => 10 * n);
    return times.flatMap((now) => games.heard(at(address), now)?.concat(` ${now}`) ?? []);
  };

  test('is told soon, and reminded before the line fades', () => {
    expect(answers('127.0.0.1', 6000)).toEqual(['tell 250', 'remind 2750', 'remind 5250']);
  });

  test('is not told while it says goodbye, nor across the internet', () => {
    expect([...answers('127.0.0.1', 30), ...answers('203.0.113.1', 6000)]).toEqual([]);
  });
});
