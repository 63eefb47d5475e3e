// The game has no use for tokens, and would write them, and so the players' addresses, into every demo.

import { showsSidecar } from '../../mesh';
import type { Gamestate } from '../../q3proto';
import { TOKEN_KEYS } from '../roster';
import { isPlayerIndex } from '../server-state';

/** A carrying key's value up to its last word, and that word. */
const CARRIER = new RegExp(String.raw`(\\(?:${TOKEN_KEYS.join('|')})\\[^\\"]*) ([^\\" ]+)(?=[\\"]|$)`, 'g');

const withoutTokens = (text: string): string =>
  text.replace(CARRIER, (whole, before: string, word: string) => (showsSidecar(word) ? before : whole));

export function commandWithoutTokens(command: string): string {
  const index = /^cs (\d+) /.exec(command)?.[1];
  return index && isPlayerIndex(Number(index)) ? withoutTokens(command) : command;
}

export function gamestateWithoutTokens(gamestate: Gamestate): Gamestate {
  const configstrings = new Map(gamestate.configstrings);
  for (const [index, text] of configstrings) if (isPlayerIndex(index)) configstrings.set(index, withoutTokens(text));
  return { ...gamestate, configstrings };
}
