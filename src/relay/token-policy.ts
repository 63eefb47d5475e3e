import { Limit } from '../q3proto';
import type { Roster } from './roster';
import type { ServerRules } from './server-rules';
import type { Context } from './types';
import type { Userinfo } from './userinfo';

/** A token, its space, and a value in front where the player had none. */
const TOKEN_CHARS = 66;
/**
 * Configstrings past the limit drop every client. What stays free must last until all tokens are gone again, which
 * takes a round trip: for players who join meanwhile, or for the next map's longer lists of models and sounds.
 */
const WITHDRAW_ABOVE = Limit.gamestateChars - 4000;
const ADD_BELOW = WITHDRAW_ABOVE - 1000;

export interface TokenFacts {
  readonly rules: ServerRules;
  readonly roster: Roster;
  readonly usedChars: number;
  readonly map: 'loading' | 'loaded' | 'missing';
}

/** Decides whether our userinfo carries a token, and tells the player why when it does not. */
export class TokenPolicy {
  lastReason: string | undefined;

  constructor(
    private readonly userinfo: Userinfo,
    private readonly context: Context,
  ) {}

  get carrying(): boolean {
    return this.userinfo.token !== undefined;
  }

  update(token: string, facts: TokenFacts): void {
    const { userinfo } = this;
    const key = facts.rules.tokenKey;
    const reason = this.objection(facts, userinfo.canCarry({ key, token }));
    if (reason !== undefined && reason !== this.lastReason) {
      this.context.out.report({ level: 'warn', code: 'token', message: `No mesh: ${reason}.` });
    }
    this.lastReason = reason;

    // A token stays through a map change, since each change of userinfo costs every client a command.
    const wanted = reason === undefined && (facts.map === 'loaded' || (facts.map === 'loading' && this.carrying));
    if (!wanted) userinfo.token = undefined;
    else if (userinfo.token?.key !== key || userinfo.token.token !== token) userinfo.token = { key, token };
  }

  private objection({ rules, roster, usedChars }: TokenFacts, fits: boolean): string | undefined {
    if (rules.optedOut) return "the server's admin has turned q3mesh off";
    if (!fits) return 'your userinfo is too long for a token, or has a password that would not survive one';
    // Everybody without a token might be adding one at this very moment.
    const ifAllAdd = usedChars + TOKEN_CHARS * (roster.names.size - roster.tokens.size);
    const short = this.carrying ? usedChars > WITHDRAW_ABOVE : ifAllAdd > ADD_BELOW;
    return short ? "the server's configstrings are too full for a token" : undefined;
  }
}
