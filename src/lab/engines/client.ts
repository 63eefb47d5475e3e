import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DemoSplitter } from '../../capture';
import type { Vec3 } from '../../common';
import { type ServerMessage, ServerPayloadDecoder, Team } from '../../q3proto';
import { Engine, type EngineName, type Files } from './engine';
import { type Cvars, HEADLESS_CLIENT } from './launch';
import type { Server } from './server';
import { SidecarProcess } from './sidecar';
import { sleep, type Workspace } from './workspace';

export interface ClientOptions {
  /** Letters and digits. A name keeps its home folder, and so its `qkey`, for the life of the lab. */
  name: string;
  /** The client takes its game, mod and framing from it. */
  server: Server;
  /** Default `ioquake3`. */
  engine?: EngineName;
  /** A sidecar or a relay's route, to connect to in place of the server. */
  via?: { readonly address: string };
  /** Default true: connect, and wait until the player is in the game. */
  join?: boolean;
  /** It starts in the base game, and has to download the server's mod. */
  lacksMod?: boolean;
  cvars?: Cvars;
  files?: Files;
  /** To take the place of a client that was stopped. */
  port?: number;
}

/** The server discards a game command that follows any other command within a second. */
export const FLOOD_GAP_MS = 1200;
/** `setviewpos` throws a player about this far forwards. */
export const THROW = 110;

export function homeOf(workspace: Workspace, name: string): string {
  return join(workspace.folder, `${name}-home`);
}

/** A headless client at 125 fps with stock network settings. */
export class Client extends Engine {
  /** Its client number, once it has joined. */
  slot = -1;
  readonly name: string;
  private readonly server: Server;
  private readonly target: string;
  private readonly waitsPerFrame: number;

  constructor(workspace: Workspace, options: ClientOptions) {
    const { name, server, via = server, port = workspace.freePort() } = options;
    super(workspace, {
      label: name,
      role: 'client',
      engine: options.engine ?? 'ioquake3',
      mod: options.lacksMod ? undefined : server.mod,
      game: server.game,
      framing: server.framing,
      port,
      home: homeOf(workspace, name),
      startupCvars: { net_qport: port },
      cvars: {
        ...HEADLESS_CLIENT,
        // Ratmod does not start without sound, and asks a newcomer a question that blocks all keys.
        ...(server.mod === 'ratmod' && { s_initsound: 1, s_useOpenAL: 0, ui_trackConsentConfigured: 1 }),
        name,
        // Only a sidecar is really on the player's machine. All else stands for a server on the internet.
        ...(!(via instanceof SidecarProcess) && { cl_lanForcePackets: 0 }),
        ...options.cvars,
      },
      files: options.files ?? {},
      commands: [],
    });
    this.name = name;
    this.server = server;
    this.target = via.address;
    this.waitsPerFrame = options.engine === 'quake3e' ? 1 : 2;
  }

  static async start(workspace: Workspace, options: ClientOptions): Promise<Client> {
    const client = new Client(workspace, options);
    await client.waitFor('Common Initialization Complete');
    if (options.join ?? true) await client.join();
    return client;
  }

  /** Connects, and waits until the player is in the game. */
  async join(address = this.target): Promise<void> {
    const since = this.server.mark();
    this.tell(`connect ${address}`);
    this.slot = await this.server.entered(this.name, since);
  }

  /** Gives a command for the server's game module, such as `say` or `team`, after a pause for its flood protection. */
  async gameCommand(command: string): Promise<void> {
    await sleep(FLOOD_GAP_MS);
    this.tell(command);
  }

  /** The line that pauses a script for so many frames. */
  wait(frames: number): string {
    return `wait ${this.waitsPerFrame * frames}`;
  }

  /** Some mods seat a newcomer among them. */
  async leaveSpectators(): Promise<void> {
    const teams = this.server.log.matchAll(new RegExp(`ClientUserinfoChanged: ${this.slot} .*?\\\\t\\\\(\\d)`, 'g'));
    if (Number([...teams].at(-1)?.[1]) === Team.SPECTATOR) await this.gameCommand('team free');
  }

  /** The position of the eye, in whole units, and the yaw. */
  async viewpos(): Promise<{ eye: Vec3; yaw: number }> {
    const [, x, y, z, yaw] = (await this.ask('viewpos', /\((-?\d+) (-?\d+) (-?\d+)\) : (-?\d+)/)).map(Number);
    return { eye: [x, y, z], yaw };
  }

  /** Teleports the player, which throws it forwards, and waits until it rests. Needs cheats. */
  async place(origin: Vec3, yaw: number): Promise<void> {
    const isNear = (eye: Vec3): boolean => Math.hypot(eye[0] - origin[0], eye[1] - origin[1]) < 200;
    await this.workspace.until(`${this.name} to come to rest near ${origin.join(' ')}`, async () => {
      await this.gameCommand(`setviewpos ${origin.join(' ')} ${yaw}`);
      await sleep(500);
      let [before, { eye }] = ['', await this.viewpos()];
      while (String(eye) !== before) {
        await sleep(100);
        [before, { eye }] = [String(eye), await this.viewpos()];
      }
      return isNear(eye);
    });
  }

  /** Records a demo under that name, and gives its messages. */
  async record(name: string, meanwhile: () => Promise<unknown>): Promise<ServerMessage[]> {
    await this.ask(`record ${name}`, 'recording to');
    await meanwhile();
    await this.ask('stoprecord', /stopped demo/i);
    const folder = join(this.gameFolder, 'demos');
    const file = readdirSync(folder).find((it) => it.startsWith(`${name}.dm_`))!;
    const decoder = new ServerPayloadDecoder();
    const records = new DemoSplitter().push(readFileSync(join(folder, file)));
    return records.map(({ sequence, payload }) => decoder.decode(sequence, payload));
  }

  /** Draws a few frames, and gives the path of a JPEG of the last. */
  async screenshot(): Promise<string> {
    const name = this.workspace.uniqueName('screenshot');
    await this.script(['set r_norefresh 0', 'wait 10', `screenshotJPEG ${name}`, 'wait 10', 'set r_norefresh 1']);
    return join(this.gameFolder, 'screenshots', `${name}.jpg`);
  }
}
