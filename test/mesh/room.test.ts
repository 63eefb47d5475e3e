import type { Endpoint } from '../../src/common';
import { Room } from '../../src/mesh';
import { HELLO_PADDING, writeHello } from '../../src/mesh/packets';
import { fingerprintOf, readToken, type Token, writeToken } from '../../src/mesh/token';
import { meshed, Network, seededBytes } from './network';

const random = seededBytes('room');
const [ours, theirs] = [new Room(random(32)), new Room(random(32))];
const fingerprint = fingerprintOf(random(32), ours);
const at = (address: string, port = 4000): Endpoint => ({ address, port });
const all = [at('203.0.113.9'), at('192.168.1.2'), at('2001:db8::7')];
const bytesOf = (addresses: Endpoint[], room?: Room) =>
  Buffer.from(writeToken({ fingerprint, addresses }, room), 'base64url');

test('any choice of addresses comes back, at no cost in bytes', () => {
  for (let choice = 0; choice < 8; choice++) {
    const addresses = all.filter((_, i) => choice & (1 << i));
    const token = writeToken({ fingerprint, addresses }, ours);
    expect(readToken(token, ours)).toEqual({ fingerprint, addresses });
    expect(token).toHaveLength(writeToken({ fingerprint, addresses }).length);
  }
});

test('other addresses under the same key are hidden by another key stream', () => {
  const streamOf = (addresses: Endpoint[]) => {
    const plain = bytesOf(addresses).subarray(18);
    return [...bytesOf(addresses, ours).subarray(18)].map((byte, i) => byte ^ plain[i]);
  };
  const [before, after] = [streamOf(all), streamOf([at('203.0.113.9', 4001), ...all.slice(1)])];
  expect(before.filter((byte) => byte === 0).length).toBeLessThan(3);
  expect(before.filter((byte, i) => byte === after[i]).length).toBeLessThan(3);
});

test('no flipped bit or cut is accepted', () => {
  const token = bytesOf(all, ours);
  const read = (bytes: Buffer) => typeof readToken(bytes.toString('base64url'), ours);
  for (let bit = 0; bit < token.length * 8; bit++) {
    const damaged = Buffer.from(token);
    damaged[bit >> 3] ^= 1 << (bit & 7);
    expect(read(damaged)).toBe('string');
  }
  for (let length = 0; length < token.length; length++) expect(read(token.subarray(0, length))).toBe('string');
});

test('only those in one room link, and the others get a reason and no packet', () => {
  const network = new Network();
  const [a, b, rival, outsider] = [ours, ours, theirs, undefined].map((room, slot) => network.join(slot, { room }));
  network.announce();
  network.run(60_000);
  expect(meshed(a, b)).toBe(true);
  expect([a.reasonFor(2), a.reasonFor(3), rival.reasonFor(0)]).toEqual(Array(3).fill('it is not in our room'));
  expect(outsider.reasonFor(0)).toBe('it is in a private room');
  expect(new Set(network.sent.flatMap(({ from, to }) => [from.address, to.address]))).toEqual(
    new Set([a.endpoint.address, b.endpoint.address]),
  );
});

test('without the secret, a guessed address gets no answer', () => {
  const network = new Network();
  const [a, b] = [0, 1].map((slot) => network.join(slot, { room: ours }));
  network.announce();
  const [sender, receiver] = [a, b].map(({ slot, mesh }) => ({ slot, ...(readToken(mesh.token, ours) as Token) }));
  const hello = (room?: Room) => writeHello(1, sender, receiver, Buffer.concat([random(32), HELLO_PADDING]), room);
  const outcomes = [undefined, theirs, ours].map((room) => b.receive(hello(room), at('192.0.2.66')));
  expect(outcomes).toEqual(['stranger', 'stranger', undefined]);
});

test('a secret gives one room however its accents were typed, and another secret another', async () => {
  const rooms = await Promise.all(['caf\u00e9', 'cafe\u0301', 'cafe'].map((secret) => Room.fromSecret(secret)));
  const token = writeToken({ fingerprint, addresses: all }, rooms[0]);
  expect(rooms.slice(1).map((room) => readToken(token, room))).toEqual([
    { fingerprint, addresses: all },
    'not-our-room',
  ]);
});
