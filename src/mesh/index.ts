export { scopeOf, type Scope } from './address';
export { Mesh } from './mesh';
export { Reason } from './peer';
export { mayBeMeshPacket, slotsInHello } from './outside';
export { Room } from './room';
export { SparePortUsers } from './spare-port';
export { StunClient, type StunFailure } from './stun';
export type { StudiedFrame, Study } from './study';
export { isMarker, isToken, markerOf, showsSidecar } from './token';
export { UploadLimit, UPLOAD_KBIT } from './upload-limit';
export { MAX_ACCELERATION } from './frames';
export { guess, HOLD_MS } from './guess';
export type {
  Course,
  DropReason,
  MeshOptions,
  MeshOutput,
  NoRoute,
  PeerStatus,
  Pose,
  Posture,
  RelayState,
  Route,
  Sighting,
  SnapshotSummary,
} from './types';
export { Budget } from './budget';
