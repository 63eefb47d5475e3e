import { ClientRule } from '../q3proto';

/**
 * Quake3e guards what it will not say again, such as `disconnect`, by sending one datagram several times. The channel
 * reads only the first, so each copy must send again what the first one sent.
 */
export class Repeats {
  private original: Buffer | undefined;
  private sent: readonly Buffer[] = [];
  private left = 0;

  /** `sent` went to the server for this datagram of the game. */
  note(datagram: Buffer, sent: readonly Buffer[]): void {
    this.original = datagram;
    this.sent = sent;
    this.left = ClientRule.maxRepeats;
  }

  /** What to send again, if the datagram is a copy. */
  take(datagram: Buffer): readonly Buffer[] | undefined {
    if (this.left === 0 || !this.original?.equals(datagram)) return undefined;
    this.left--;
    return this.sent;
  }
}
