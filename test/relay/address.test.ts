import { formatEndpoint, parseAddress, resolve } from '../../src/relay/shell';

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
  ['host:65536', /port must be a number/],
])('refuses %j', (text, cause) => {
  expect(() => parseAddress(text, 27960)).toThrow(cause);
});

test('spells an address as sockets do, so that the two compare equal', async () => {
  expect(formatEndpoint(await resolve(parseAddress('[0:0:0:0:0:0:0:1]:7')))).toBe('[::1]:7');
  expect(formatEndpoint(await resolve(parseAddress('[::ffff:127.0.0.1]:7')))).toBe('127.0.0.1:7');
});
