import { type Endpoint, formatEndpoint, sameEndpoint } from '../common';
import { type Host, mayFollow, parseAddress, resolve, SERVER_PORT, type Traveller } from '../host';
import { Budget, scopeOf } from '../mesh';
import { printable } from '../q3proto';
import { asSentence } from '../sidecar';
import type { Aliases } from './aliases';

/** A server may be typing, and must not have us knock at any door that it likes. */
const ATTEMPTS = { burst: 6, perSecond: 0.5 };

/** Takes a game from one server to another: by `/q3mesh connect`, or from the page. */
export class Travel {
  private underWay = false;
  private readonly attempts = new Budget(ATTEMPTS);

  constructor(
    private readonly host: Host,
    private readonly aliases: Aliases,
    private readonly log: (message: string) => void,
  ) {}

  /** Under some mods a server can run the command, so it leads no closer to the player than that server is. */
  async byCommand(game: Traveller, text: string): Promise<void> {
    if (!this.attempts.spend(performance.now())) return game.tellPlayer('wait a moment, and type it again.');
    try {
      const server = await resolve(parseAddress(text, SERVER_PORT));
      const at = formatEndpoint(server);
      if (scopeOf(server.address) === 'forbidden' || !mayFollow(game.approach.server, server)) {
        return game.tellPlayer(`${at} is on a more private network than this server. Pick it in the game's browser.`);
      }
      if (this.aliases.isOurs(server)) return game.tellPlayer(`${at} is q3mesh itself. Type: /connect ${at}`);
      await this.move(game, server);
    } catch (error) {
      game.tellPlayer(printable((error as Error).message));
    }
  }

  /** Resolves with what the player should know, as sentences. */
  async byChoice(server: Endpoint): Promise<string> {
    const { game, report } = this.host.inUse ?? {};
    if (game && report?.connected) return asSentence(await this.move(game, server));
    return `In the game's console, type: ${await this.connectLine(server)}`;
  }

  private async move(game: Traveller, server: Endpoint): Promise<string> {
    const at = formatEndpoint(server);
    const tell = (text: string): string => (game.tellPlayer(text), text);
    if (sameEndpoint(server, game.approach.server)) return tell(`you are on ${at} already.`);
    if (this.underWay) return tell('another change of server is under way.');
    this.underWay = true;
    tell(`asking ${at} to let you in.`);
    const failure = await this.host.move(game, server).finally(() => (this.underWay = false));
    const line = await this.connectLine(server);
    const outcome =
      failure === undefined
        ? `you are now on ${at}. The game's /reconnect leads to the server that you joined before; for this one, type: ${line}`
        : `cannot move to ${at}, as ${failure}. To join it anew, type: ${line}`;
    this.log(asSentence(outcome));
    return tell(outcome);
  }

  private async connectLine(server: Endpoint): Promise<string> {
    const alias = await this.aliases.of(server);
    return `/connect ${formatEndpoint(alias?.address ?? server)}`;
  }
}
