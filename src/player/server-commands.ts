import {
  atoi,
  CommandRing,
  Configstring,
  Configstrings,
  type Gamestate,
  infoGet,
  Limit,
  type ReliableCommand,
  ServerRule,
  tokenize,
} from '../q3proto';
import type { Physics } from '../movement';
import { profileOf, ServerSettings } from '../profile';
import { Drop, type Game } from './types';

/** The server's commands, and the settings that follow from them. A command waits until a snapshot after it is drawn. */
export class ServerCommands {
  readonly configstrings = new Configstrings();
  /** The number of the newest command. */
  received = 0;
  serverId = 0;
  timescale = 1;
  game: Game = 'baseq3';
  serverFrameMs: number = ServerRule.frameMs;
  physics: Physics = profileOf(new ServerSettings('', '', '')).physics;

  private readonly ring = new CommandRing();
  private executed = 0;

  constructor(private readonly onExecuted: (text: string) => void) {}

  serverinfo = (key: string): string => infoGet(this.configstrings.get(Configstring.SERVERINFO), key);
  systeminfo = (key: string): string => infoGet(this.configstrings.get(Configstring.SYSTEMINFO), key);

  store(commands: readonly ReliableCommand[]): void {
    for (const { number, text } of commands) {
      this.ring.set(number, text);
      this.received = number;
    }
  }

  /** Commands that still wait are executed on top of the new gamestate, as in the real client. */
  setGamestate(gamestate: Gamestate): void {
    this.configstrings.reset(gamestate);
    this.received = gamestate.serverCommandSequence;
    this.adopt(true);
    // Loading a map resets the cheat-protected cvars.
    if (!this.cheats) this.timescale = 1;
  }

  executeThrough(last: number): void {
    while (this.executed < last) {
      if (++this.executed <= this.received - Limit.reliableRing) throw new Drop('a server command was cycled out');
      this.execute(this.ring.get(this.executed));
    }
  }

  private get cheats(): boolean {
    return atoi(this.systeminfo('sv_cheats')) !== 0;
  }

  private execute(text: string): void {
    const { configstrings } = this;
    const [name, argument = ''] = tokenize(text);
    if (name === 'disconnect') throw new Drop(`the server disconnected: ${argument}`);

    const systeminfo = configstrings.get(Configstring.SYSTEMINFO);
    const wasAssembling = configstrings.assembling;
    const index = configstrings.apply(text);
    const abandoned = wasAssembling && !configstrings.assembling && index === undefined;
    if (abandoned || (name === 'cs' && index === undefined))
      throw new Drop(`configstring ${argument} is out of bounds`);
    if (index !== undefined) this.adopt(configstrings.get(Configstring.SYSTEMINFO) !== systeminfo);
    this.onExecuted(text);
  }

  private adopt(newSysteminfo: boolean): void {
    if (this.configstrings.usedChars > Limit.gamestateChars) throw new Drop('the configstrings overflowed');
    const { physics, family, serverFrameMs } = profileOf(ServerSettings.ofConfigstrings(this.configstrings));
    this.physics = physics;
    this.game = family === 'openarena' ? 'openarena' : 'baseq3';
    this.serverFrameMs = serverFrameMs;
    if (!newSysteminfo) return;

    this.serverId = atoi(this.systeminfo('sv_serverid'));
    const timescale = this.systeminfo('timescale');
    if (timescale !== '') this.timescale = Number.parseFloat(timescale) || 0;
    else if (!this.cheats) this.timescale = 1;
  }
}
