// What the page can make q3mesh do. A browser lets any site send a POST to any address, so each must prove its origin.

import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { unmapped } from '../host/address';
import { scopeOf } from '../mesh';

const PREFIX = '/actions/';
const MAX_BODY_BYTES = 1024;

/** Each resolves with what is sent back as JSON, or rejects with a sentence for the player. */
export type PageActions = Readonly<Record<string, (fields: Readonly<Record<string, unknown>>) => Promise<object>>>;

export const isAction = ({ url }: IncomingMessage): boolean => url!.startsWith(PREFIX);

export async function act(request: IncomingMessage, actions: PageActions): Promise<{ code: number; value: object }> {
  const refusal = (code: number, error: string): { code: number; value: object } => ({ code, value: { error } });
  const name = request.url!.slice(PREFIX.length);
  if (!Object.hasOwn(actions, name)) return refusal(404, 'There is no such action.');
  if (request.method !== 'POST') return refusal(405, 'An action is a POST.');
  if (!isFromOurPage(request))
    return refusal(403, "Only q3mesh's own page, on the machine where it runs, may do that.");
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) return refusal(413, 'The request is too long.');
  try {
    return { code: 200, value: await actions[name]({ ...((await json(request)) as object) }) };
  } catch (error) {
    return refusal(400, (error as Error).message);
  }
}

/**
 * A browser sets `Origin` itself, and sends JSON to another origin only with a leave that we never give. The page has no
 * password, so those who can read it from elsewhere may not act.
 */
function isFromOurPage({ headers, socket }: IncomingMessage): boolean {
  return (
    scopeOf(unmapped(socket.remoteAddress ?? '')) === 'loopback' &&
    headers.origin === `http://${headers.host}` &&
    headers['content-type'] === 'application/json'
  );
}
