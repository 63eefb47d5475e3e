// What a game server does with tokens: it copies them from a player's userinfo into that player's configstring.

import { TOKEN_CARRIERS, withoutTokens } from '../capture';
import { isToken } from '../mesh';
import { infoGet, infoSet } from '../q3proto';

/** The userinfos that one match's stand-in servers have been sent. */
export class Userinfos {
  private readonly bySlot = new Map<number, string>();
  /** Rises with each change. */
  version = 0;

  set(slot: number, userinfo: string): void {
    this.bySlot.set(slot, userinfo);
    this.version++;
  }

  /** A player's recorded configstring, as the server would have made it in this match. */
  configstring(slot: number, recorded: string): string {
    if (recorded === '') return recorded;
    return TOKEN_CARRIERS.reduce(
      (info, { userinfo, configstring }) => {
        const value = infoGet(this.bySlot.get(slot) ?? '', userinfo);
        return isToken(value.split(' ').at(-1)!) ? infoSet(info, configstring, value) : info;
      },
      withoutTokens(recorded, 'configstring'),
    );
  }
}
