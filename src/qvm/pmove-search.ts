// Finds a mod's Pmove by watching its frames, whatever its addresses and the layout of its pmove_t. All that is assumed
// is that pmove_t begins with a pointer to the playerstate and the usercmd, and holds the two callbacks further on.

import type { PlayerState } from '../q3proto';
import { Call } from './engine/calls';
import { Cost } from './limits';
import type { Machine } from './machine';
import { PLAYERSTATE_BYTES, PlayerStateAt } from './structs';

/** Four times what the known ones take. */
export const PMOVE_BYTES = 1024;
export const PmoveAt = { ps: 0, usercmd: 4, rest: 28 } as const;

/** `pmove_fixed` rounds a usercmd's time up by less than this. */
const LONGEST_SLICE_MS = 33;

/** Offsets in pmove_t. */
interface Slots {
  traceSlot: number;
  contentsSlot: number;
}

export interface PmoveCall extends Readonly<Slots> {
  readonly procedure: number;
  /** A copy of the pmove_t that it was given. */
  readonly struct: Buffer;
}

export class PmoveSearch {
  /** The newest that was seen. */
  found: PmoveCall | undefined;
  /** By procedure, as far as they are known. */
  private readonly slots = new Map<number, Partial<Slots>>();
  private frame: { readonly ps: PlayerState; readonly usercmdTime: number } | undefined;

  constructor(private readonly machine: Machine) {}

  /** The frame that follows will run a usercmd of this time on this playerstate. */
  expect(ps: PlayerState, usercmdTime: number): void {
    this.frame = { ps, usercmdTime };
  }

  /** Takes each system call before it is answered. */
  note(call: number): void {
    if (!this.frame) return;
    if (call === Call.CM_BOXTRACE || call === Call.CM_CAPSULETRACE) this.noteCallback('traceSlot');
    else if (call === Call.CM_POINTCONTENTS) this.noteCallback('contentsSlot');
  }

  /** Pmove is the outermost procedure that was given a pmove_t, and the callback is one beneath it. */
  private noteCallback(slot: keyof Slots): void {
    const stack = this.machine.stack();
    const outermost = stack.findIndex(({ firstArgument }) => this.isPmoveStruct(firstArgument));
    if (outermost < 0) return;
    const { procedure, firstArgument } = stack[outermost];
    const struct = this.machine.memory.bytes(firstArgument, PMOVE_BYTES);
    const beneath = new Set(stack.slice(outermost + 1).map((frame) => frame.procedure));
    const slots = this.slots.get(procedure) ?? {};
    slots[slot] ??= this.offsetOfAny(struct, beneath);
    this.slots.set(procedure, slots);

    const { traceSlot, contentsSlot } = slots;
    if (!traceSlot || !contentsSlot || traceSlot === contentsSlot) return;
    this.found = { procedure, struct: Buffer.from(struct), traceSlot, contentsSlot };
    this.frame = undefined;
  }

  private isPmoveStruct(address: number): boolean {
    const { memory } = this.machine;
    const { ps, usercmdTime } = this.frame!;
    const fits = (at: number, bytes: number): boolean => at > 0 && at + bytes <= memory.size;
    if (!fits(address, PMOVE_BYTES)) return false;
    const [player, time] = [memory.int(address + PmoveAt.ps), memory.int(address + PmoveAt.usercmd)];
    return (
      time > ps.commandTime &&
      time < usercmdTime + LONGEST_SLICE_MS &&
      fits(player, PLAYERSTATE_BYTES) &&
      memory.int(player + PlayerStateAt.clientNum) === ps.clientNum &&
      memory.int(player + PlayerStateAt.speed) === ps.speed &&
      memory.int(player + PlayerStateAt.commandTime) >= ps.commandTime
    );
  }

  private offsetOfAny(struct: Buffer, procedures: ReadonlySet<number>): number | undefined {
    this.machine.memory.burn(PMOVE_BYTES * Cost.byteOfText);
    for (let offset = PmoveAt.rest; offset < PMOVE_BYTES; offset += 4) {
      if (procedures.has(struct.readInt32LE(offset))) return offset;
    }
    return undefined;
  }
}
