// Finds a mod's Pmove by watching one frame, whatever its addresses and the layout of its pmove_t. All that is assumed
// is that pmove_t begins with a pointer to the playerstate and the usercmd, and holds the two callbacks further on.

import type { PlayerState } from '../q3proto';
import { STACK_BYTES } from './file';
import { Call } from './host/calls';
import type { Machine } from './machine';
import { PLAYERSTATE_BYTES, PlayerStateAt } from './structs';

/** Four times what the known ones take. */
export const PMOVE_BYTES = 1024;
export const PmoveAt = { ps: 0, usercmd: 4, rest: 28 } as const;

export interface PmoveSite {
  readonly procedure: number;
  /** The address of the mod's pmove_t. */
  readonly struct: number;
  /** Offsets in it. */
  readonly traceSlot: number;
  readonly contentsSlot: number;
}

export class PmoveSearch {
  /** By the address of a candidate for pmove_t, what is known of it. */
  private readonly candidates = new Map<number, Partial<PmoveSite>>();
  found: PmoveSite | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly ps: PlayerState,
  ) {}

  /** Takes each system call of the frame. */
  note(call: number): void {
    if (this.found) return;
    // The mod fetches usercmds straight into its pmove_t.
    if (call === Call.GETUSERCMD) this.consider(this.machine.int(1) - PmoveAt.usercmd);
    else if (call === Call.CM_BOXTRACE || call === Call.CM_CAPSULETRACE) this.noteCallback('traceSlot');
    else if (call === Call.CM_POINTCONTENTS) this.noteCallback('contentsSlot');
  }

  private consider(struct: number): void {
    if (this.candidates.has(struct) || !this.isStatic(struct, PMOVE_BYTES)) return;
    const { memory } = this.machine;
    const ps = memory.int(struct + PmoveAt.ps);
    const pointsAtOurPlayer =
      this.isStatic(ps, PLAYERSTATE_BYTES) &&
      memory.int(ps + PlayerStateAt.clientNum) === this.ps.clientNum &&
      memory.int(ps + PlayerStateAt.speed) === this.ps.speed &&
      memory.int(ps + PlayerStateAt.commandTime) >= this.ps.commandTime;
    if (pointsAtOurPlayer) this.candidates.set(struct, {});
  }

  /** Pmove is the outermost procedure that was given a candidate, and the callback is one beneath it. */
  private noteCallback(slot: 'traceSlot' | 'contentsSlot'): void {
    if (this.candidates.size === 0) return;
    const stack = this.machine.stack();
    const outermost = stack.findIndex(({ firstArgument }) => this.candidates.has(firstArgument));
    if (outermost < 0) return;
    const { procedure, firstArgument: struct } = stack[outermost];
    const beneath = new Set(stack.slice(outermost + 1).map((frame) => frame.procedure));
    const offset = this.offsetOfAny(struct, beneath);
    if (offset === undefined) return;

    const known = { ...this.candidates.get(struct), [slot]: offset };
    this.candidates.set(struct, known);
    const { traceSlot, contentsSlot } = known;
    if (traceSlot && contentsSlot && traceSlot !== contentsSlot) {
      this.found = { procedure, struct, traceSlot, contentsSlot };
    }
  }

  private offsetOfAny(struct: number, procedures: ReadonlySet<number>): number | undefined {
    const { memory } = this.machine;
    memory.burn(8 * PMOVE_BYTES);
    for (let offset = PmoveAt.rest; offset < PMOVE_BYTES; offset += 4) {
      if (procedures.has(memory.int(struct + offset))) return offset;
    }
    return undefined;
  }

  private isStatic(address: number, bytes: number): boolean {
    return address > 0 && address + bytes <= this.machine.memory.size - STACK_BYTES;
  }
}
