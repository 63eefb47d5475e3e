import { Limit, writeConnectionless } from '../../q3proto';

const PREFIX = 'print\n^3q3mesh: ';

/**
 * The game shows it at once in the corner of its picture, or under "Awaiting challenge". Unlike a server's command it
 * needs no snapshot, takes no place in the ring that drops the game when full, and enters no demo.
 */
export const lineForPlayer = (text: string): Buffer =>
  writeConnectionless(`${PREFIX}${text.slice(0, Limit.stringChars - PREFIX.length - 1)}\n`);
