import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Program } from './program';
import { DIST, HOST, type Workspace } from './workspace';

export interface SidecarProcessOptions {
  /** The name of the client that will use it, whose home folder it searches. */
  name: string;
  /** A relay's route, to use in place of the server. */
  via?: { readonly address: string };
  /** What peers are told in place of the mesh port: a relay's route to it. */
  advertise?: { readonly address: string };
  port?: number;
  meshPort?: number;
  /** What stands for `q3mesh`, in place of dist. */
  command?: readonly string[];
  /** More arguments, such as `--no-mesh`. */
  args?: readonly string[];
  env?: Readonly<Record<string, string>>;
}

/** `q3mesh run`, as built in dist. */
export class SidecarProcess extends Program {
  readonly port: number;
  readonly meshPort: number;
  /** Where the game connects. */
  readonly address: string;

  constructor(workspace: Workspace, server: string, gamePaths: readonly string[], options: SidecarProcessOptions) {
    const { port = workspace.freePort(), meshPort = workspace.freePort() } = options;
    for (const path of gamePaths) mkdirSync(path, { recursive: true });
    const command = [
      ...(options.command ?? [process.execPath, join(DIST, 'cli/main.js')]),
      ...['run', server],
      ...['--listen', `${HOST}:${port}`, '--mesh', `${HOST}:${meshPort}`],
      ...(options.advertise ? ['--advertise', options.advertise.address] : []),
      ...gamePaths.flatMap((path) => ['--game-path', path]),
      '--no-stun',
      ...(options.args ?? []),
    ];
    super(workspace, `${options.name}-sidecar`, command, options.env);
    this.port = port;
    this.meshPort = meshPort;
    this.address = `${HOST}:${port}`;
  }

  async meshedWith(name: string, since = 0): Promise<void> {
    await this.waitFor(`${name} is meshed`, since);
  }
}
