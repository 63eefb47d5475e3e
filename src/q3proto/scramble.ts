// Legacy framing XORs a payload with a key stream made from the last command that its sender has acknowledged. The key
// is read from the payload's first values, which stay clear, so each function here is its own inverse. Only the first
// byte of the command ack is sure to be clear, and that is enough to find the command in its ring.

import { BitReader } from './bits';
import type { CommandRing } from './command-ring';

const SERVER_CLEAR_BYTES = 4;
const CLIENT_CLEAR_BYTES = 12;

export function scrambleServerPayload(payload: Buffer, challenge: number, sequence: number, client: CommandRing): void {
  scramble(payload, SERVER_CLEAR_BYTES, challenge ^ sequence, client.get(new BitReader(payload).byte()));
}

export function scrambleClientPayload(payload: Buffer, challenge: number, server: CommandRing): void {
  const header = new BitReader(payload);
  const serverId = header.int(32);
  const messageAck = header.int(32);
  scramble(payload, CLIENT_CLEAR_BYTES, challenge ^ serverId ^ messageAck, server.get(header.byte()));
}

function scramble(payload: Buffer, start: number, key: number, text: string): void {
  for (let at = start, char = 0; at < payload.length; at++) {
    if (char === text.length) char = 0;
    if (text.length > 0) key ^= text.charCodeAt(char++) << (at & 1);
    payload[at] ^= key;
  }
}
