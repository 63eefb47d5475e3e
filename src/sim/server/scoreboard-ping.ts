import { Limit } from '../../q3proto';

/**
 * A client's ping as ioquake3 counts it: over the last 32 messages, from sending to the last move that acknowledged
 * each. Times are those of the server's frames.
 */
export class ScoreboardPing {
  private readonly messages: { readonly sentAt: number; ackedAt?: number }[] = [];

  get ms(): number {
    const trips = this.messages.flatMap(({ sentAt, ackedAt }) => (ackedAt === undefined ? [] : [ackedAt - sentAt]));
    return trips.length === 0 ? 999 : Math.trunc(trips.reduce((sum, it) => sum + it) / trips.length);
  }

  noteSent(sequence: number, frameTime: number): void {
    this.messages[sequence % Limit.snapshotRing] = { sentAt: frameTime };
  }

  noteMove(messageAck: number, frameTime: number): void {
    const message = this.messages.at(messageAck % Limit.snapshotRing);
    if (message) message.ackedAt = frameTime;
  }
}
