import { printable } from '../q3proto';
import type { Name } from './types';

const WHITE = 7;
/** The game allows 35 characters in a player's name, and a server can send any number. */
const MAX_CHARS = 128;

/** `^` and a letter or digit change the colour, to that character's distance from `0`, modulo 8. */
export function readName(raw: string): Name {
  const cut = raw.slice(0, MAX_CHARS);
  const runs = `^${WHITE}${cut}`
    .split(/\^(?=[0-9a-z])/i)
    .slice(1)
    .map((run) => ({ text: run.slice(1).replace(/\p{C}/gu, '?'), colour: run.charCodeAt(0) % 8 }))
    .filter(({ text }) => text !== '');
  return { text: printable(cut), runs };
}
