export { RenderClock } from './clock';
export { drawEntities, drawEntity } from './drawing';
export type { DrawState } from './drawing';
export type { PlayerOptions } from './options';
export { ScriptedPlayer } from './player';
export { followWaypoints, lookAt, randomInput, respawning, strafe } from './scripts';
export { LivePlayer } from './socket';
export type { PlayerObserver } from './socket';
export type { DrawnEntity, Frame, Game, GameEvent, Input, PlayerOutput, PlayerStatus, Script } from './types';
