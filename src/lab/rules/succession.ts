import type { Snapshot } from '../../q3proto';
import type { Report, Violation } from './violation';

/** Twice what the game's own ring holds. It bounds memory; a sidecar holds back a handful. */
const MAX_WAITING = 64;
const REMEMBERED = 32;

/**
 * One part of the real snapshots (the entities, or the playerstate) on its way to the game. Each snapshot to the game
 * must show that part's current real state or its next one.
 */
export class Succession {
  private waiting: Snapshot[] = [];
  /** The last is the current one. */
  private delivered: Snapshot[] = [];

  constructor(
    private readonly part: 'entities' | 'playerstate',
    private readonly difference: (real: Snapshot, shown: Snapshot) => Violation | undefined,
    private readonly report: Report,
  ) {}

  expect(real: Snapshot): void {
    if (this.waiting.push(real) > MAX_WAITING) this.skip(1);
  }

  see(shown: Snapshot): void {
    const fits = (real: Snapshot | undefined): boolean => real !== undefined && !this.difference(real, shown);
    // Where two real states in a row are alike, stepping on early does no harm: the copies that follow fit as well.
    if (fits(this.waiting.at(0))) return this.step();
    if (fits(this.delivered.at(-1))) return;

    const ahead = this.waiting.findIndex(fits);
    const earlier = this.delivered.findLast(fits);
    if (ahead > 0) {
      this.skip(ahead);
      this.step();
    } else if (earlier) {
      this.report(`${this.part}-repeated`, `real snapshot ${earlier.serverTime} again at ${shown.serverTime}`);
    } else this.blame(shown);
  }

  /** All that waits should have been delivered by now. */
  settle(): void {
    if (this.waiting.length > 0) this.skip(this.waiting.length);
    this.delivered = [];
  }

  /** The snapshot fits no real one. Its time tells which it was meant to be. */
  private blame(shown: Snapshot): void {
    const next = this.waiting.at(0);
    if (next && (next.serverTime <= shown.serverTime || this.delivered.length === 0)) this.step();
    const real = this.delivered.at(-1);
    if (!real) return this.report(`${this.part}-repeated`, `a snapshot at ${shown.serverTime}, before any real one`);
    const { rule, detail } = this.difference(real, shown)!;
    this.report(rule, `${detail} at ${shown.serverTime}`);
  }

  private step(): void {
    if (this.delivered.push(this.waiting.shift()!) > REMEMBERED) this.delivered.shift();
  }

  private skip(count: number): void {
    const [first] = this.waiting.splice(0, count);
    this.report(`${this.part}-skipped`, `${count} from real snapshot ${first.serverTime} on`);
  }
}
