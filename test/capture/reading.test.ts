import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { CaptureFile, readDatagrams, type Datagram } from '../../src/capture';
import { PcapngSplitter } from '../../src/capture/pcapng';
import {
  block,
  demoOf,
  hex,
  hex16,
  interfaceBlock,
  ipPackets,
  packetBlock,
  pcap,
  pcapngOf,
  pcapOf,
  SECTION,
  temporaryFiles,
  words,
} from './files';
import { plainConnection } from './scripted-connection';

const fileOf = temporaryFiles();

async function read(bytes: Buffer) {
  const file = await CaptureFile.open(fileOf(bytes));
  const datagrams: Datagram[] = [];
  for await (const batch of file.datagrams()) datagrams.push(...batch);
  return { file, datagrams, texts: datagrams.map(({ payload }) => payload.toString()) };
}

const udp = (text: string) => Buffer.concat([hex(`0001 6d38 ${hex16(8 + text.length)} 0000`), Buffer.from(text)]);
const ipv4 = (body: Buffer, fragment = 0) =>
  Buffer.concat([hex(`4500 ${hex16(20 + body.length)} 0007 ${hex16(fragment)} 4011 0000 c0000201 c6336402`), body]);
const ipv6 = (body: Buffer, next = '11') =>
  Buffer.concat([hex(`60000000 ${hex16(body.length)} ${next} 40 20010db8${'0'.repeat(23)}1 ${'0'.repeat(31)}1`), body]);
const HELLO = ipv4(udp('hello'));
const MACS = '00'.repeat(12);

describe('packets', () => {
  test.each([
    ['Ethernet', 1, `${MACS} 0800`],
    ['Ethernet with two VLAN tags', 1, `${MACS} 88a8 0001 8100 0002 0800`],
    ['Ethernet with a frame check sequence', 0x24000001, `${MACS} 0800`],
    ['Linux cooked v1', 113, `${MACS} 0000 0800`],
    ['Linux cooked v2', 276, `0800 ${MACS} 000000000000`],
    ['BSD and Windows loopback', 0, '02000000'],
    ['OpenBSD loopback', 108, '00000002'],
    ['raw IP', 101, ''],
  ])('are read from %s, without the padding', async (_, linkType, header) => {
    const { datagrams } = await read(pcap(linkType, [Buffer.concat([hex(header), HELLO, Buffer.alloc(9)])]));
    const [from, to] = [
      { address: '192.0.2.1', port: 1 },
      { address: '198.51.100.2', port: 27960 },
    ];
    expect(datagrams).toEqual([{ timeMs: 1_000_250, from, to, payload: Buffer.from('hello'), cut: false }]);
  });

  test('are read from IPv6 behind an extension header', async () => {
    const { datagrams, texts } = await read(
      pcap(101, [ipv6(Buffer.concat([hex(`1101 ${'00'.repeat(14)}`), udp('six')]), '00')]),
    );
    expect([datagrams[0].from.address, datagrams[0].to.address, ...texts]).toEqual(['2001:db8::1', '::1', 'six']);
  });

  const text = 'a datagram in three pieces';
  const pieces = [0, 16, 32].map((offset) => ({
    offset,
    body: udp(text).subarray(offset, offset + 16),
    more: offset < 32 ? 1 : 0,
  }));
  const fragments = {
    IPv4: pieces.map(({ offset, body, more }) => ipv4(body, (more << 13) | (offset / 8))),
    IPv6: pieces.map(({ offset, body, more }) =>
      ipv6(Buffer.concat([hex(`1100 ${hex16(offset | more)} 00000007`), body]), '2c'),
    ),
  };

  test.each(Object.entries(fragments))('are joined from %s fragments in any order', async (_, [a, b, c]) => {
    expect((await read(pcap(101, [c, a, a, b]))).texts).toEqual([text]);
    expect((await read(pcap(101, [a, c]))).file.counts.udpDatagrams).toBe(0);
  });

  test('that the snap length cut are counted, but not given as whole', async () => {
    const bytes = pcap(101, [ipv4(udp('')), HELLO, ...fragments.IPv4], { snap: 30 });
    expect((await read(bytes)).file.counts).toMatchObject({ packets: 5, udpDatagrams: 3, cutDatagrams: 2 });
    const lengths = [];
    for await (const { payload } of readDatagrams(fileOf(bytes))) lengths.push(payload.length);
    expect(lengths).toEqual([0]);
  });
});

describe('files', () => {
  test.each([{ bigEndian: true }, { nano: true }, { bigEndian: true, nano: true }])(
    'may be pcap with %j',
    async (options) => {
      expect((await read(pcap(101, [HELLO], options))).datagrams).toMatchObject([{ timeMs: 1_000_250 }]);
    },
  );

  const manyKinds = Buffer.concat([
    SECTION,
    interfaceBlock(101, '0900 0100 09000000'),
    interfaceBlock(195),
    interfaceBlock(101, '0900 0100 8a000000 0e00 0800 0a00000000000000'),
    block(0xbad, Buffer.alloc(100)),
    packetBlock(0, 5e9, HELLO),
    packetBlock(1, 0, HELLO),
    packetBlock(2, 512, HELLO),
    block(3, words([HELLO.length]), HELLO),
  ]);

  test('may be pcapng, with a clock and a link type for each interface', async () => {
    const { file, datagrams } = await read(manyKinds);
    expect(datagrams.map(({ timeMs }) => timeMs)).toEqual([5000, 10_500, 10_500]);
    expect(file.warnings).toEqual([expect.stringContaining('unsupported link type 195')]);
  });

  test('give the same packets wherever their chunks end', () => {
    const splitter = new PcapngSplitter();
    expect([...manyKinds].flatMap((byte) => splitter.push(Buffer.of(byte)))).toEqual(
      new PcapngSplitter().push(manyKinds),
    );
    expect(splitter.partial).toBe(false);
  });

  const { datagrams } = plainConnection().play(1000);
  const payloads = (list: Datagram[]) => list.map(({ payload }) => payload.toString('hex'));

  describe.each([
    ['pcap', pcapOf(datagrams)],
    ['pcapng', pcapngOf(datagrams)],
    ['gzipped pcap', gzipSync(pcapOf(datagrams), { level: 0 })],
    ['gzipped pcapng', gzipSync(pcapngOf(datagrams))],
  ])('in %s', (_, bytes) => {
    test('are read whole', async () => {
      const whole = await read(bytes);
      expect(payloads(whole.datagrams)).toEqual(payloads(datagrams));
      expect(whole.file.truncated).toBe(false);
    });

    test.each([3, 1001])('give all that is left when %i bytes are cut off', async (missing) => {
      const cut = await read(bytes.subarray(0, -missing));
      expect(cut.datagrams.length).toBeGreaterThan(datagrams.length * 0.95);
      expect(payloads(cut.datagrams)).toEqual(payloads(datagrams.slice(0, cut.datagrams.length)));
      expect(cut.file.truncated).toBe(true);
    });
  });

  test.each([
    ['it is empty', Buffer.alloc(0)],
    ['it is a map', Buffer.from('IBSP.\0\0\0')],
    ['it is not a pcap or pcapng capture, nor a Quake III demo', Buffer.from('some text')],
    ['nor a Quake III demo of protocol 66 to 71', demoOf(1, '\\protocol\\84')],
    ['it is a demo, which holds no packets', demoOf(1)],
    ['unsupported link type 127', pcap(127, [HELLO])],
    ['a packet of 4294967295 bytes is over the limit', Buffer.concat([pcap(1, []), words([0, 0, -1, -1])])],
    ['a packet of 2147483648 bytes is over the limit', Buffer.concat([SECTION, words([6, 2 ** 31, 0])])],
    ['a block of 0 bytes', Buffer.concat([SECTION, words([0, 0, 0])])],
    ['a packet names interface 0', Buffer.concat([SECTION, packetBlock(0, 0, HELLO)])],
    ['its gzip compression is damaged', gzipSync(pcap(101, [HELLO])).fill(0xff, 10, 14)],
  ])('are refused with "%s"', (cause, bytes) => expect(read(bytes)).rejects.toThrow(cause));

  test('must exist, and not be folders', async () => {
    await expect(CaptureFile.open(fileOf())).rejects.toThrow(/^cannot read .*: no such file/);
    await expect(CaptureFile.open(dirname(fileOf()))).rejects.toThrow('it is a folder');
  });
});

describe('PcapWriter', () => {
  const datagram = (from: string, to: string) => ({
    timeMs: 1.7e12 + 0.125,
    from: { address: from, port: 1 },
    to: { address: to, port: 65535 },
    payload: Buffer.from('odd'),
  });

  test.each([
    ['10.0.0.1', '255.0.0.2', '10.0.0.1', '255.0.0.2'],
    ['fe80::1%eth0', '2001:db8:1:2:3:4:5:6', 'fe80::1', '2001:db8:1:2:3:4:5:6'],
    ['::', '::ffff:10.0.0.1', '0.0.0.0', '10.0.0.1'],
    ['::', '::1', '::', '::1'],
    ['10.0.0.1', '2001:db8::', '::ffff:10.0.0.1', '2001:db8::'],
  ])('writes from %s to %s', async (from, to, readFrom, readTo) => {
    expect((await read(pcapOf([datagram(from, to)]))).datagrams).toMatchObject([datagram(readFrom, readTo)]);
  });

  test('writes checksums that add up', () => {
    const [packet] = ipPackets([datagram('192.0.2.1', '198.51.100.2')]);
    const sum = (bytes: Buffer) => bytes.reduce((total, byte, at) => total + (at & 1 ? byte : byte << 8), 0) % 0xffff;
    expect(sum(packet.subarray(0, 20))).toBe(0);
    expect(sum(Buffer.concat([hex('0011 000b'), packet.subarray(12)]))).toBe(0);
  });
});
