// What a game server does with tokens: it copies them from a player's userinfo into that player's configstring.

import { isMarker, isToken } from '../mesh';
import { infoGet, infoSet } from '../q3proto';

const CARRIERS = [
  { userinfo: 'color2', configstring: 'c2' },
  { userinfo: 'g_redteam', configstring: 'g_redteam' },
];

/** Takes out the tokens of a recorded mesh, whose keys nobody has any more. */
export function withoutTokens(info: string, kind: 'userinfo' | 'configstring'): string {
  return CARRIERS.reduce((rest, { [kind]: key }) => {
    const words = infoGet(rest, key).split(' ');
    const last = words.at(-1)!;
    return isToken(last) || isMarker(last) ? infoSet(rest, key, words.slice(0, -1).join(' ')) : rest;
  }, info);
}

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
    return CARRIERS.reduce(
      (info, { userinfo, configstring }) => {
        const value = infoGet(this.bySlot.get(slot) ?? '', userinfo);
        return isToken(value.split(' ').at(-1)!) ? infoSet(info, configstring, value) : info;
      },
      withoutTokens(recorded, 'configstring'),
    );
  }
}
