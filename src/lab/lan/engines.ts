import { constants, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { type Endpoint, formatEndpoint } from '../../common';
import { LANES, MAP } from './pacer';
import type { Service } from './service';
import { Port } from './settings';

type Cvars = Readonly<Record<string, string | number>>;

/** Debian's wrapper names a master server on the command line, so only a later setting there removes it. */
const NO_MASTERS = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`sv_master${n}`, '']));

const SERVER: Cvars = {
  sv_hostname: 'q3mesh test LAN',
  sv_maxclients: LANES,
  sv_pure: 0,
  // Treat clients as on the internet.
  sv_lanForceRate: 0,
  bot_enable: 0,
  fraglimit: 0,
  timelimit: 0,
  g_forcerespawn: 1,
};

const HEADLESS: Cvars = {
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

/** Writes `cvars` to the engine's home, as its command line holds few, and gives the arguments. */
function configure({ home }: Service, cvars: Cvars, atStart: Cvars): string[] {
  mkdirSync(join(home, 'baseoa'));
  const lines = Object.entries(cvars).map(([name, value]) => `set ${name} "${value}"\n`);
  writeFileSync(join(home, 'baseoa/autoexec.cfg'), lines.join(''));
  const settings = Object.entries({ fs_homepath: home, net_enabled: 1, ...NO_MASTERS, ...atStart });
  return settings.flatMap(([name, value]) => ['+set', name, String(value)]);
}

export function startServer(service: Service): void {
  // Only `dedicated 2` sends heartbeats. `devmap` lets players place themselves, and skip drawing.
  const args = configure(service, SERVER, { dedicated: 1, net_port: Port.server });
  service.start(['/usr/games/openarena-server', ...args, '+devmap', MAP], {}, (line) => {
    const news = /^broadcast: print "(.*?)(\\n)?"$/.exec(line);
    if (news) console.log(news[1]);
  });
}

export interface GameOptions {
  readonly name: string;
  readonly qport: number;
  /** Our own address. */
  readonly address: string;
  readonly server: Endpoint;
  /** Send a packet each frame, as to a sidecar. Otherwise the stock rate holds, as on the internet. */
  readonly nearby: boolean;
}

/** Gives a function that types into the game's console, once the game runs. Its new home gets it a `qkey` of its own. */
export function startGame(service: Service, options: GameOptions): (command: string) => void {
  const { name, qport, address, server, nearby } = options;
  const args = configure(
    service,
    // A GUID that depends on the address would be the tap's, which the sidecar does not know.
    { ...HEADLESS, name, cl_lanForcePackets: Number(nearby), cl_guidServerUniq: 0 },
    { net_ip: address, net_port: Port.game, net_qport: qport, com_pipefile: 'pipe' },
  );
  const env = { SDL_VIDEODRIVER: 'offscreen', LP_NUM_THREADS: '0' };
  service.start(['/usr/games/openarena', ...args, '+connect', formatEndpoint(server)], env);

  let pipe: number | undefined;
  return (command) => {
    pipe ??= openSync(join(service.home, 'baseoa/pipe'), constants.O_WRONLY | constants.O_NONBLOCK);
    writeSync(pipe, `${command}\n`);
  };
}
