import { type GameProfile, profileOf, ServerSettings } from '../profile';
import { Configstring, Configstrings, Limit, type ServerMessage } from '../q3proto';
import { readRoster, type Roster } from './roster';

const isPlayerIndex = (index: number): boolean =>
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

  /** Returns whether a configstring has been set. */
  note({ commands, gamestate }: ServerMessage): boolean {
    const { configstrings } = this;
    const changed = commands.map(({ text }) => configstrings.apply(text)).filter((index) => index !== undefined);
    if (gamestate) {
      configstrings.reset(gamestate);
      this.ownSlot = gamestate.clientNum;
    }
    if (gamestate || changed.some((index) => index <= Configstring.MOTD)) this.profile = this.readProfile();
    if (gamestate || changed.some(isPlayerIndex)) this.roster = readRoster(configstrings);
    return gamestate !== undefined || changed.length > 0;
  }

  private readProfile(): GameProfile {
    return profileOf(ServerSettings.ofConfigstrings(this.configstrings));
  }
}
