export { brawler } from './brawler';
export type { Participant, ParticipantOptions } from './participant';
export { HEADER_BYTES, type Route } from '../virtual';
export type { DriverOptions } from '../virtual';
export type { ServerOptions } from './server/options';
export type { NamedMap, Server } from './server/server';
export { arenaMap, bothWays, simulate, Simulation, type SimulationOptions } from './simulation';
export { soak, type SoakResult } from './soak';
