import { join } from 'node:path';
import type { Conditions } from '../../src/virtual';
import {
  type Client,
  type Cvars,
  FACE_TO_FACE,
  type Lab,
  type Mod,
  type Program,
  type DelayedRoute,
  type Server,
  type SidecarProcess,
} from '../../src/lab/engines';
import { openStatusPage } from './status-page';

export interface Setup {
  /** What each game connects to. */
  readonly through: 'nothing' | 'forwarder' | 'sidecar';
  /** Each direction between a player and the server. Without it there is no delay proxy on that way. */
  readonly toServer?: Conditions;
  /** The same between the sidecars. */
  readonly toPeer?: Conditions;
  readonly mod?: Mod;
  /** Of both games. Default 125. */
  readonly fps?: number;
  readonly serverCvars?: Cvars;
  readonly clientCvars?: Cvars;
  /** Each sidecar serves its status page, and somebody has it open. */
  readonly statusPage?: boolean;
  /** More options for the sidecars. */
  readonly args?: readonly string[];
}

export interface Player {
  readonly client: Client;
  readonly forwarder?: Program;
  readonly sidecar?: SidecarProcess;
  /** The way into this player's sidecar. */
  readonly meshRoute?: DelayedRoute;
}

export interface Pair {
  readonly setup: Setup;
  readonly server: Server;
  /** Where the players send what is for the server. */
  readonly serverRoute: Pick<DelayedRoute, 'address' | 'port'>;
  readonly mover: Player;
  readonly watcher: Player;
}

/** Two players at rest, face to face, and meshed if they have sidecars. */
export async function startPair(lab: Lab, setup: Setup, seed = 1): Promise<Pair> {
  const delays = lab.delays(seed);
  const server = await lab.server({ mod: setup.mod, cvars: setup.serverCvars });
  const serverRoute = setup.toServer ? await delays.route(server.port, setup.toServer) : server;

  const startPlayer = async (name: string): Promise<Player> => {
    const options = { name, server, cvars: { ...setup.clientCvars, ...(setup.fps && { com_maxfps: setup.fps }) } };
    if (setup.through === 'nothing') return { client: await lab.client({ ...options, via: serverRoute }) };
    const port = lab.freePort();
    if (setup.through === 'forwarder') {
      const script = join(__dirname, '../forwarder.cjs');
      const forwarder = lab.run(`${name}-forwarder`, [process.execPath, script, `${port}`, `${serverRoute.port}`]);
      await forwarder.waitFor('listening');
      const via = { address: `127.0.0.1:${port}` };
      return { forwarder, client: await lab.client({ ...options, via, cvars: { cl_lanForcePackets: 1 } }) };
    }
    const meshRoute = setup.toPeer && (await delays.route(port, setup.toPeer));
    const args = [...(setup.statusPage ? ['--status', '127.0.0.1:0'] : []), ...(setup.args ?? [])];
    const sidecar = await lab.sidecar({ name, server, via: serverRoute, meshPort: port, advertise: meshRoute, args });
    if (setup.statusPage) await openStatusPage(sidecar);
    return { sidecar, meshRoute, client: await lab.client({ ...options, via: sidecar }) };
  };

  const [mover, watcher] = await Promise.all([startPlayer('mover'), startPlayer('watcher')]);
  if (setup.mod) await Promise.all([mover, watcher].map(({ client }) => client.leaveSpectators()));
  await Promise.all([
    mover.client.place(...FACE_TO_FACE[0]),
    watcher.client.place(...FACE_TO_FACE[1]),
    mover.sidecar?.meshedWith('watcher'),
    watcher.sidecar?.meshedWith('mover'),
  ]);
  return { setup, server, serverRoute, mover, watcher };
}
