import { infoGet, infoSet } from '../../q3proto';

/** The server refuses a userinfo of 1024 characters, its own `ip` key included, and IPv6 makes that key long. */
const MAX_CHARS_WITH_TOKEN = 950;
const CONNECT_ONLY_KEYS = ['protocol', 'qport', 'challenge'];

export interface CarriedToken {
  readonly key: 'color2' | 'g_redteam';
  readonly token: string;
  /** It is a marker, for a game that keeps 7 characters and reads only the first. */
  readonly short?: boolean;
}

/** A key of the userinfo, in place of the player's own. */
export interface Setting {
  readonly key: string;
  readonly value: string;
}

/** How the userinfo that the server holds is to differ from the game's. */
export interface UserinfoChanges {
  readonly token: CarriedToken | undefined;
  /** In place of the game's own. */
  readonly snaps: number | undefined;
  /** How the next shot is to be rewound. It cannot wait. */
  readonly forShots: Setting | undefined;
}

export const NO_CHANGES: UserinfoChanges = { token: undefined, snaps: undefined, forShots: undefined };

/** Ratmod can be set to discard userinfos that come too often, and then sends this command. */
export const refusesUserinfo = (command: string): boolean => /^print "\S*You are flooding/.test(command);

/** Only `Upstream` changes the userinfo. */
export type UserinfoReader = Readonly<Pick<Userinfo, 'get' | 'canCarry' | 'told' | 'mayAutoNudge'>>;

/** The game's userinfo, and what we make of it for the server: the same, with the direct GUID and our changes. */
export class Userinfo {
  /** The game has a GUID, and we could not turn it into that of a direct connection. */
  readonly guidIsForeign: boolean;
  /** Only Quake3e and its offspring name themselves when they connect, and only they have `cl_autoNudge`. */
  readonly mayAutoNudge: boolean;
  /** What the last command had. */
  told = NO_CHANGES;
  private readonly guid: { readonly ofGame: string; readonly direct: string | undefined };
  private ofGame: string;

  constructor(connectInfo: string, directGuid: ((guid: string) => string | undefined) | undefined) {
    const ofGame = infoGet(connectInfo, 'cl_guid');
    this.guid = { ofGame, direct: ofGame && directGuid ? directGuid(ofGame) : ofGame };
    this.guidIsForeign = this.guid.direct === undefined;
    this.mayAutoNudge = infoGet(connectInfo, 'client') !== '';
    this.ofGame = CONNECT_ONLY_KEYS.reduce((info, key) => infoSet(info, key, ''), connectInfo);
  }

  /** The game's own value. */
  readonly get = (key: string): string => infoGet(this.ofGame, key);

  /** What the game would say in a `connect` now, given what it said in its last. */
  asAtConnect(connectInfo: string): string {
    return [...CONNECT_ONLY_KEYS, 'client'].reduce(
      (info, key) => infoSet(info, key, infoGet(connectInfo, key)),
      this.ofGame,
    );
  }

  setFromGame(info: string): void {
    this.ofGame = info;
  }

  /** The server holds another userinfo than we want it to. */
  isStale(changes: UserinfoChanges): boolean {
    return changes.token !== this.told.token || changes.snaps !== this.told.snaps || this.isUrgent(changes);
  }

  isUrgent({ forShots }: UserinfoChanges): boolean {
    return forShots !== this.told.forShots;
  }

  canCarry(token: CarriedToken): boolean {
    return carrying(this.ofGame, token).length <= MAX_CHARS_WITH_TOKEN;
  }

  /** The command that tells the server. The caller must send it. */
  takeCommand(changes: UserinfoChanges): string {
    const { token, snaps, forShots } = (this.told = changes);
    let info = this.withDirectGuid(this.ofGame);
    if (snaps !== undefined) info = infoSet(info, 'snaps', String(snaps));
    if (forShots) info = infoSet(info, forShots.key, forShots.value);
    return `userinfo "${token && this.canCarry(token) ? carrying(info, token) : info}"`;
  }

  withDirectGuid(info: string): string {
    const { ofGame, direct } = this.guid;
    return direct && infoGet(info, 'cl_guid') === ofGame ? infoSet(info, 'cl_guid', direct) : info;
  }
}

/** The game reads only a colour's leading number, so the player's own value stays in front. */
function carrying(info: string, { key, token, short }: CarriedToken): string {
  const own = infoGet(info, key) || '0';
  return infoSet(info, key, `${short ? own[0] : own} ${token}`);
}
