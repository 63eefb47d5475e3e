import { ARENA_NAME, buildArena } from '../../src/arena';
import type { Conditions } from '../../src/virtual';
import type { Capture, Client, Cvars, Files, Lab, DelayedRoute, Server, ServerOptions } from '../../src/lab/engines';

export const USUAL_PATH: Conditions = { delayMs: 25 };
export const arenaFiles = (): Files => ({ [`maps/${ARENA_NAME}.bsp`]: buildArena() });

/** A server behind a delay, with tcpdump listening where the games will be. */
export class TappedServer {
  private constructor(
    readonly lab: Lab,
    readonly server: Server,
    readonly route: DelayedRoute,
    readonly atClients: Capture,
    private readonly ports: number[],
    private readonly files: Files | undefined,
  ) {}

  /** The players get the server's loose files. */
  static async open(lab: Lab, options: ServerOptions, path = USUAL_PATH): Promise<TappedServer> {
    const server = await lab.server(options);
    const route = await lab.delays().route(server.port, path);
    const ports = [lab.freePort(), lab.freePort()];
    const capture = await lab.capture(`udp and (${ports.map((port) => `port ${port}`).join(' or ')})`);
    return new TappedServer(lab, server, route, capture, ports, options.files);
  }

  join(name: string, cvars: Cvars = {}, files = this.files): Promise<Client> {
    return this.lab.client({ name, server: this.server, via: this.route, port: this.ports.shift(), cvars, files });
  }

  /** One after the other, so that alice has the lower slot. */
  async joinBoth(): Promise<[Client, Client]> {
    return [await this.join('alice'), await this.join('bob')];
  }
}
