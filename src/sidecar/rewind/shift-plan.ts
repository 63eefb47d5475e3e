import { TOLERANCE_MS } from '../scene/view';

/** Lost packets or a hitch of the game have a peer drawn through the server for a moment. */
const PATIENCE_MS = 350;
/** Time for a newcomer to load the map and mesh, or for the player to rest, before movement pays for a lower shift. */
const GRACE_MS = 10_000;
/** The poses of a peer who has let us down count again once they come this much later, and twice that the next time. */
const WARY_MS = 5000;
/** Gains waver by a few ms. A shift that is this close stays. */
const STEADY_MS = 5;

export interface Opponent {
  readonly slot: number;
  /** How far ahead of the server the mesh has it: 0 if it is not meshed. */
  readonly offeredMs: number;
  /** When its last pose came, if one has on this map. */
  readonly posedAt: number | undefined;
  /** How far ahead it is drawn, if it is in sight. */
  readonly gainMs: number | undefined;
}

/**
 * Which shift the usercmds should have. A shift holds for all targets and is slow to change, so it follows the least
 * gain on the whole roster, and who is in sight only when that has turned out wrong.
 */
export class ShiftPlan {
  ms = 0;
  /** The shift that stands costs aim. */
  urgent = false;
  private tooHighSince: number | undefined;
  private wrongSince: number | undefined;
  /** By slot, for those who have been drawn through the server, and so too far behind the shift. */
  private readonly wary = new Map<number, { readonly ms: number; readonly until: number }>();

  /** `shiftFor` gives the shift that suits an offer. `shiftMs` is what the usercmds have now. */
  update(opponents: readonly Opponent[], shiftFor: (offeredMs: number) => number, shiftMs: number, now: number): void {
    const isBehind = (gainMs: number): boolean => gainMs < shiftMs - TOLERANCE_MS;
    // Of one who has never sent a pose we know nothing until it comes into sight.
    const knownMs = Math.min(
      ...opponents.map((it) => it.gainMs ?? (it.posedAt === undefined ? Infinity : it.offeredMs)),
    );
    this.wrongSince = isBehind(knownMs) ? (this.wrongSince ?? now) : undefined;
    const wrong = now - (this.wrongSince ?? now) >= PATIENCE_MS;
    if (wrong) for (const { slot, gainMs } of opponents) if (gainMs === 0) this.distrust(slot, now);

    const offers = opponents.map((it) => (this.trusts(it) ? it.offeredMs : 0));
    const wantedMs = offers.length === 0 ? 0 : Math.round(shiftFor(Math.min(...offers, wrong ? knownMs : Infinity)));
    if (wantedMs === 0 || Math.abs(wantedMs - this.ms) > STEADY_MS) this.ms = wantedMs;
    this.tooHighSince = offers.length > 0 && isBehind(this.ms) ? (this.tooHighSince ?? now) : undefined;
    // Once begun, a fall goes all the way.
    const goesOn = this.urgent && this.ms < shiftMs;
    this.urgent = wrong || goesOn || now - (this.tooHighSince ?? now) >= GRACE_MS;
  }

  private distrust(slot: number, now: number): void {
    const before = this.wary.get(slot);
    const ms = !before ? WARY_MS : now < before.until ? before.ms : 2 * before.ms;
    this.wary.set(slot, { ms, until: now + ms });
  }

  private trusts({ slot, posedAt }: Opponent): boolean {
    return posedAt !== undefined && posedAt >= (this.wary.get(slot)?.until ?? -Infinity);
  }
}
