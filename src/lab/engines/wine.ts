import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Program } from './program';
import type { Workspace } from './workspace';

/** The path of a `node.exe`. Its tests also need Debian's `wine`. */
export const WINDOWS_NODE = process.env.WINDOWS_NODE;

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** A program in a terminal, of which Wine makes a console. */
class ConsoleProgram extends Program {
  async shows(text: string): Promise<void> {
    await this.waitFor(Buffer.from(text).toString('latin1'));
  }
}

/** A Windows of the workspace's own. Wine's server opens every socket, so it has to start in our namespace. */
export class Wine {
  /** Where `C:\` is. */
  readonly driveC: string;
  private readonly env: Readonly<Record<string, string>>;

  private constructor(private readonly workspace: Workspace) {
    const prefix = join(workspace.folder, 'wine');
    this.driveC = join(prefix, 'drive_c');
    // Without the first two it asks to download them.
    const WINEDLLOVERRIDES = 'mscoree,mshtml,winemenubuilder.exe=';
    this.env = { WINEPREFIX: prefix, WINEDEBUG: '-all', WINEDLLOVERRIDES, LC_ALL: 'C.UTF-8', DISPLAY: '' };
    workspace.enlist({ quote: () => '', stop: () => Promise.resolve(this.end()) });
  }

  static async start(workspace: Workspace): Promise<Wine> {
    const wine = new Wine(workspace);
    await wine.output('wineboot', '-i');
    await wine.output('winecfg', '-v', 'win10');
    // Windows that need no screen, from the next start on.
    await wine.register('HKCU\\Software\\Wine\\Drivers', 'Graphics', 'null');
    wine.end();
    // Wine's services would otherwise start with some program, and hold its terminal open.
    wine.server('--persistent=60');
    await wine.output('wineboot');
    return wine;
  }

  command(...words: string[]): string[] {
    return ['env', ...Object.entries(this.env).map((entry) => entry.join('=')), 'wine', ...words];
  }

  inConsole(...words: string[]): ConsoleProgram {
    const line = `stty cols 200 rows 30; exec ${this.command(...words)
      .map(quoted)
      .join(' ')}`;
    return new ConsoleProgram(this.workspace, 'console', ['script', '-qefc', line, '/dev/null'], { TERM: 'xterm' });
  }

  /** Runs a program to its end, which must be a good one. */
  async output(...words: string[]): Promise<string> {
    const program = new Program(this.workspace, 'wine', this.command(...words));
    if ((await program.exited) !== 0) throw this.workspace.failure(`${words.join(' ')} failed.`);
    return Buffer.from(program.log, 'latin1').toString();
  }

  async register(key: string, name: string, value: string): Promise<void> {
    await this.output('reg', 'add', key, ...(name ? ['/v', name] : ['/ve']), '/d', value, '/f');
  }

  private end(): void {
    this.server('--kill');
    this.server('--wait');
  }

  private server(flag: string): void {
    spawnSync('wineserver', [flag], { env: { ...process.env, ...this.env }, stdio: 'ignore' });
  }
}
