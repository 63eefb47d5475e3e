// Configstrings change by `cs INDEX "TEXT"`. A long one comes in pieces: `bcs0`, any number of `bcs1`, and `bcs2`.

import { Limit } from './constants';
import { ServerOp } from './opcodes';
import { CODE_LENGTHS } from './static-huffman';
import { atoi, tokenize } from './text';
import type { Gamestate } from './types';

const PIECE_CHARS = 999;

/** The configstrings as a client has them after a gamestate and the server commands since. */
export class Configstrings {
  private strings = new Map<number, string>();
  private pieces: { index: number; text: string } | undefined;
  private counted: number | undefined;

  /** What counts towards `Limit.gamestateChars`, past which the client drops the connection. */
  get usedChars(): number {
    return (this.counted ??= [...this.strings.values()].reduce((used, text) => used + (text ? text.length + 1 : 0), 1));
  }

  /** What they take of a gamestate's message, each with its opcode, index and end. */
  get codedBytes(): number {
    let bits = 0;
    for (const [index, text] of this.strings) {
      if (text === '') continue;
      for (const byte of [ServerOp.configstring, index & 0xff, index >> 8, 0]) bits += CODE_LENGTHS[byte];
      for (let i = 0; i < text.length; i++) bits += CODE_LENGTHS[text.charCodeAt(i)];
    }
    return Math.ceil(bits / 8);
  }

  /** True between a `bcs0` and its `bcs2`. */
  get assembling(): boolean {
    return this.pieces !== undefined;
  }

  reset(gamestate: Gamestate): void {
    this.strings = new Map(gamestate.configstrings);
    this.pieces = this.counted = undefined;
  }

  get(index: number): string {
    return this.strings.get(index) ?? '';
  }

  /** Takes any server command. Returns the index that it set, even if to the same text. */
  apply(command: string): number | undefined {
    if (!command.includes('cs')) return undefined;
    const [name, index = '', ...words] = tokenize(command);
    if (name === 'cs') return this.set(atoi(index), words.join(' '));
    if (name === 'bcs0') this.pieces = { index: atoi(index), text: '' };
    else if (name !== 'bcs1' && name !== 'bcs2') return undefined;

    const { pieces } = this;
    if (!pieces) return undefined;
    pieces.text += words[0] ?? '';
    const tooLong = pieces.text.length > Limit.bigStringChars;
    if (tooLong || name === 'bcs2') this.pieces = undefined;
    return name === 'bcs2' && !tooLong ? this.set(pieces.index, pieces.text) : undefined;
  }

  private set(index: number, text: string): number | undefined {
    if (index < 0 || index >= Limit.configstrings) return undefined;
    this.strings.set(index, text);
    this.counted = undefined;
    return index;
  }
}

export function configstringCommands(index: number, text: string): string[] {
  const count = Math.ceil(text.length / PIECE_CHARS);
  if (count <= 1) return [`cs ${index} "${text}"\n`];
  return Array.from({ length: count }, (_, i) => {
    const name = i === 0 ? 'bcs0' : i < count - 1 ? 'bcs1' : 'bcs2';
    return `${name} ${index} "${text.slice(i * PIECE_CHARS, (i + 1) * PIECE_CHARS)}"\n`;
  });
}
