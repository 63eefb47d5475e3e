export type { Home, Machine, RouterOptions } from './home';
export { CLI, GAME_SERVER, Internet, MESH_PORT, type Player, RCON_PASSWORD, RELAY_PORT, STUN } from './internet';
export type { Namespace } from './namespace';
export type { MapProtocol } from './port-mapper';
