// The usercmds of one message, each coded against the one before. Changed fields are XORed with a key.

import { fitWidth, type BitReader, type BitWriter } from './bits';
import { Limit } from './constants';
import { copyUsercmd } from './copy';
import { EMPTY_USERCMD } from './empty';
import { USERCMD_FIELDS } from './fields';
import { ProtocolError } from './protocol-error';
import type { Usercmd } from './types';

const HASHED_CHARS = 32;
const MIN_MOVE = -127;

/** `ackedCommand` is the text of the server command that the message acknowledges. */
export function usercmdKey(checksumFeed: number, messageAck: number, ackedCommand: string): number {
  let sum = 0;
  for (let i = 0; i < Math.min(ackedCommand.length, HASHED_CHARS); i++) sum += ackedCommand.charCodeAt(i) * (119 + i);
  return checksumFeed ^ messageAck ^ sum ^ (sum >> 10) ^ (sum >> 20);
}

function checkCount(count: number): void {
  if (count < 1 || count > Limit.usercmdsPerPacket) throw new ProtocolError(`move of ${count} usercmds`);
}

export function readUsercmds(bits: BitReader, key: number): Usercmd[] {
  const count = bits.byte();
  checkCount(count);
  const usercmds: Usercmd[] = [];
  for (let base = EMPTY_USERCMD; usercmds.length < count; base = usercmds[usercmds.length - 1]) {
    const cmd = copyUsercmd(base);
    cmd.serverTime = bits.flag() ? (base.serverTime + bits.byte()) | 0 : bits.int(32);
    usercmds.push(cmd);
    if (!bits.flag()) continue;
    for (let i = 0; i < USERCMD_FIELDS.length; i++) {
      if (!bits.flag()) continue;
      const field = USERCMD_FIELDS[i];
      const value = fitWidth(bits.int(field.width) ^ key ^ cmd.serverTime, field.width);
      field.set(cmd, base, Math.max(value, MIN_MOVE));
    }
  }
  return usercmds;
}

export function writeUsercmds(bits: BitWriter, usercmds: readonly Usercmd[], key: number): void {
  checkCount(usercmds.length);
  bits.byte(usercmds.length);
  usercmds.forEach((cmd, i) => {
    const base = i > 0 ? usercmds[i - 1] : EMPTY_USERCMD;
    const step = cmd.serverTime - base.serverTime;
    if (bits.flag(step >= 0 && step < 256)) bits.byte(step);
    else bits.int(cmd.serverTime, 32);
    if (!bits.flag(USERCMD_FIELDS.some(({ get }) => get(base) !== get(cmd)))) return;
    for (const field of USERCMD_FIELDS) {
      const value = field.get(cmd);
      if (bits.flag(value !== field.get(base))) bits.int(value ^ key ^ cmd.serverTime, field.width);
    }
  });
}
