export { sameEndpoint, scopeOf, type Scope } from './address';
export { Mesh } from './mesh';
export { Room } from './room';
export { StunClient, type StunFailure } from './stun';
export { isToken } from './token';
export { Uplink, UPLOAD_KBIT } from './upload-limit';
export type { DropReason, Endpoint, MeshOptions, MeshOutput, PeerStatus, Pose, Sighting, Vec3, View } from './types';
export { Budget } from './budget';
