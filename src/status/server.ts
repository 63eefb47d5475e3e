import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { formatEndpoint } from '../common';
import { type HostAndPort, resolve } from '../host';
import { reachedAt, unmapped } from '../host/address';
import { act, isAction, type PageActions } from './actions';
import type { StatusSource } from './monitor';
import { type Resource, Site } from './site';

/** A browser opens six. The match shares our event loop and our file descriptors. */
const MAX_CONNECTIONS = 32;
const REQUEST_TIMEOUT_MS = 10_000;
/** A tunnel or a container's published port keeps these names, though it may change the port. */
const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1'];

const HEADERS = {
  Allow: 'GET, HEAD',
  'Cache-Control': 'no-store',
  'Content-Security-Policy': "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  // With `no-referrer` a browser would hide the page's origin from us too.
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
};

export interface StatusServer {
  /** Of the page. */
  readonly url: string;
  close(): void;
}

type Answer = Resource & { readonly code: number };

const refusal = (code: number, cause: string): Answer => ({ code, type: 'text/plain', body: `${cause}\n` });

export async function listen(at: HostAndPort, source: StatusSource, actions: PageActions): Promise<StatusServer> {
  const { address, port } = await resolve(at);
  const site = await Site.load(source);
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    answer(request, site, actions, at.host)
      .then(({ code, type, body }) => {
        response.writeHead(code, { ...HEADERS, 'Content-Type': type, 'Content-Length': Buffer.byteLength(body) });
        response.end(body);
      })
      .catch((bug: unknown) => {
        response.destroy();
        // The session logs what nobody handles, and goes on.
        throw bug;
      });
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, address), 'listening').catch((error: NodeJS.ErrnoException) => {
    const where = formatEndpoint({ address, port });
    throw new Error(`Cannot serve the status page at ${where} (${error.code}). Give --status another address.`, {
      cause: error,
    });
  });
  // From here on an error is one connection that could not be accepted.
  server.on('error', () => {});

  const bound = { address: reachedAt(address), port: (server.address() as AddressInfo).port };
  return {
    url: `http://${formatEndpoint(bound)}/`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

async function answer(request: IncomingMessage, site: Site, actions: PageActions, ownName: string): Promise<Answer> {
  if (!isForUs(request, ownName)) return refusal(403, 'Ask by address, or by the name that --status was given.');
  if (isAction(request)) {
    const { code, value } = await act(request, actions);
    return { code, type: 'application/json', body: JSON.stringify(value) };
  }
  if (request.method !== 'GET' && request.method !== 'HEAD') return refusal(405, 'The status is read-only.');
  const resource = await site.get(request.url!.split('?')[0]);
  return resource ? { code: 200, ...resource } : refusal(404, 'There are /, /status.json and /metrics.');
}

/** A foreign site can point its own name at our address, and its scripts could then read us. */
function isForUs({ headers, socket }: IncomingMessage, ownName: string): boolean {
  const match = /^(?:\[(.+)\]|([^:]+))(?::\d+)?$/.exec(headers.host?.toLowerCase() ?? '');
  return (
    match !== null && [...LOOPBACK_NAMES, ownName, unmapped(socket.localAddress ?? '')].includes(match[1] ?? match[2])
  );
}
