import {
  Agreement,
  NO_CELL,
  type FrontierBreak,
  type FrontierNote,
  type Frontiers,
  type Visibility,
} from '../frontier';
import { Budget } from './budget';
import type { Vec3 } from '../common';
import type { Sighting } from './types';

/** How long the server "has just shown" a peer. */
export const JUST_SHOWN_MS = 500;
/** How long poses may follow a broken frontier. */
export const MOMENT_MS = 400;
/** Each such moment shows a hidden peer where we are, and a peer can break frontiers at will. */
export const OWN_MOMENTS = { burst: 3, perSecond: 0.5 };
export const ASKED_MOMENTS = { burst: 2, perSecond: 0.2 };

const VIEW_HEIGHT = 26;
/** A standing player's box as the server links it, one unit wider all round. */
const BOX = { side: 16, below: 25, above: 33 };

/** Where we are. One object, shared by all peers. */
export interface Location {
  readonly visibility: Visibility;
  /** Undefined where a study's filter takes their place. */
  readonly frontiers: Frontiers | undefined;
  cell: number;
}

/** Outlives links and tokens, so that a peer gains nothing by starting afresh. */
export class MomentBudgets {
  readonly own = new Budget(OWN_MOMENTS);
  readonly asked = new Budget(ASKED_MOMENTS);
}

/** What the server has shown us of one peer on this map. */
export class LastSeen {
  inSnapshot = false;
  at = -Infinity;
  eye: Vec3 | undefined;

  update(sighting: Sighting | undefined, now: number): void {
    this.inSnapshot = sighting !== undefined;
    if (!sighting) return;
    this.at = now;
    this.eye = [sighting.origin[0], sighting.origin[1], sighting.origin[2] + VIEW_HEIGHT];
  }
}

/** The "no radar" rules towards one playing peer on our map: silence, our cell, or our pose. */
export class Disclosure {
  readonly agreement: Agreement | undefined;
  private peerCell = NO_CELL;
  private settledBreak: FrontierBreak | undefined;
  private momentEndsAt = -Infinity;

  constructor(
    private readonly us: Location,
    private readonly seen: LastSeen,
    private readonly moments: MomentBudgets,
    now: number,
  ) {
    this.agreement = us.frontiers && new Agreement(us.frontiers);
    this.agreement?.setPeerInSnapshot(seen.inSnapshot, now);
    this.agreement?.setCell(us.cell, now);
  }

  moved(teleported: boolean, now: number): void {
    if (!this.agreement) return;
    const before = this.agreement.lastBreak;
    if (teleported) this.agreement.teleported(now);
    this.agreement.setCell(this.us.cell, now);
    if (this.agreement.lastBreak !== before) this.peerCell = NO_CELL;
    // Where we respawn is nobody's business.
    if (teleported) {
      this.settledBreak = this.agreement.lastBreak;
      this.momentEndsAt = -Infinity;
    }
  }

  receive(note: FrontierNote, now: number): void {
    this.agreement?.receive(note, now);
    this.peerCell = note.cell;
  }

  allowsPose(origin: Vec3, now: number): boolean {
    return now - this.seen.at <= JUST_SHOWN_MS || this.seesOurBox(origin) || this.inMoment(now);
  }

  private seesOurBox([x, y, z]: Vec3): boolean {
    if (!this.seen.eye) return false;
    const mins: Vec3 = [x - BOX.side, y - BOX.side, z - BOX.below];
    return this.us.visibility.seesBox(this.seen.eye, mins, [x + BOX.side, y + BOX.side, z + BOX.above]);
  }

  private inMoment(now: number): boolean {
    const broken = this.agreement?.lastBreak;
    if (!broken || now >= broken.at + MOMENT_MS) return false;
    if (this.peerCell !== NO_CELL && !this.us.visibility.sees(this.us.cell, this.peerCell)) return false;
    if (broken !== this.settledBreak && now >= this.momentEndsAt) {
      this.settledBreak = broken;
      const budget = broken.byPeer ? this.moments.asked : this.moments.own;
      if (budget.spend(now)) this.momentEndsAt = broken.at + MOMENT_MS;
    }
    return now < this.momentEndsAt;
  }
}
