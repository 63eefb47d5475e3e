import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Framing } from '../../q3proto/types';
import {
  type Cvars,
  HEADLESS_ENV,
  NO_MASTERS,
  PIPE,
  setArguments,
  typeIntoPipe,
  writeAutoexec,
  writeInto,
} from './launch';
import { type Mod, MODS, QUAKE3E } from './optional';
import { Program } from './program';
import { HOST, type Workspace } from './workspace';

/** Contents by path inside the game folder, such as `maps/ours.bsp` or `extra.pk3`. */
export type Files = Readonly<Record<string, string | Uint8Array>>;
/** Whose game modules run. Both play on OpenArena's data. */
export type Game = 'openarena' | 'baseq3';
export type EngineName = 'ioquake3' | 'quake3e';

const ENGINES = '/usr/lib/ioquake3';
export const OPENARENA = '/usr/lib/openarena';
// Under the name baseq3 the engine would demand id's own pk3s.
const BASE_GAME = { openarena: 'baseoa', baseq3: 'baset' };

export interface EngineSetup {
  label: string;
  role: 'server' | 'client';
  engine: EngineName;
  game: Game;
  mod: Mod | undefined;
  framing: Framing;
  port: number;
  home: string;
  /** For the command line, which holds about fifteen more. */
  startupCvars: Cvars;
  cvars: Cvars;
  files: Files;
  commands: readonly string[];
}

/** The folder in which a game is installed. */
export function installationOf(workspace: Workspace, game: Game): string {
  if (game === 'openarena') return OPENARENA;
  const root = join(workspace.folder, 'quake3');
  const base = join(root, BASE_GAME.baseq3);
  if (!existsSync(base)) {
    mkdirSync(base, { recursive: true });
    linkAll(join(OPENARENA, BASE_GAME.openarena), '.pk3', base);
    linkAll(join(ENGINES, 'baseq3'), '.so', base);
  }
  return root;
}

function linkAll(from: string, extension: string, to: string): void {
  for (const name of readdirSync(from)) {
    if (name.endsWith(extension) && !existsSync(join(to, name))) symlinkSync(resolve(from, name), join(to, name));
  }
}

/** The program, and the cvars that only it has. */
function dialectOf({ engine, role, game, framing }: EngineSetup): { program: string; cvars: Cvars } {
  if (engine === 'quake3e') {
    return {
      program: join(QUAKE3E!, role === 'server' ? 'quake3e.ded.x64' : 'quake3e.x64'),
      cvars: { fs_basegame: BASE_GAME[game], protocol: framing === 'legacy' ? '71-compat' : 71, ...NO_MASTERS },
    };
  }
  const protocols = { com_protocol: 71, com_legacyprotocol: framing === 'legacy' ? 71 : 0 };
  return {
    program: join(ENGINES, role === 'server' ? 'ioq3ded' : 'ioquake3'),
    cvars: { com_basegame: BASE_GAME[game], com_pipefile: PIPE, ...protocols },
  };
}

function commandLine(workspace: Workspace, setup: EngineSetup): string[] {
  const { program, cvars: ofEngine } = dialectOf(setup);
  // Only Debian's engine can run the stubs that Debian has in place of OpenArena's QVMs.
  const native = !setup.mod && (setup.game === 'baseq3' || setup.engine === 'quake3e');
  const cvars: Cvars = {
    ...ofEngine,
    fs_basepath: installationOf(workspace, setup.game),
    fs_homepath: setup.home,
    net_enabled: 1,
    net_ip: HOST,
    net_port: setup.port,
    ...(native && { vm_game: 0, vm_cgame: 0, vm_ui: 0 }),
    ...(setup.mod && { fs_game: setup.mod }),
    ...setup.startupCvars,
  };
  const command = [program, ...setArguments(cvars), ...setup.commands.flatMap((line) => `+${line}`.split(' '))];
  return setup.engine === 'quake3e' && setup.role === 'client' ? onTerminal(command) : command;
}

/** Quake3e's client takes typed lines from a terminal only. What it prints still goes straight to the log. */
function onTerminal(command: readonly string[]): string[] {
  const line = `exec setpriv --pdeathsig KILL -- ${command.map((word) => `'${word}'`).join(' ')} >&3 2>&3`;
  return ['sh', '-c', 'TERM=xterm exec script -qec "$0" /dev/null 3>&1 >/dev/null', line];
}

/** What a server and a client have in common: a home folder, a port and a console. */
export class Engine extends Program {
  readonly engine: EngineName;
  readonly game: Game;
  readonly mod: Mod | undefined;
  readonly framing: Framing;
  readonly port: number;
  readonly address: string;
  /** `fs_homepath`. It holds a client's `qkey`. */
  readonly home: string;
  /** Where the engine writes: demos, screenshots and downloads. */
  readonly gameFolder: string;

  constructor(workspace: Workspace, setup: EngineSetup) {
    const gameFolder = join(setup.home, setup.mod ?? BASE_GAME[setup.game]);
    for (const [path, content] of Object.entries(setup.files)) writeInto(gameFolder, path, content);
    writeAutoexec(gameFolder, setup.cvars);
    if (setup.mod) linkAll(MODS[setup.mod]!, '.pk3', gameFolder);
    // What an earlier engine in this home left: its pipe, and the mark of a crash, which would open a dialog.
    for (const name of [PIPE, 'ioq3.pid']) rmSync(join(gameFolder, name), { force: true });
    super(workspace, setup.label, commandLine(workspace, setup), HEADLESS_ENV);
    this.engine = setup.engine;
    this.game = setup.game;
    this.mod = setup.mod;
    this.framing = setup.framing;
    this.port = setup.port;
    this.address = `${HOST}:${setup.port}`;
    this.home = setup.home;
    this.gameFolder = gameFolder;
  }

  /** Types a line into the console. It queues behind a script that is running. */
  tell(command: string): void {
    if (this.engine === 'quake3e') this.child.stdin!.write(`${command}\n`, 'latin1');
    else typeIntoPipe(this.gameFolder, command);
  }

  /** Types a line, and waits for an answer to appear in the log. */
  ask(command: string, answer: string | RegExp, timeoutMs?: number): Promise<readonly string[]> {
    const since = this.mark();
    this.tell(command);
    return this.waitFor(answer, since, timeoutMs);
  }

  /** Runs console lines as a script, to its end. `wait 2` lasts one frame. */
  async script(lines: readonly string[], timeoutMs?: number): Promise<void> {
    const name = this.workspace.uniqueName('script');
    this.writeFile(`${name}.cfg`, [...lines, `echo end of ${name}.`, ''].join('\n'));
    await this.ask(`exec ${name}.cfg`, `end of ${name}.`, timeoutMs);
  }

  async cvar(name: string): Promise<string> {
    const [, value] = await this.ask(name, new RegExp(`"${name}" is:"(.*?)(?:\\^7)?"`, 'i'));
    return value;
  }

  writeFile(path: string, content: string | Uint8Array): void {
    writeInto(this.gameFolder, path, content);
  }
}
