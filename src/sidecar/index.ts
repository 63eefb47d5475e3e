export { Counters } from './counters';
export type { SidecarEvent } from './events';
export { estimateGainMs, serverLagMs, shotDelayMs } from './gain/estimate';
export { DEFAULT_MAX_PACKETS, type SidecarOptions, type View, VIEWS } from './options';
export type { ModAnswer, ModRequest, Output } from './outbox';
export { describePredictor, type PredictorFacts } from './predictor-facts';
export { Sidecar } from './sidecar';
export type { MeshVitals, Vitals } from './vitals';
