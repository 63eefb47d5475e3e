import { Client, type ClientOptions, homeOf } from './client';
import { type Game, installationOf } from './engine';
import type { Master } from './master';
import { Capture, Delays } from './network';
import { Program } from './program';
import { Server, type ServerOptions } from './server';
import { SidecarProcess, type SidecarProcessOptions } from './sidecar';
import { Workspace } from './workspace';

/**
 * Starts real engines and what stands between them, each ready when its promise resolves. `close` ends them all.
 *
 *     const server = await lab.server({ bots: 2 });
 *     const sidecar = await lab.sidecar({ name: 'alice', server });
 *     const alice = await lab.client({ name: 'alice', server, via: sidecar });
 *     await alice.gameCommand('say hello');
 *     await server.waitFor('alice: hello');
 */
export class Lab extends Workspace {
  server(options: ServerOptions = {}): Promise<Server> {
    return Server.start(this, options);
  }

  client(options: ClientOptions): Promise<Client> {
    return Client.start(this, options);
  }

  async sidecar(options: SidecarProcessOptions & { server: Server }): Promise<SidecarProcess> {
    const { server, via = server, name } = options;
    const sidecar = new SidecarProcess(
      this,
      via.address,
      [homeOf(this, name), installationOf(this, server.game)],
      options,
    );
    await sidecar.waitFor(`/connect ${sidecar.address}`);
    return sidecar;
  }

  /** `q3mesh run` without a server, for a client of `game`. */
  async browsingSidecar(options: SidecarProcessOptions & { master: Master; game?: Game }): Promise<SidecarProcess> {
    const { name, master, game = 'openarena', args = [] } = options;
    const gamePaths = [homeOf(this, name), installationOf(this, game)];
    const sidecar = new SidecarProcess(this, undefined, gamePaths, {
      ...options,
      args: ['--master', master.address, ...args],
    });
    await sidecar.waitFor('Ready');
    return sidecar;
  }

  delays(seed = 1): Delays {
    return new Delays(this, seed);
  }

  async capture(filter = 'udp'): Promise<Capture> {
    const capture = new Capture(this, filter);
    await capture.waitFor('listening on');
    return capture;
  }

  /** Any other program, to be logged and ended with the rest. */
  run(label: string, command: readonly string[], env?: Readonly<Record<string, string>>): Program {
    return new Program(this, label, command, env);
  }
}

/** Runs an experiment in a lab of its own. `keep` names a folder in which its logs and captures stay. */
export async function withLab<T>(experiment: (lab: Lab) => Promise<T>, keep?: string): Promise<T> {
  const lab = new Lab(keep);
  try {
    return await experiment(lab);
  } finally {
    await lab.close();
  }
}
