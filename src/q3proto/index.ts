export type { ChecksumFeed } from './client-payload';
export { CommandRing, type CommandRings } from './command-ring';
export { Configstrings, configstringCommands } from './configstrings';
export {
  isConnectionless,
  readConnectionless,
  writeConnect,
  writeConnectionless,
  type Connectionless,
} from './connectionless';
export * from './constants';
export { copyEntity, copyPlayerState, type Draft } from './copy';
export { EMPTY_ENTITY, EMPTY_PLAYERSTATE, EMPTY_USERCMD } from './empty';
export { baselineBytes } from './gamestate';
export {
  ClientMessageReader,
  ClientMessageWriter,
  ServerMessageReader,
  ServerMessageWriter,
  type Received,
} from './messages';
export {
  detectFraming,
  qportOf,
  frameMessage,
  Reassembler,
  type Arrival,
  type ChannelKeys,
  type Direction,
} from './netchan';
export { ProtocolError } from './protocol-error';
export { scrambleServerPayload } from './scramble';
export { ServerPayloadDecoder } from './server-decoder';
export { ServerPayloadEncoder } from './server-encoder';
export { statusRows } from './status-table';
export { atoi, filterText, infoEntries, infoGet, infoSet, printable, tokenize } from './text';
export { evaluateTrajectory } from './trajectory';
export type * from './types';
export { ClientEnd, type ClientPacket } from './client-end';
export { ServerEnd, type ServerContent } from './server-end';
export { ClientRule, ClockRule, ServerRule } from './engine-rules';
