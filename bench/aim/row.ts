import type { ScriptedClientOptions } from '../../src/lab/match';
import type { RewindingServer } from '../../src/lab/plays';
import type { Finding } from '../fair/findings';

/** `ms` is the time of shooting. */
export type Row = (server: RewindingServer, ms: number) => Promise<Finding[]>;

export const PLAIN: ScriptedClientOptions = {};
export const MESHED: ScriptedClientOptions = { sidecar: {}, unchecked: true };
