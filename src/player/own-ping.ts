import { ClientRule } from '../q3proto';

const UNKNOWN = 999;

/** The ping that the client works out for each snapshot. Times are those of its frames. */
export class OwnPing {
  /** The last snapshots', oldest first. */
  readonly recent: number[] = [];
  private readonly sent: { readonly commandTime: number; readonly at: number }[] = [];

  /** Of those that are known, as Quake3e takes it for `cl_autoNudge`. */
  get median(): number {
    const known = this.recent.filter((ms) => ms > 0 && ms < UNKNOWN).sort((a, b) => a - b);
    return known.length === 0 ? 0 : (known[(known.length - 1) >> 1] + known[known.length >> 1]) / 2;
  }

  noteSent(commandTime: number, at: number): void {
    if (this.sent.push({ commandTime, at }) > ClientRule.pingSamples) this.sent.shift();
  }

  noteSnapshot(commandTime: number, at: number): void {
    const answered = this.sent.findLast((packet) => packet.commandTime <= commandTime);
    if (this.recent.push(answered ? at - answered.at : UNKNOWN) > ClientRule.pingSamples) this.recent.shift();
  }
}
