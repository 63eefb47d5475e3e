// What the single executable does when it is started from the desktop, where it can be given no arguments.

import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import { systemProgram, thisComputer } from '../games';
import { shipped } from '../shipped';
import { openOnDesktop } from './browser';
import type { Log } from './log';

export const DOUBLE_CLICK_ARGUMENTS = ['play', '--status', '127.0.0.1:0'];

/** Linux cuts a name at 15 characters. Some desktops leave what they start to the user's systemd. */
const LINUX_LAUNCHERS =
  /^(nautilus|nemo|caja|dolphin|thunar|pcmanfm(-qt)?|gnome-shell|plasmashell|xfdesktop|systemd)$/i;
const ASKS_TITLE = '--console-title';
const PATIENCE_MS = 3000;
const ADVICE =
  'Put that right, and start q3mesh again. In a terminal, "q3mesh doctor" checks the game and this computer.';

/** How a process was started. */
export interface Start {
  readonly platform: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly program: string;
  /** Whether each of standard input, output and error is one. */
  readonly terminals: readonly boolean[];
  parentName(): string;
  consoleTitle(): string;
}

export function isFromDesktop(start: Start): boolean {
  const { platform, env, program, terminals } = start;
  if (platform === 'win32') {
    // The title tells of a start by a browser's list of downloads, say: a console made for a program bears its path.
    const hasOwnConsole = (): boolean =>
      start.parentName().toLowerCase() === 'explorer.exe' ||
      start.consoleTitle().toLowerCase() === program.toLowerCase();
    return !terminals.includes(false) && hasOwnConsole();
  }
  // macOS types the program's path into a new terminal, just as a user would.
  if (platform !== 'linux') return false;
  const onScreen = Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
  return onScreen && !terminals.includes(true) && LINUX_LAUNCHERS.test(start.parentName());
}

function parentName(): string {
  if (process.platform !== 'win32') return thisComputer.textOf(`/proc/${process.ppid}/comm`).trim();
  const args = ['/fi', `PID eq ${process.ppid}`, '/fo', 'csv', '/nh'];
  const { stdout } = spawnSync(systemProgram('tasklist'), args, { timeout: PATIENCE_MS });
  return /^"(.*?)"/m.exec(String(stdout))?.[1] ?? '';
}

/** Node aborts when it reads an empty title, so a copy of us takes that risk. */
const consoleTitle = (): string => String(spawnSync(process.execPath, [ASKS_TITLE], { timeout: PATIENCE_MS }).stdout);

if (shipped.inExecutable && process.argv[2] === ASKS_TITLE) {
  writeSync(1, process.title);
  process.exit();
}

export const doubleClicked =
  shipped.inExecutable &&
  process.argv.length === 2 &&
  isFromDesktop({
    platform: process.platform,
    env: process.env,
    program: process.execPath,
    terminals: [0, 1, 2].map((fd) => isatty(fd)),
    parentName,
    consoleTitle,
  });

export function openPageAfterDoubleClick(url: string, log: Log): void {
  if (!doubleClicked) return;
  void openOnDesktop(url).then((opened) => {
    if (!opened) log('warn', `Cannot start your browser. Open ${url} yourself.`, { code: 'status-page' });
  });
}

/** Call it when the error has been printed. A window that was made for us would close before anyone could read it. */
export async function showFailureAfterDoubleClick({ message }: Error): Promise<void> {
  if (!doubleClicked) return;
  if (process.platform === 'win32') {
    process.stderr.write(`\n${ADVICE}\nPress Enter to close this window.\n`);
    // A session that has ended may have left its listeners, which would swallow these.
    for (const signal of ['SIGINT', 'SIGBREAK']) process.removeAllListeners(signal);
    await once(process.stdin, 'readable').catch(() => {});
    process.stdin.destroy();
  } else {
    // Linux gave us no window.
    const note = join(mkdtempSync(join(tmpdir(), 'q3mesh-')), 'q3mesh.txt');
    writeFileSync(note, `q3mesh: ${message}\n\n${ADVICE}\n`);
    await openOnDesktop(note);
  }
}
