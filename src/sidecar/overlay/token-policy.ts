import type { TokenKey } from '../../profile';
import { type Gamestate, PmType, type Snapshot } from '../../q3proto';
import type { Outbox } from '../outbox';
import type { ServerFacts } from '../server-state';
import type { CarriedToken, UserinfoReader } from '../upstream/userinfo';
import { GamestateSpace } from './gamestate-space';
import { TokenEcho } from './token-echo';

/**
 * An intermission lasts 5 s or more. Each token that goes is a command to every client, so the slots take turns, and
 * they begin once the players have said "gg", which our command would delay.
 */
const LEAVE_INTERMISSION = { afterMs: 2500, perSlotMs: 25 };

export type MapState = 'loading' | 'loaded' | 'missing';

/** Decides whether our userinfo carries a token, and under which key. Tells the player why when it does not. */
export class TokenPolicy {
  token: CarriedToken | undefined;
  objection: string | undefined;
  private readonly echo = new TokenEcho();
  private readonly failedKeys = new Set<TokenKey>();
  private space: GamestateSpace | undefined;
  private intermissionSince: number | undefined;
  /** The next map's gamestate may have no space for tokens, and by then it is too late to take them back. */
  private mapIsEnding = false;

  constructor(
    private readonly server: ServerFacts,
    private readonly userinfo: UserinfoReader,
    private readonly outbox: Outbox,
  ) {}

  noteGamestate(gamestate: Gamestate): void {
    this.space = new GamestateSpace(gamestate, this.server.configstrings);
    // The mod, or its settings, may have changed.
    this.failedKeys.clear();
    this.intermissionSince = undefined;
    this.mapIsEnding = false;
  }

  /** Returns whether `update` is due. */
  noteSnapshot(snapshot: Snapshot, now: number): boolean {
    const { roster, ownSlot } = this.server;
    const sent = this.token === this.userinfo.told.token ? this.token : undefined;
    const overdue = this.echo.isOverdue(snapshot, sent !== undefined && roster.tokens.get(ownSlot) !== sent.token);
    if (overdue) this.failedKeys.add(sent!.key);

    const wasEnding = this.mapIsEnding;
    this.intermissionSince = snapshot.ps.pm_type === PmType.INTERMISSION ? (this.intermissionSince ?? now) : undefined;
    const turnMs = LEAVE_INTERMISSION.afterMs + ownSlot * LEAVE_INTERMISSION.perSlotMs;
    this.mapIsEnding = now - (this.intermissionSince ?? now) > turnMs;
    return overdue || this.mapIsEnding !== wasEnding;
  }

  update(token: string, map: MapState): void {
    const key = this.server.profile.tokenKeys.find((candidate) => !this.failedKeys.has(candidate));
    const objection = this.objectionTo(key, token);
    if (objection !== undefined && objection !== this.objection) {
      this.outbox.report({ level: 'warn', code: 'token', message: `No mesh: ${objection}.` });
    }
    this.objection = objection;

    const hasMap = map === 'loaded' || (map === 'loading' && this.token !== undefined);
    if (!key || objection !== undefined || !hasMap || this.mapIsEnding) this.token = undefined;
    else if (this.token?.key !== key || this.token.token !== token) this.token = { key, token };
  }

  private objectionTo(key: TokenKey | undefined, token: string): string | undefined {
    const { profile, roster } = this.server;
    if (profile.ban) return profile.ban.reason;
    if (!key) return "this server's game does not pass our token on to the other players";
    if (!this.userinfo.canCarry({ key, token })) return 'your userinfo is too long for a token';
    const fits = this.token
      ? this.space?.mayKeepToken
      : this.space?.mayAddToken(roster.names.size - roster.tokens.size);
    return fits ? undefined : "the server's gamestate is too full for a token";
  }
}
