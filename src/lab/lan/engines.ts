import { join } from 'node:path';
import { type Endpoint, formatEndpoint } from '../../common';
import { RELAY_KEY } from '../../profile';
import {
  type Cvars,
  ENDLESS_SERVER,
  HEADLESS_CLIENT,
  HEADLESS_ENV,
  NO_MASTERS,
  PIPE,
  setArguments,
  typeIntoPipe,
  writeAutoexec,
} from '../engines/launch';
import { LANES, MAP } from './pacer';
import type { Service } from './service';
import { Port, textSetting } from './settings';

const SERVER: Cvars = { ...ENDLESS_SERVER, sv_hostname: 'q3mesh test LAN', sv_maxclients: LANES, g_forcerespawn: 1 };

const gameFolderOf = ({ home }: Service): string => join(home, 'baseoa');

/** Gives the engine's arguments. Debian's wrapper names a master server there, so only a later one removes it. */
function configure(service: Service, cvars: Cvars, atStart: Cvars): string[] {
  writeAutoexec(gameFolderOf(service), cvars);
  return setArguments({ fs_homepath: service.home, net_enabled: 1, ...NO_MASTERS, ...atStart });
}

export function startServer(service: Service): void {
  const cvars = { ...SERVER, rconPassword: textSetting('Q3MESH_RCON_PASSWORD') };
  // Only `dedicated 2` sends heartbeats. `devmap` lets players place themselves, and skip drawing.
  const args = configure(service, cvars, { dedicated: 1, net_port: Port.server });
  args.push('+sets', RELAY_KEY, String(Port.relay));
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
    { ...HEADLESS_CLIENT, name, cl_lanForcePackets: Number(nearby), cl_guidServerUniq: 0 },
    { net_ip: address, net_port: Port.game, net_qport: qport, com_pipefile: PIPE },
  );
  service.start(['/usr/games/openarena', ...args, '+connect', formatEndpoint(server)], HEADLESS_ENV);
  return (command) => typeIntoPipe(gameFolderOf(service), command);
}
