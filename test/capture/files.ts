// Capture files built byte by byte, without the code under test.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PcapWriter, type Datagram } from '../../src/capture';
import { EMPTY_PLAYERSTATE, ServerPayloadEncoder } from '../../src/q3proto';

export const hex = (text: string): Buffer => Buffer.from(text.replaceAll(' ', ''), 'hex');
export const hex16 = (value: number): string => value.toString(16).padStart(4, '0');

export function words(values: number[], bigEndian = false): Buffer {
  const bytes = Buffer.from(Uint32Array.from(values).buffer);
  return bigEndian ? bytes.swap32() : bytes;
}

/** Gives a function that puts bytes in a new file, or only names one. The files go when the tests end. */
export function temporaryFiles(): (bytes?: Buffer, name?: string) => string {
  const folder = mkdtempSync(join(tmpdir(), 'q3mesh-'));
  let count = 0;
  afterAll(() => rmSync(folder, { recursive: true }));
  return (bytes, name = `${count++}`) => {
    if (bytes) writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  };
}

/** Every frame is stamped 1000.25 s. */
export function pcap(
  linkType: number,
  frames: Buffer[],
  { bigEndian = false, nano = false, snap = 65535 } = {},
): Buffer {
  const header = words(
    [nano ? 0xa1b23c4d : 0xa1b2c3d4, bigEndian ? 0x20004 : 0x40002, 0, 0, snap, linkType],
    bigEndian,
  );
  const records = frames.flatMap((frame) => [
    words([1000, nano ? 250e6 : 250e3, Math.min(snap, frame.length), frame.length], bigEndian),
    frame.subarray(0, snap),
  ]);
  return Buffer.concat([header, ...records]);
}

export function block(type: number, ...parts: Buffer[]): Buffer {
  const size = Buffer.concat(parts).length;
  const body = Buffer.concat(parts, (size + 3) & ~3);
  return Buffer.concat([words([type, body.length + 12]), body, words([body.length + 12])]);
}

export const SECTION = block(0x0a0d0d0a, words([0x1a2b3c4d, 1, -1, -1]));
export const interfaceBlock = (linkType: number, options = ''): Buffer => block(1, words([linkType, 0]), hex(options));
export const packetBlock = (index: number, ticks: number, frame: Buffer): Buffer =>
  block(6, words([index, ticks / 2 ** 32, ticks % 2 ** 32, frame.length, frame.length]), frame);

/** The file header, then one record for each datagram. */
export function pcapChunks(datagrams: readonly Datagram[]): Buffer[] {
  const chunks: Buffer[] = [];
  const writer = new PcapWriter((bytes) => chunks.push(bytes));
  for (const datagram of datagrams) writer.write(datagram);
  return chunks;
}

export const pcapOf = (datagrams: readonly Datagram[]): Buffer => Buffer.concat(pcapChunks(datagrams));
export const ipPackets = (datagrams: readonly Datagram[]): Buffer[] =>
  pcapChunks(datagrams)
    .slice(1)
    .map((record) => record.subarray(16));
export const pcapngOf = (datagrams: readonly Datagram[]): Buffer =>
  Buffer.concat([
    SECTION,
    interfaceBlock(101),
    ...ipPackets(datagrams).map((packet, i) => packetBlock(0, datagrams[i].timeMs * 1000, packet)),
  ]);

export function demoOf(snapshots: number, serverinfo = '\\mapname\\Arena\\protocol\\68'): Buffer {
  const encoder = new ServerPayloadEncoder();
  const gamestate = {
    serverCommandSequence: 0,
    configstrings: new Map([[0, serverinfo]]),
    baselines: new Map(),
    clientNum: 2,
    checksumFeed: 0,
  };
  const records = Array.from({ length: snapshots + 1 }, (_, n) => {
    const snapshot = {
      serverTime: n * 50,
      snapFlags: 0,
      areamask: Uint8Array.of(0),
      ps: EMPTY_PLAYERSTATE,
      entities: [],
    };
    const payload = encoder.encode(
      n,
      { commandAck: 0, commands: [], downloads: [], voice: [], ...(n ? { snapshot } : { gamestate }) },
      n - 1,
    );
    return Buffer.concat([words([n, payload.length]), payload]);
  });
  return Buffer.concat([...records, words([-1, -1])]);
}
