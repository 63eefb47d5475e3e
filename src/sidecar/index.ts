export { Sidecar } from './sidecar';
export {
  type Counters,
  DEFAULT_MAX_PACKETS,
  type SidecarEvent,
  type SidecarOptions,
  type SidecarOutput,
  type View,
  VIEWS,
} from './types';
export type { MeshVitals, Vitals } from './vitals';
