import { formatEndpoint } from '../../src/common';
import { parseAddress, resolve } from '../../src/host';

test.each([
  ['example.org', 'example.org', 27960],
  ['  Example.ORG:27999\r\n', 'example.org', 27999],
  ['127.0.0.1', '127.0.0.1', 27960],
  ['::1', '::1', 27960],
  ['2001:DB8::27', '2001:db8::27', 27960],
  ['[::1]', '::1', 27960],
  ['[2001:db8::1]:5', '2001:db8::1', 5],
  ['connect example.org:1', 'example.org', 1],
  ['/CONNECT  "example.org:1"', 'example.org', 1],
  ['\\connect [::1]:2', '::1', 2],
  ['quake3://connect/example.org:3/', 'example.org', 3],
  ['quake3:connect/example.org:3?password=x', 'example.org', 3],
  ['q3a://example.org:4/', 'example.org', 4],
  ['Q3A:/[::1]:4', '::1', 4],
  ['/connect q3a:////example.org', 'example.org', 27960],
  ['+connect example.org:5', 'example.org', 5],
  ['/connect "example.org:5"; password x', 'example.org', 5],
  ['connect example.org:5 // duels', 'example.org', 5],
  ['example.org:5.', 'example.org', 5],
  ['example.org:5,', 'example.org', 5],
  ['example.org.', 'example.org.', 27960],
  ['[192.0.2.1]:6', '192.0.2.1', 6],
  ['[FE80::1%Wi_Fi.2]:7', 'fe80::1%Wi_Fi.2', 7],
  ['fe80::1%3', 'fe80::1%3', 27960],
  ['q3:8', 'q3', 8],
  ['openarena:8', 'openarena', 8],
  ['connect.example.org', 'connect.example.org', 27960],
])('reads %j', (text, host, port) => {
  expect(parseAddress(text, 27960)).toEqual({ host, port });
});

test.each([
  ['', /HOST:PORT/],
  ['two words', /HOST:PORT/],
  ['[not-ipv6]:1', /HOST:PORT/],
  ['host:1:2', /HOST:PORT/],
  ['host:', /port must be a number/],
  ['host:-1', /port must be a number/],
  ['host:2796o', /port must be a number/],
  ['27960', /host is missing/],
  ['q3a://', /HOST:PORT/],
  ['host:65536', /port must be a number/],
])('refuses %j', (text, cause) => {
  expect(() => parseAddress(text, 27960)).toThrow(cause);
});

test('spells an address as sockets do, so that the two compare equal', async () => {
  expect(formatEndpoint(await resolve(parseAddress('[0:0:0:0:0:0:0:1]:7')))).toBe('[::1]:7');
  expect(formatEndpoint(await resolve(parseAddress('[::ffff:127.0.0.1]:7')))).toBe('127.0.0.1:7');
});

test.each(['127.1', '127.0.1', '0x7f.1', '0177.0.0.01', '2130706433', '0x7F000001', 'connect -4 localhost'])(
  '%s is 127.0.0.1, as it is to the game',
  async (text) => {
    expect(await resolve(parseAddress(text, 7))).toEqual({ address: '127.0.0.1', port: 7 });
  },
);

test('-4 and -6 choose the family', async () => {
  expect(parseAddress('/connect -6 example.org', 7)).toEqual({ host: 'example.org', port: 7, family: 6 });
  await expect(resolve(parseAddress('connect -6 127.0.0.1', 7))).rejects.toThrow('127.0.0.1 is no IPv6 address.');
});

test('an interface that the machine lacks is named', async () => {
  await expect(resolve(parseAddress('fe80::1%nowhere', 7))).rejects.toThrow('no interface nowhere');
});
