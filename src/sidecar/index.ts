export { Counters } from './counters';
export type { SidecarEvent } from './events';
export { DEFAULT_MAX_PACKETS, type SidecarOptions, type View, VIEWS } from './options';
export type { ModAnswer, ModRequest, Output } from './outbox';
export { describePredictor, type PredictorFacts } from './predictor-facts';
export { leastGainMs } from './scene/peer-picture';
export { Sidecar } from './sidecar';
export type { MeshVitals, Vitals } from './vitals';
