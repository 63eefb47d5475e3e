import { showsSidecar } from '../mesh';
import { infoGet, infoSet } from '../q3proto';

/** A game server copies these keys of a player's userinfo into that player's configstring. */
export const TOKEN_CARRIERS = [
  { userinfo: 'color2', configstring: 'c2' },
  { userinfo: 'g_redteam', configstring: 'g_redteam' },
];

type InfoKind = 'userinfo' | 'configstring';

/** Takes out the tokens of a recorded mesh, whose keys nobody has any more. */
export function withoutTokens(info: string, kind: InfoKind): string {
  return TOKEN_CARRIERS.reduce((rest, { [kind]: key }) => {
    const words = infoGet(rest, key).split(' ');
    const last = words.at(-1)!;
    return showsSidecar(last) ? infoSet(rest, key, words.slice(0, -1).join(' ')) : rest;
  }, info);
}

export const carriesToken = (info: string, kind: InfoKind): boolean => withoutTokens(info, kind) !== info;
