export type { Home, Machine, RouterOptions } from './home';
export { Internet, MESH_PORT, type Player, STUN } from './internet';
export type { Namespace } from './namespace';
