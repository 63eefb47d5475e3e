import type { GameMap } from '../../bsp';
import type { Client, ClientOptions, Files, Lab, Delays, DelayedRoute, Server, SidecarProcess } from '../engines';
import { DELAY_MS, type LiveNetwork } from './network';
import { ScriptedClient, type ScriptedClientOptions } from './scripted-client';

/** The real game, and the real `q3mesh run` if it has one. */
export interface RealPlayer {
  readonly client: Client;
  readonly sidecar: SidecarProcess | undefined;
  /** This player's way to the server. */
  readonly route: DelayedRoute;
}

export interface RealPlayerOptions extends Pick<ClientOptions, 'cvars' | 'engine' | 'port'> {
  /** More arguments for the sidecar. */
  readonly args?: readonly string[];
}

/** One real server, and the players who join it from 25 ms away. */
export class Match {
  readonly scriptedClients: ScriptedClient[] = [];

  constructor(
    private readonly experiment: { readonly lab: Lab; readonly network: LiveNetwork; readonly delays: Delays },
    readonly server: Server,
    readonly map: GameMap,
    private readonly files: Files,
  ) {}

  get lab(): Lab {
    return this.experiment.lab;
  }

  get network(): LiveNetwork {
    return this.experiment.network;
  }

  /** Resolves when the player is in the game. */
  async scripted(name: string, options: ScriptedClientOptions = {}): Promise<ScriptedClient> {
    const client = new ScriptedClient(this, name, options);
    this.scriptedClients.push(client);
    await this.lab.until(`${name} to enter the game`, () => client.game.frame);
    return client;
  }

  async realPlayer(name: string, meshed: boolean, options: RealPlayerOptions = {}): Promise<RealPlayer> {
    const { lab, server, files } = this;
    const route = await this.experiment.delays.route(server.port, { delayMs: DELAY_MS.server });
    const args = ['--game-path', server.gameFolder, ...(options.args ?? [])];
    const sidecar = meshed ? await lab.sidecar({ name, server, via: route, args }) : undefined;
    return { route, sidecar, client: await lab.client({ ...options, name, server, via: sidecar ?? route, files }) };
  }

  /** Waits until each of these is meshed with all the others. */
  async mesh(...players: readonly (ScriptedClient | Client)[]): Promise<void> {
    const seesAll = (player: ScriptedClient): boolean => {
      const { meshedSlots } = player;
      return players.every((other) => other === player || meshedSlots.includes(other.slot));
    };
    await this.lab.until('the mesh to form', () => players.filter((it) => it instanceof ScriptedClient).every(seesAll));
  }
}
