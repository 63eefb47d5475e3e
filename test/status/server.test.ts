import { once } from 'node:events';
import { type IncomingMessage, request, type RequestOptions } from 'node:http';
import { text } from 'node:stream/consumers';
import { serveStatus, StatusModel, type StatusServer } from '../../src/status';
import { EXAMPLE } from './example';
import { Feed } from './watch';

const done: unknown[] = [];
let feed: Feed;
let server: StatusServer;

beforeEach(async () => {
  feed = new Feed(EXAMPLE);
  server = await serveStatus({ host: '127.0.0.1', port: 0 }, feed, { join: async (fields) => (done.push(fields), {}) });
});
afterEach(() => server.close());

async function ask(path: string, options: RequestOptions = {}, body?: string) {
  const asked = request(server.url, { path, agent: false, ...options }).end(body);
  const [response] = (await once(asked, 'response')) as [IncomingMessage];
  return { code: response.statusCode, headers: response.headers, body: await text(response) };
}

test('serves the page and all that it names, and forbids the browser any other source', async () => {
  const { headers, body } = await ask('/?from=bookmark');
  expect(headers['content-security-policy']).toMatch(/^default-src 'self';/);
  const named = [...body.matchAll(/(?:src|href)="(.*?)"/g)].map(([, path]) => path);
  expect(named).toContain('uplot.js');
  for (const path of named) expect([path, (await ask(`/${path}`)).code]).toEqual([path, 200]);
});

test('the JSON is the newest status, with two minutes of history', async () => {
  await ask('/status.json');
  const next = { ...EXAMPLE, lag: { serverMs: 120, meshMs: null, gainMs: null } };
  feed.push(next);
  const { history, ...status } = JSON.parse((await ask('/status.json')).body);
  expect(status).toEqual(next);
  expect(history.serverLagMs).toEqual([...Array(119).fill(null), 111, 120]);
  expect(history.meshLagMs.slice(-2)).toEqual([7, null]);
});

test('the metrics are ours alone, with names escaped, and without what is unknown', async () => {
  const samples = async () => (await ask('/metrics')).body.split('\n').filter((line) => /^[^#]/.test(line));
  expect(await samples()).toEqual(
    expect.arrayContaining([
      'q3mesh_estimated_lag_seconds{through="mesh"} 0.007',
      'q3mesh_peer_round_trip_seconds{slot="1",name="Sarge"} 0.006',
      String.raw`q3mesh_peer_meshed{slot="2",name="a\"} 1\\"} 0`,
      'q3mesh_mesh_packets_saved_total 375',
      'q3mesh_dropped_datagrams_total{from="mesh",reason="replayed"} 2',
    ]),
  );
  feed.push(new StatusModel().sample('192.0.2.1:27960', undefined, [], 0));
  expect(await samples()).toEqual(['q3mesh_connected 0', 'q3mesh_no_gain{cause="no-game"} 1']);
});

test.each([
  ['localhost:8080', 200],
  ['LOCALHOST', 200],
  ['[::1]:1', 200],
  ['example.com', 403],
  ['localhost.example.com', 403],
  ['localhost:80@example.com', 403],
  ['192.0.2.1', 403],
])('the Host %s gets %i', async (host, code) => {
  for (const path of ['/', '/status.json', '/metrics'])
    expect((await ask(path, { headers: { host } })).code).toBe(code);
});

test('nothing can be written, and no other file read', async () => {
  for (const method of ['POST', 'PUT', 'DELETE']) expect((await ask('/status.json', { method })).code).toBe(405);
  for (const path of ['/../site.ts', '//', '/%', '/constructor']) expect((await ask(path)).code).toBe(404);
  expect(await ask('/', { method: 'HEAD' })).toMatchObject({ code: 200, body: '' });
});

test('only our own page can act', async () => {
  const own = { origin: server.url.slice(0, -1), 'content-type': 'application/json' };
  const post = async (headers: Record<string, string>, body = '{"a":1}', path = '/actions/join') =>
    (await ask(path, { method: 'POST', headers }, body)).code;
  for (const origin of ['http://example.com', 'http://127.0.0.1:1', 'null'])
    expect(await post({ ...own, origin })).toBe(403);
  expect(await post({ 'content-type': 'application/json' })).toBe(403);
  expect(await post({ ...own, 'content-type': 'text/plain' })).toBe(403);
  expect(await post({ ...own, host: 'example.com', origin: 'http://example.com' })).toBe(403);
  for (const method of ['GET', 'OPTIONS'])
    expect((await ask('/actions/join', { method, headers: own })).code).toBe(405);
  expect([
    await post(own, '{'),
    await post(own, ' '.repeat(2000)),
    await post(own, '{}', '/actions/constructor'),
  ]).toEqual([400, 413, 404]);
  expect(done).toEqual([]);
  expect([await post(own), done]).toEqual([200, [{ a: 1 }]]);
});

test('a port that is taken is named', async () => {
  const port = Number(new URL(server.url).port);
  await expect(serveStatus({ host: '127.0.0.1', port }, feed)).rejects.toThrow(`127.0.0.1:${port} (EADDRINUSE)`);
});
