import type { HostAndPort } from '../host';
import type { PageActions } from './actions';
import type { StatusSource } from './monitor';
import type { StatusServer } from './server';

export type { PageActions } from './actions';
export { SAMPLE_MS, StatusModel } from './model';
export { Monitor, type StatusSource } from './monitor';
export type { StatusServer } from './server';
export type { Lag, Name, Peer, Status, Totals } from './types';

/** Rejects with the cause if it cannot listen. HTTP and the metrics cost memory, and are loaded only here. */
export async function serveStatus(
  at: HostAndPort,
  source: StatusSource,
  actions: PageActions = {},
): Promise<StatusServer> {
  const { listen } = await import('./server.js');
  return listen(at, source, actions);
}
