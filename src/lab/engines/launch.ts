// How an engine is set up to run unattended, in the lab and in the LAN's containers alike.

import { closeSync, constants, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';

export type Cvars = Readonly<Record<string, string | number>>;

export const NO_MASTERS: Cvars = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`sv_master${n}`, '']));

export const HEADLESS_ENV = { SDL_VIDEODRIVER: 'offscreen', SDL_AUDIODRIVER: 'dummy', LP_NUM_THREADS: '0' };

/** A client at 125 fps that draws nothing. */
export const HEADLESS_CLIENT: Cvars = {
  cl_renderer: 'opengl1',
  r_fullscreen: 0,
  r_swapInterval: 0,
  r_mode: -1,
  r_customwidth: 320,
  r_customheight: 240,
  r_picmip: 4,
  r_vertexLight: 1,
  r_norefresh: 1,
  s_initsound: 0,
  in_mouse: 0,
  cl_voip: 0,
  com_introplayed: 1,
  com_maxfps: 125,
};

/** A server that treats its clients as on the internet, and whose match never ends. */
export const ENDLESS_SERVER: Cvars = { sv_pure: 0, sv_lanForceRate: 0, bot_enable: 0, fraglimit: 0, timelimit: 0 };

/** The name for `com_pipefile`. */
export const PIPE = 'pipe';

export function writeInto(folder: string, path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content);
}

/** The command line holds few cvars, so most go here. */
export function writeAutoexec(gameFolder: string, cvars: Cvars): void {
  const lines = Object.entries({ ...NO_MASTERS, cl_motd: 0, ...cvars }).map(
    ([name, value]) => `set ${name} "${value}"\n`,
  );
  writeInto(gameFolder, 'autoexec.cfg', lines.join(''));
}

export const setArguments = (cvars: Cvars): string[] =>
  Object.entries(cvars).flatMap(([name, value]) => ['+set', name, String(value)]);

export function typeIntoPipe(gameFolder: string, command: string): void {
  const pipe = openSync(join(gameFolder, PIPE), constants.O_WRONLY | constants.O_NONBLOCK);
  writeSync(pipe, `${command}\n`, null, 'latin1');
  closeSync(pipe);
}
