import { markerOf } from '../../mesh';
import type { TokenRoute } from '../../profile';
import { Configstring, type Gamestate, infoGet, PmType, type Snapshot } from '../../q3proto';
import { because, type Outlook } from '../report/outlook';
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

/** Decides whether our userinfo carries a token, and by which route it travels. */
export class TokenPolicy {
  token: CarriedToken | undefined;
  objection: Outlook | undefined;
  private readonly echo = new TokenEcho();
  private route: TokenRoute | undefined;
  private readonly failedRoutes = new Set<TokenRoute>();
  private space: GamestateSpace | undefined;
  private intermissionSince: number | undefined;
  /** The next map's gamestate may have no space for tokens, and by then it is too late to take them back. */
  private mapIsEnding = false;

  constructor(
    private readonly server: ServerFacts,
    private readonly userinfo: UserinfoReader,
  ) {}

  /** Others know from our configstring that we would be told their tokens. */
  get showsMarker(): boolean {
    const { roster, ownSlot } = this.server;
    return this.token !== undefined && roster.markers.get(ownSlot) === this.token.token;
  }

  noteGamestate(gamestate: Gamestate): void {
    const { configstrings, profile } = this.server;
    this.space = new GamestateSpace(gamestate, configstrings);
    // The mod, or its settings, may have changed.
    if (this.route !== 'tell' || !profile.tokenRoutes.includes('tell')) this.failedRoutes.clear();
    this.intermissionSince = undefined;
    this.mapIsEnding = false;
  }

  /** Returns whether `update` is due. */
  noteSnapshot(snapshot: Snapshot, now: number): boolean {
    const { roster, ownSlot } = this.server;
    const sent = this.token === this.userinfo.told.token ? this.token : undefined;
    const awaited = sent !== undefined && roster.tokens.get(ownSlot) !== sent.token && !this.showsMarker;
    const failed = this.echo.isOverdue(snapshot, awaited) || (awaited && this.isCut(sent));
    if (failed) this.failedRoutes.add(this.route!);

    const wasEnding = this.mapIsEnding;
    this.intermissionSince = snapshot.ps.pm_type === PmType.INTERMISSION ? (this.intermissionSince ?? now) : undefined;
    const turnMs = LEAVE_INTERMISSION.afterMs + ownSlot * LEAVE_INTERMISSION.perSlotMs;
    this.mapIsEnding = now - (this.intermissionSince ?? now) > turnMs;
    return failed || this.mapIsEnding !== wasEnding;
  }

  /** `withheld`: why the player wants none out. */
  update(token: string, map: MapState, withheld: Outlook | undefined): void {
    const route = (this.route = this.server.profile.tokenRoutes.find((it) => !this.failedRoutes.has(it)));
    const wanted: CarriedToken | undefined =
      route === 'tell' ? { key: 'color2', token: markerOf(token), short: true } : route && { key: route, token };
    const objection = (this.objection = this.objectionTo(wanted) ?? withheld);

    const hasMap = map === 'loaded' || (map === 'loading' && this.token !== undefined);
    if (!wanted || objection !== undefined || !hasMap || this.mapIsEnding) this.token = undefined;
    else if (this.token?.key !== wanted.key || this.token.token !== wanted.token) this.token = wanted;
  }

  /** Our `color2` has come back with only the start of the token, so there is no need to wait. */
  private isCut({ key, token }: CarriedToken): boolean {
    const { configstrings, ownSlot } = this.server;
    const [, start] = infoGet(configstrings.get(Configstring.PLAYERS + ownSlot), 'c2').split(' ');
    return key === 'color2' && !!start && token.startsWith(start);
  }

  private objectionTo(wanted: CarriedToken | undefined): Outlook | undefined {
    const { profile, roster } = this.server;
    if (profile.ban) return because(profile.ban.cause, profile.ban.value);
    if (!wanted) return because('token-dropped');
    if (!this.userinfo.canCarry(wanted)) return because('userinfo-full');
    const fits = this.token
      ? this.space?.mayKeepToken
      : this.space?.mayAddToken(roster.names.size - roster.tokens.size);
    return fits ? undefined : because('gamestate-full');
  }
}
