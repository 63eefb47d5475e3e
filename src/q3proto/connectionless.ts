// Packets outside a channel: four bytes of FF, then text. Only `connect` is compressed, after its first 12 bytes.

import { compress, decompress } from './adaptive-huffman';
import { ProtocolError } from './protocol-error';
import { tokenize } from './text';

const MARK = '\xff\xff\xff\xff';
const CONNECT = Buffer.from(`${MARK}connect `, 'latin1');

export interface Connectionless {
  /** In lower case. */
  readonly command: string;
  readonly args: string[];
  /** What follows the first line. */
  readonly body: string;
}

export function isConnectionless(datagram: Buffer): boolean {
  return datagram.length >= MARK.length && datagram.readInt32LE(0) === -1;
}

/** Never throws. The one argument of `connect` is the userinfo, and a damaged `connect` has none. */
export function readConnectionless(datagram: Buffer): Connectionless {
  const [text] = textOf(datagram).split('\0', 1);
  const [line] = text.split('\n', 1);
  const [command = '', ...args] = tokenize(line);
  return { command: command.toLowerCase(), args, body: text.slice(line.length + 1) };
}

function textOf(datagram: Buffer): string {
  if (!CONNECT.equals(datagram.subarray(0, CONNECT.length))) return datagram.toString('latin1', MARK.length);
  try {
    return `connect ${decompress(datagram.subarray(CONNECT.length)).toString('latin1')}`;
  } catch (error) {
    if (error instanceof ProtocolError) return 'connect';
    throw error;
  }
}

export function writeConnectionless(text: string): Buffer {
  return Buffer.from(MARK + text, 'latin1');
}

export function writeConnect(userinfo: string): Buffer {
  return Buffer.concat([CONNECT, compress(Buffer.from(`"${userinfo}"`, 'latin1'))]);
}
