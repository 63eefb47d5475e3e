import { atoi, Configstring, Configstrings, infoGet, type ReliableCommand, type ServerMessage } from '../q3proto';
import { BoundedMap } from '../common';

const REMEMBERED_SERVER_IDS = 8;

/** Picks out the reliable commands that were not seen before. */
export class NewCommands {
  newest = 0;

  of(commands: readonly ReliableCommand[]): readonly ReliableCommand[] {
    if (commands.length === 0) return commands;
    const fresh = commands.filter(({ number }) => number > this.newest);
    this.newest = fresh.at(-1)?.number ?? this.newest;
    return fresh;
  }
}

/** What a client knows of the game from its server's messages. */
export class GameState {
  readonly configstrings = new Configstrings();
  clientNum: number | undefined;
  private readonly commands = new NewCommands();
  private feed = 0;
  private readonly feeds = new BoundedMap<number, number>(REMEMBERED_SERVER_IDS);

  /** After a map change the client goes on with the old feed, under the old id, until the new gamestate reaches it. */
  readonly checksumFeed = (serverId: number): number => this.feeds.get(serverId) ?? this.feed;

  /** Returns the message without the commands that it repeats. */
  take(message: ServerMessage): ServerMessage {
    const { gamestate } = message;
    const commands = this.commands.of(message.commands);
    for (const { text } of commands)
      if (this.configstrings.apply(text) === Configstring.SYSTEMINFO) this.noteServerId();
    if (gamestate) {
      this.configstrings.reset(gamestate);
      this.commands.newest = gamestate.serverCommandSequence;
      this.clientNum = gamestate.clientNum;
      this.feed = gamestate.checksumFeed;
      this.noteServerId();
    }
    return commands.length === message.commands.length ? message : { ...message, commands };
  }

  private noteServerId(): void {
    this.feeds.set(atoi(infoGet(this.configstrings.get(Configstring.SYSTEMINFO), 'sv_serverid')), this.feed);
  }
}
