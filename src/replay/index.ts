export { replayCapture } from './replay';
export {
  type ConnectionResult,
  DEFAULT_PEER_DELAY_MS,
  MAX_PEER_DELAY_MS,
  type PairResult,
  type ReplayOptions,
  type ReplayResult,
} from './types';
