import type { Gamestate } from '../../q3proto';
import type { Place } from '../game/fixtures';
import type { Level } from '../game/level';
import type { ServerOptions } from './options';

/** What those who hold a slot share: the server, as far as they read it and speak through it. */
export interface SharedServer {
  readonly options: ServerOptions;
  readonly now: number;
  readonly fps: number;
  readonly level: Level;
  readonly starts: ReadonlyMap<string, Place>;
  readonly serverId: number;
  readonly mapServerId: number;
  readonly serverCount: number;
  readonly checksumFeed: number;
  readonly floodProtect: boolean;
  readonly clients: readonly { readonly slot: number; readonly state: string; command(text: string): void }[];
  configstring(index: number): string;
  setConfigstring(index: number, text: string): void;
  gamestateFor(clientNum: number): Gamestate;
  broadcast(command: string): void;
  noteDrop(client: { readonly name: string; readonly slot: number }, reason: string): void;
}
