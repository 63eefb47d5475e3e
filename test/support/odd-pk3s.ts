import { constants, deflateRawSync } from 'node:zlib';
import { buildPk3 } from '../../src/lab/engines/pk3';

/** Where a field is in an entry's header in the directory. In its local header, it is two bytes earlier. */
const Field = { flags: 8, method: 10, crc: 16, packedSize: 20, size: 24 };
const END_BYTES = 22;

/**
 * Archives that break the zip format and that the engines load all the same, by what is odd about them. Each holds
 * `map` as maps/NAME.bsp, with a name of its own.
 */
export function oddPk3s(map: Buffer): { what: string; name: string; pk3: Buffer }[] {
  const kinds: Record<string, (path: string) => Buffer> = {
    'bytes before it': (path) => Buffer.concat([Buffer.from('HTTP/1.1 200 OK\r\n\r\n'), plain(path)]),
    'bytes after it': (path) => Buffer.concat([plain(path), Buffer.alloc(60_000, '<html>')]),
    'a comment that is missing': (path) => withEnd(plain(path), { 20: 500 }),
    'a bad extra field': (path) => buildPk3(filesOf(path), { extra: Buffer.from('UT\xff\xffx', 'latin1') }),
    'a bad zip64 field': (path) => buildPk3(filesOf(path), { extra: Buffer.from([1, 0, 1, 0, 0]) }),
    'a false flag for encryption': (path) => withField(plain(path), 0, 'flags', 0x41),
    'a wrong CRC': (path) => withField(plain(path), 0, 'crc', 1),
    'more entries counted than there are': (path) => withEnd(plain(path), { 8: 5, 10: 5 }),
    'fewer entries counted than there are': (path) => withEnd(plain(path), { 8: 2, 10: 2 }),
    'a damaged header after the map': (path) => {
      const pk3 = plain(path);
      return pk3.fill('?', pk3.lastIndexOf('PK\x01\x02'), pk3.lastIndexOf('PK\x01\x02') + 4);
    },
    'another entry packed by bzip2': (path) => withField(plain(path), 1, 'method', 12),
    'a stored entry with two sizes': (path) => withField(buildPk3(filesOf(path), { stored: true }), 1, 'size', 1),
    'more data than its size says': (path) =>
      withField(buildPk3({ ...filesOf(path), [path]: Buffer.concat([map, map]) }), 0, 'size', map.length),
    'less data than its size says': (path) => withField(plain(path), 0, 'size', map.length + 4),
    'a stream without its last block': (path) =>
      buildPk3(filesOf(path), { deflate: (data) => deflateRawSync(data, { finishFlush: constants.Z_SYNC_FLUSH }) }),
    'a NUL after the name': (path) => buildPk3({ [`${path}\0junk`]: map, tag: path }),
    'the name twice': (path) => buildPk3({ [path.toUpperCase()]: 'junk', ...filesOf(path) }),
  };
  const filesOf = (path: string) => ({ [path]: map, tag: path, last: 'entry' });
  const plain = (path: string) => buildPk3(filesOf(path));
  return Object.entries(kinds).map(([what, build], i) => ({ what, name: `odd${i}`, pk3: build(`maps/odd${i}.bsp`) }));
}

/** Sets 16-bit fields of the end record, by their offsets. */
function withEnd(pk3: Buffer, fields: Record<number, number>): Buffer {
  for (const [at, value] of Object.entries(fields)) pk3.writeUInt16LE(value, pk3.length - END_BYTES + Number(at));
  return pk3;
}

/** Sets a field in both headers of an entry. */
function withField(pk3: Buffer, entry: number, field: keyof typeof Field, value: number): Buffer {
  let header = pk3.readUInt32LE(pk3.length - END_BYTES + 16);
  for (let i = 0; i < entry; i++) header = pk3.indexOf('PK\x01\x02', header + 1);
  const bytes = Field[field] < Field.crc ? 2 : 4;
  pk3.writeUIntLE(value, header + Field[field], bytes);
  pk3.writeUIntLE(value, pk3.readUInt32LE(header + 42) + Field[field] - 2, bytes);
  return pk3;
}
