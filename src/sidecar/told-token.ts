// Where the game keeps only 7 characters of `color2`, that holds a marker, and the token goes to each player who shows
// one as a private chat message.
import { isToken } from '../mesh';
import { atoi, tokenize } from '../q3proto';

const PREFIX = 'q3mesh:';
/** The game puts the sender's name and a colour in front. */
const TOLD_TEXT = new RegExp(`: \\^6${PREFIX}([\\w-]+)(\\??)$`);

export interface ToldToken {
  /** As the server names it, in an argument of its own that no chat text can reach. */
  readonly slot: number | undefined;
  readonly token: string;
  /** The sender lacks ours. */
  readonly asks: boolean;
}

export const tellCommand = (slot: number, token: string, asks: boolean): string =>
  `tell ${slot} ${PREFIX}${token}${asks ? '?' : ''}`;

/** The sender gets its own message back too. */
export function readToldToken(serverCommand: string): ToldToken | undefined {
  if (!serverCommand.startsWith('chat ')) return undefined;
  const [, text = '', sender] = tokenize(serverCommand);
  const [, token = '', asks] = TOLD_TEXT.exec(text) ?? [];
  return isToken(token) ? { slot: sender ? atoi(sender) : undefined, token, asks: asks !== '' } : undefined;
}
