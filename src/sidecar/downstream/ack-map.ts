/** A game that loads a map is silent for many seconds, while 20 to 125 messages a second go out. */
const SIZE = 8192;

/**
 * For each message to the game, the newest message from the server by then. Acknowledging that one upstream tells the
 * server just what a direct connection would, and its rule for resending a gamestate depends on that.
 */
export class AckMap {
  private readonly ours = new Int32Array(SIZE);
  private readonly servers = new Int32Array(SIZE);
  private lastAnswer = 0;

  record(ourSequence: number, serverSequence: number): void {
    this.ours[ourSequence % SIZE] = ourSequence;
    this.servers[ourSequence % SIZE] = serverSequence;
  }

  translate(messageAck: number): number {
    if (this.ours[messageAck % SIZE] === messageAck) this.lastAnswer = this.servers[messageAck % SIZE];
    return this.lastAnswer;
  }
}
