import { Limit } from './constants';
import { filterText } from './text';
import type { ReliableCommand } from './types';

/** The last 64 reliable commands of one direction. Their text keys the other direction's scrambling and usercmds. */
export class CommandRing {
  private readonly slots = new Array<string>(Limit.reliableRing).fill('');

  get(number: number): string {
    return this.slots[number & (Limit.reliableRing - 1)];
  }

  set(number: number, text: string): void {
    this.slots[number & (Limit.reliableRing - 1)] = filterText(text);
  }

  store(commands: readonly ReliableCommand[]): void {
    for (const { number, text } of commands) this.set(number, text);
  }
}

/** Each ring is named after the side that sends its commands. */
export interface CommandRings {
  readonly client: CommandRing;
  readonly server: CommandRing;
}
