import { crc32, deflateRawSync } from 'node:zlib';

/** Little-endian integers, each given as its size in bytes and its value. */
function fields(...values: [bytes: number, value: number][]): Buffer {
  return Buffer.concat(
    values.map(([size, value]) => {
      const field = Buffer.alloc(size);
      field.writeUIntLE(value, 0, size);
      return field;
    }),
  );
}

/** A zip archive of these contents by path, the same on every run. */
export function buildPk3(
  files: Readonly<Record<string, string | Uint8Array>>,
  { stored = false, extra = Buffer.alloc(0), deflate = (data: Buffer): Buffer => deflateRawSync(data) } = {},
): Buffer {
  const bodies: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path, 'latin1'), Buffer.from(content)];
    const packed = stored ? data : deflate(data);
    const versionFlagsMethodTime = fields([2, 20], [2, 0], [2, stored ? 0 : 8], [4, 0x00210000]);
    const sizes = fields([4, crc32(data)], [4, packed.length], [4, data.length], [2, name.length], [2, extra.length]);
    const body = Buffer.concat([Buffer.from('PK\x03\x04'), versionFlagsMethodTime, sizes, name, extra, packed]);
    const place = fields([6, 0], [4, 0], [4, offset]);
    directory.push(Buffer.concat([Buffer.from('PK\x01\x02\x14\0'), versionFlagsMethodTime, sizes, place, name, extra]));
    bodies.push(body);
    offset += body.length;
  }
  const listing = Buffer.concat(directory);
  const end = fields([4, 0], [2, bodies.length], [2, bodies.length], [4, listing.length], [4, offset], [2, 0]);
  return Buffer.concat([...bodies, listing, Buffer.from('PK\x05\x06'), end]);
}
