export { type Experiment, type MatchOptions, runExperiment, settle } from './experiment';
export * from './game';
export type { Match, RealPlayer } from './match';
export { DELAY_MS, type LiveNetwork, type LiveSocket, local } from './network';
export { type ScriptedClient, type ScriptedClientOptions, sidecarIf } from './scripted-client';
export { timed, Traffic } from './traffic';
