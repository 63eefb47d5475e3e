import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { Counter, Gauge, Registry } from 'prom-client';
import { type Endpoint, formatEndpoint } from '../../common';
import type { RelayStatus } from './service';

const MAX_CONNECTIONS = 32;
const REQUEST_TIMEOUT_MS = 10_000;

/** The usual process metrics are missing, since processor time follows who sees whom. */
function metricsOf({ trouble, slots, sidecars, pairs, totals }: RelayStatus): Promise<string> {
  const registry = new Registry();
  const named = (name: string, help: string): { name: string; help: string; registers: Registry[] } => ({
    name: `q3mesh_relay_${name}`,
    help,
    registers: [registry],
  });
  new Gauge(named('healthy', '1 while the game server answers, and takes the rcon password.')).set(Number(!trouble));
  new Gauge(named('slots', 'The most sidecars that are served.')).set(slots);
  new Gauge(named('sidecars', 'The sidecars that are served.')).set(sidecars);
  new Gauge(named('pairs', 'The pairs of them that have named each other.')).set(pairs);
  new Counter(named('forwarded_packets_total', 'Packets of links, 30 s late.')).inc(totals?.forwardedPackets ?? 0);
  new Counter(named('forwarded_bytes_total', 'Their bytes, 30 s late.')).inc(totals?.forwardedBytes ?? 0);
  const dropped = new Counter({ ...named('dropped_total', 'What was of no use, 30 s late.'), labelNames: ['reason'] });
  for (const [reason, count] of Object.entries(totals?.dropped ?? {})) dropped.inc({ reason }, count);
  return registry.metrics();
}

async function answer(path: string, status: RelayStatus): Promise<[code: number, type: string, body: string]> {
  if (path === '/healthz') return [status.trouble ? 503 : 200, 'text/plain', `${status.trouble ?? 'ok'}\n`];
  if (path === '/metrics') return [200, Registry.PROMETHEUS_CONTENT_TYPE, await metricsOf(status)];
  if (path === '/status.json' || path === '/') return [200, 'application/json', JSON.stringify(status)];
  return [404, 'text/plain', 'There are /healthz, /metrics and /status.json.\n'];
}

/** For monitors, which ask under any name. Nothing here tells a player's address. Rejects with the cause. */
export async function serveRelayStatus(at: Endpoint, read: () => RelayStatus): Promise<Server> {
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    void answer(request.url!.split('?')[0], read()).then(([code, type, body]) =>
      response.writeHead(code, { 'Content-Type': type, 'Cache-Control': 'no-store' }).end(body),
    );
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(at.port, at.address), 'listening').catch((cause: NodeJS.ErrnoException) => {
    throw new Error(
      `Cannot serve health and metrics at ${formatEndpoint(at)} (${cause.code}). Give --status another address.`,
      { cause },
    );
  });
  return server.on('error', () => {});
}
