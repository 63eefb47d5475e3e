import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import * as postject from 'postject';
import { FUSE, type NodeBinary } from './node-binary';

/** Offsets in a 64-bit Windows program: of its header's address, and from that header to its signature's place and size. */
const PE = { header: 0x3c, signature: 168 };

/** Writes Node to `executable`, with the blob inside. */
export async function inject(node: NodeBinary, blob: Buffer, executable: string): Promise<void> {
  const onMac = node.platform === 'darwin';
  if (onMac && process.platform !== 'darwin')
    throw new Error('Only a Mac can sign an executable for macOS, which runs no other.');
  writeFileSync(executable, node.platform === 'win32' ? unsigned(node.bytes) : node.bytes, { mode: 0o755 });
  if (onMac) execFileSync('codesign', ['--remove-signature', executable]);
  await postject.inject(executable, 'NODE_SEA_BLOB', blob, { sentinelFuse: FUSE, machoSegmentName: 'NODE_SEA' });
  if (onMac) execFileSync('codesign', ['--sign', '-', executable]);
}

/** Node's signature would no longer fit, and a broken one keeps the executable from being signed anew. */
function unsigned(program: Buffer): Buffer {
  const entry = program.readUInt32LE(PE.header) + PE.signature;
  const [start, size] = [program.readUInt32LE(entry), program.readUInt32LE(entry + 4)];
  return start + size === program.length ? Buffer.from(program.subarray(0, start)).fill(0, entry, entry + 8) : program;
}
