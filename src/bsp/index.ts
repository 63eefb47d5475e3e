export { traceBox } from './collision';
export * as float32 from './float32';
export { Format, type LumpName, type LumpRecord } from './format';
export { MapLimit } from './limits';
export { GameFiles, loadMap, loadMapFile } from './load';
export { parseMap } from './parse';
export { defaultRoots, homeParents } from './roots';
export * from './types';
