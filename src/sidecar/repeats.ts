/** Quake3e sends no datagram more than three times. */
const MAX_REPEATS = 2;

/**
 * Quake3e guards what it will not say again, such as `disconnect`, by sending one datagram several times. The channel
 * reads only the first, so each copy must send again what the first one sent.
 */
export class Repeats {
  private original: Buffer | undefined;
  private sentForOriginal: readonly Buffer[] = [];
  private left = 0;
  private sending: Buffer[] | undefined;

  constructor(private readonly send: (datagram: Buffer) => void) {}

  /** Call this for every datagram to the server. */
  noteSent(datagram: Buffer): void {
    this.sending?.push(datagram);
  }

  /** Calls `read` unless the datagram is a copy. True if `read` found a new message in it. */
  pass(datagram: Buffer, read: () => boolean): boolean {
    if (this.left > 0 && this.original?.equals(datagram)) {
      this.left--;
      for (const sent of this.sentForOriginal) this.send(sent);
      return false;
    }
    const sent: Buffer[] = (this.sending = []);
    try {
      if (!read()) return false;
    } finally {
      this.sending = undefined;
    }
    this.original = datagram;
    this.sentForOriginal = sent;
    this.left = MAX_REPEATS;
    return true;
  }
}
