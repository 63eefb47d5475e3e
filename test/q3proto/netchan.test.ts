import { detectFraming, frameMessage, Reassembler, type ChannelKeys } from '../../src/q3proto';
import { BitReader, BitWriter } from '../../src/q3proto/bits';
import { usercmdKey } from '../../src/q3proto/usercmds';

const keys: ChannelKeys = { framing: 'checksum', challenge: -1234567, qport: 0xbeef };
const payloadOf = (length: number) => Buffer.from(Array.from({ length }, (_, i) => i % 251));
const outcomes = (channel: Reassembler, datagrams: Buffer[]) =>
  datagrams
    .map((datagram) => channel.receive(datagram))
    .map((arrival) => (arrival.kind === 'ignored' ? arrival.reason : arrival.kind));

describe('the bit stream', () => {
  test("matches the engine's bytes", () => {
    const writer = new BitWriter();
    writer.int(1, 32);
    writer.int(1023, 10);
    writer.flag(true);
    writer.string('hi');
    const bytes = writer.finish();
    expect(bytes.toString('hex')).toBe('5b9dcca108');
    const reader = new BitReader(bytes);
    expect([reader.int(32), reader.int(10), reader.flag(), reader.string(), reader.position]).toEqual([
      1,
      1023,
      true,
      'hi',
      36,
    ]);
  });

  test('adds a byte after bits that end on a boundary', () => {
    const writer = new BitWriter();
    writer.int(0, 32);
    expect(writer.finish().toString('hex')).toBe('aa00');
  });

  test('refuses the unused code, and to read past the end', () => {
    expect(() => new BitReader(Buffer.from([0, 1])).byte()).toThrow('invalid Huffman code');
    expect(() => new BitReader(Buffer.from([0x5b])).int(32)).toThrow('ends too early');
  });

  test('hashes a command into the usercmd key as the engine does', () => {
    expect(usercmdKey(0, 0, 'map_restart\n')).toBe(148321);
  });
});

describe('netchan', () => {
  test('lays out its header', () => {
    const [first] = frameMessage({ ...keys, challenge: 5 }, 'to-server', 3, payloadOf(1300));
    expect(first.toString('hex', 0, 14)).toBe('03000080' + 'efbe' + '0a000000' + '0000' + '1405');
  });

  describe.each(['legacy', 'checksum'] as const)('in %s framing', (framing) => {
    test.each([
      [5, 1],
      [1299, 1],
      [1300, 2],
      [2600, 3],
      [16384, 13],
    ])('carries %i bytes in %i datagrams', (length, count) => {
      for (const direction of ['to-server', 'to-client'] as const) {
        const datagrams = frameMessage({ ...keys, framing }, direction, 9, payloadOf(length));
        const channel = new Reassembler({ ...keys, framing }, direction);
        expect(datagrams).toHaveLength(count);
        expect(detectFraming(datagrams[0], direction, keys.challenge)).toBe(framing);
        expect(datagrams.map((datagram) => channel.receive(datagram)).at(-1)).toEqual({
          kind: 'message',
          sequence: 9,
          payload: payloadOf(length),
        });
      }
    });
  });

  test('names why it ignores a datagram', () => {
    const frame = (sequence: number, other = {}) =>
      frameMessage({ ...keys, ...other }, 'to-server', sequence, payloadOf(9))[0];
    const tooLong = Buffer.concat([frame(6), Buffer.alloc(16384)]);
    const datagrams = [
      frame(5),
      frame(5),
      frame(4),
      frame(6, { challenge: 1 }),
      frame(6, { qport: 1 }),
      Buffer.alloc(3),
      frame(1e9),
      tooLong,
      frame(8),
    ];
    expect(outcomes(new Reassembler(keys, 'to-server'), datagrams).join(' ')).toBe(
      'message stale stale bad-checksum wrong-qport too-short too-far-ahead too-long message',
    );
  });

  test('takes fragments only in order, and a repeated one once', () => {
    const [a, b, c] = frameMessage(keys, 'to-client', 1, payloadOf(3000));
    expect(outcomes(new Reassembler(keys, 'to-client'), [b, a, a, c, b.subarray(0, 99), b, c, c]).join(' ')).toBe(
      'missing-fragment fragment stale missing-fragment too-short fragment message stale',
    );
  });
});
