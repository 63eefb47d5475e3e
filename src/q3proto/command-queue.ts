import { Limit } from './constants';
import type { ReliableCommand } from './types';

/** The receiver keeps a ring of 64, and its newest acknowledged command must stay there: it is a scrambling key. */
const WINDOW = Limit.reliableRing - 1;
/** Leaves room for a snapshot beside the commands, at the worst Huffman code of 11 bits. */
const CHARS_PER_MESSAGE = 8192;

/** The sending half of one direction's reliable commands: numbered from 1, and repeated until acknowledged. */
export class CommandQueue {
  private pending: ReliableCommand[] = [];
  private lastQueued = 0;
  /** The highest number that has gone out in a message. */
  lastSent = 0;

  push(text: string): void {
    this.pending.push({ number: ++this.lastQueued, text });
  }

  acknowledge(number: number): void {
    if (this.pending.length > 0 && number <= this.lastSent) {
      this.pending = this.pending.filter((command) => command.number > number);
    }
  }

  /** The commands for the next message. The rest wait for acknowledgements to make room. */
  outgoing(): ReliableCommand[] {
    const commands: ReliableCommand[] = [];
    let chars = 0;
    for (const command of this.pending) {
      chars += command.text.length;
      if (commands.length === WINDOW || chars > CHARS_PER_MESSAGE) break;
      commands.push(command);
      this.lastSent = Math.max(this.lastSent, command.number);
    }
    return commands;
  }
}
