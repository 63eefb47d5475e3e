/** One side's whole part in an agreement. It rides on every packet, so any packet repairs any loss. */
export interface FrontierNote {
  /** Counts the attempts to agree, and wraps. A newer round voids all that was said in the older ones. */
  readonly round: number;
  /** The cell that the sender offers in this round. NO_CELL while it offers none, as when its snapshot holds us. */
  readonly cell: number;
  /** The receiver's offer in this round, as the sender has heard it, or NO_CELL. */
  readonly peerCell: number;
  /** 1 until the sender has had its `round` and `cell` repeated back to it, then 0. */
  readonly wantsAnswer: number;
}

export const NO_CELL = 0xffff;

/** Each field is an integer from 0 to this. Every such note is safe to hand to an Agreement. */
export const NOTE_MAXIMA: FrontierNote = { round: 0xffff, cell: NO_CELL, peerCell: NO_CELL, wantsAnswer: 1 };

export function roundAfter(round: number): number {
  return (round + 1) & NOTE_MAXIMA.round;
}

/** Serial number arithmetic (RFC 1982), with its undefined case settled so that one of two rounds always wins. */
export function isNewerRound(round: number, than: number): boolean {
  const ahead = (round - than) & NOTE_MAXIMA.round;
  return ahead === 0x8000 ? round > than : ahead > 0 && ahead < 0x8000;
}
