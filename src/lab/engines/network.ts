import { join } from 'node:path';
import type { Conditions } from '../../virtual';
import type { RouteSpec } from '../net';
import { Program } from './program';
import { DIST, HOST, type Workspace } from './workspace';

export interface DelayedRoute {
  readonly port: number;
  readonly address: string;
  /** Replaces the conditions towards the target, and those on the way back (by default the same). */
  set(forth: Conditions, back?: Conditions): Promise<void>;
}

/** The delay proxy, in a process of its own so that nothing else holds up its packets. */
export class Delays extends Program {
  constructor(workspace: Workspace, seed: number) {
    super(workspace, 'delay-proxy', [process.execPath, join(DIST, 'lab/net/main.js'), '--seed', String(seed)]);
  }

  /**
   * Opens a port that leads to `targetPort`. For a mesh, open one to each sidecar's mesh port and advertise it: all that
   * a sidecar receives then meets the `forth` conditions of its own route.
   */
  async route(targetPort: number, forth: Conditions, back?: Conditions): Promise<DelayedRoute> {
    const port = this.workspace.freePort();
    const set: DelayedRoute['set'] = async (forth, back) => {
      const spec: RouteSpec = {
        listen: { address: HOST, port },
        target: { address: HOST, port: targetPort },
        forth,
        back,
      };
      const since = this.mark();
      this.child.stdin!.write(`${JSON.stringify(spec)}\n`);
      await this.waitFor(`${HOST}:${port} leads to`, since);
    };
    await set(forth, back);
    return { port, address: `${HOST}:${port}`, set };
  }
}

/** tcpdump, by default on loopback. Its times are those of `Date.now()`. The file may be read while it grows. */
export class Capture extends Program {
  readonly file: string;

  constructor(workspace: Workspace, filter: string, device = 'lo') {
    const file = join(workspace.folder, `${workspace.uniqueName('capture')}.pcap`);
    const promptly = ['--immediate-mode', '--packet-buffered', '--snapshot-length=4096', '--buffer-size=16384'];
    super(workspace, 'tcpdump', ['tcpdump', '-i', device, '-n', '-Z', 'root', ...promptly, '-w', file, filter]);
    this.file = file;
  }

  /** Ends the capture, and gives its path. */
  async finish(): Promise<string> {
    await this.stop();
    if (!/^0 packets dropped by kernel/m.test(this.log)) throw this.workspace.failure('The capture has gaps.');
    return this.file;
  }
}
