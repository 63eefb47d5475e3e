import { type GameProfile, profileOf, ServerSettings } from '../profile';
import { Configstring, Configstrings, Limit, type ServerMessage } from '../q3proto';
import { readRoster, type Roster } from './roster';
import { readToldToken } from './told-token';

export const isPlayerIndex = (index: number): boolean =>
  index >= Configstring.PLAYERS && index < Configstring.PLAYERS + Limit.clients;

/** What the server has said of itself and its players, up to its newest message. */
export interface ServerFacts {
  readonly configstrings: Pick<Configstrings, 'get' | 'usedChars' | 'codedBytes'>;
  readonly profile: GameProfile;
  readonly roster: Roster;
  readonly ownSlot: number;
}

/** Keeps those facts. The connection feeds it, and all other parts only read it. */
export class ServerState implements ServerFacts {
  readonly configstrings = new Configstrings();
  profile = this.readProfile();
  roster = readRoster(this.configstrings);
  ownSlot = 0;
  private readonly toldTokens = new Map<number, string>();

  /** Returns whether a configstring has been set, or a token told. */
  note({ commands, gamestate }: ServerMessage): boolean {
    const { configstrings } = this;
    const changed = commands.map(({ text }) => configstrings.apply(text)).filter((index) => index !== undefined);
    if (gamestate) {
      configstrings.reset(gamestate);
      this.ownSlot = gamestate.clientNum;
    }
    if (gamestate || changed.some((index) => index <= Configstring.MOTD)) this.profile = this.readProfile();
    const told = commands.filter(({ text }) => this.noteToldToken(text)).length > 0;
    if (gamestate || told || changed.some(isPlayerIndex)) this.roster = readRoster(configstrings, this.toldTokens);
    return gamestate !== undefined || told || changed.length > 0;
  }

  private noteToldToken(command: string): boolean {
    const { slot, token } = readToldToken(command) ?? {};
    if (slot === undefined || !token || slot < 0 || slot >= Limit.clients) return false;
    this.toldTokens.set(slot, token);
    return true;
  }

  private readProfile(): GameProfile {
    return profileOf(ServerSettings.ofConfigstrings(this.configstrings));
  }
}
