import type { GameProfile, TokenKey } from '../../profile';
import { PmType, type Snapshot } from '../../q3proto';
import type { GamestateRoom } from './gamestate-room';
import type { Roster } from '../roster';
import { TokenEcho } from './token-echo';
import type { Context } from '../types';
import type { Userinfo } from '../upstream/userinfo';

/**
 * An intermission lasts 5 s or more. Each token that goes is a command to every client, so the slots take turns, and
 * they begin once the players have said "gg", which our command would delay.
 */
const LEAVE_INTERMISSION = { afterMs: 2500, perSlotMs: 25 };

export interface TokenFacts {
  readonly profile: GameProfile;
  readonly roster: Roster;
  readonly ownSlot: number;
  readonly room: GamestateRoom;
  readonly map: 'loading' | 'loaded' | 'missing';
}

/** Decides whether our userinfo carries a token, and under which key. Tells the player why when it does not. */
export class TokenPolicy {
  lastReason: string | undefined;
  private readonly echo = new TokenEcho();
  private readonly failedKeys = new Set<TokenKey>();
  private intermissionSince: number | undefined;
  /** The next map's gamestate may have no room for tokens, and by then it is too late to take them back. */
  private mapIsEnding = false;

  constructor(
    private readonly userinfo: Userinfo,
    private readonly context: Context,
  ) {}

  get carrying(): boolean {
    return this.userinfo.token !== undefined;
  }

  /** The mod, or its settings, may have changed. */
  noteGamestate(): void {
    this.failedKeys.clear();
    this.intermissionSince = undefined;
    this.mapIsEnding = false;
  }

  /** Returns whether `update` is due. */
  noteSnapshot(snapshot: Snapshot, { roster, ownSlot }: TokenFacts, now: number): boolean {
    const { token: carried, stale } = this.userinfo;
    const awaited = carried !== undefined && !stale && roster.tokens.get(ownSlot) !== carried.token;
    const overdue = this.echo.isOverdue(snapshot, awaited);
    if (overdue) this.failedKeys.add(carried!.key);

    const wasEnding = this.mapIsEnding;
    this.intermissionSince = snapshot.ps.pm_type === PmType.INTERMISSION ? (this.intermissionSince ?? now) : undefined;
    const turnMs = LEAVE_INTERMISSION.afterMs + ownSlot * LEAVE_INTERMISSION.perSlotMs;
    this.mapIsEnding = now - (this.intermissionSince ?? now) > turnMs;
    return overdue || this.mapIsEnding !== wasEnding;
  }

  update(token: string, facts: TokenFacts): void {
    const { userinfo } = this;
    const key = facts.profile.tokenKeys.find((candidate) => !this.failedKeys.has(candidate));
    const reason = this.objection(facts, key, token);
    if (reason !== undefined && reason !== this.lastReason) {
      this.context.out.report({ level: 'warn', code: 'token', message: `No mesh: ${reason}.` });
    }
    this.lastReason = reason;

    const hasMap = facts.map === 'loaded' || (facts.map === 'loading' && this.carrying);
    if (!key || reason !== undefined || !hasMap || this.mapIsEnding) userinfo.token = undefined;
    else if (userinfo.token?.key !== key || userinfo.token.token !== token) userinfo.token = { key, token };
  }

  private objection(
    { profile, roster, room }: TokenFacts,
    key: TokenKey | undefined,
    token: string,
  ): string | undefined {
    if (profile.ban) return profile.ban.reason;
    if (!key) return "this server's game does not pass our token on to the other players";
    if (!this.userinfo.canCarry({ key, token })) return 'your userinfo is too long for a token';
    const fits = this.carrying ? room.mayKeepToken : room.mayAddToken(roster.names.size - roster.tokens.size);
    return fits ? undefined : "the server's gamestate is too full for a token";
  }
}
