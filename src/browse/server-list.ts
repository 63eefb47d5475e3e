// What `q3mesh servers` and the page show: the masters' servers, each asked for its status.

import { setTimeout as sleep } from 'node:timers/promises';
import { type Endpoint, formatEndpoint } from '../common';
import type { HostAndPort } from '../host';
import { profileOf, ServerSettings } from '../profile';
import { atoi, infoGet, isConnectionless, Limit, printable, readConnectionless, writeConnectionless } from '../q3proto';
import { forecast, type Outlook, type View } from '../sidecar';
import { askMasters, type MasterReport } from './masters';
import { QuerySockets } from './query-sockets';

/** Quake III's protocol, and that of OpenArena and ioquake3. */
const QUERIES = ['68', '71'].map((protocol) => ({ protocol, words: ['empty', 'full'] }));
/** 150 a second: the answers then stay under 1.5 Mbit/s, and do not queue, which would spoil the pings. */
const PACE = { queries: 3, everyMs: 20 };
const WAIT_MS = 1000;
const PASSES = 2;
const MAX_TEXT_CHARS = 80;

export interface ListedServer extends Outlook {
  readonly address: string;
  /** The texts are safe to print. */
  readonly name: string;
  readonly map: string;
  /** The server's `gamename`, */
  readonly game: string;
  /** and what q3mesh takes that for. */
  readonly mod: string;
  readonly players: number;
  readonly maxPlayers: number;
  readonly pingMs: number;
  readonly password: boolean;
}

export interface ServerList {
  /** The fullest first. */
  readonly servers: readonly ListedServer[];
  /** How many more are named by a master, and do not answer. */
  readonly silent: number;
  readonly masters: readonly MasterReport[];
}

export async function listServers(masters: readonly HostAndPort[], view: View): Promise<ServerList> {
  const { servers: named, reports } = await askMasters(masters, QUERIES);
  const servers = await askAll(named, view);
  servers.sort((a, b) => b.players - a.players || a.pingMs - b.pingMs);
  return { servers, silent: named.length - servers.length, masters: reports };
}

async function askAll(servers: readonly Endpoint[], view: View): Promise<ListedServer[]> {
  const askedAt = new Map<string, number>();
  const answers = new Map<string, { readonly status: string; readonly pingMs: number }>();
  const sockets = new QuerySockets((datagram, from) => {
    const address = formatEndpoint(from);
    if (!askedAt.has(address) || answers.has(address) || !isConnectionless(datagram)) return;
    const pingMs = Math.round(performance.now() - askedAt.get(address)!);
    const { command, body } = readConnectionless(datagram);
    if (command === 'statusresponse') answers.set(address, { status: body, pingMs });
  });

  for (let pass = 0; pass < PASSES; pass++) {
    const unanswered = servers.filter((server) => !answers.has(formatEndpoint(server)));
    for (const [at, server] of unanswered.entries()) {
      if (at % PACE.queries === 0 && at > 0) await sleep(PACE.everyMs);
      askedAt.set(formatEndpoint(server), performance.now());
      sockets.send(writeConnectionless('getstatus'), server);
    }
    for (let waited = 0; waited < WAIT_MS && answers.size < servers.length; waited += PACE.everyMs)
      await sleep(PACE.everyMs);
  }
  sockets.close();
  return [...answers].map(([address, { status, pingMs }]) => describe(address, status, pingMs, view));
}

function describe(address: string, status: string, pingMs: number, view: View): ListedServer {
  const [info, ...players] = status.split('\n');
  const text = (key: string): string => printable(infoGet(info, key)).slice(0, MAX_TEXT_CHARS);
  const profile = profileOf(ServerSettings.ofStatus(info));
  return {
    address,
    name: text('sv_hostname'),
    map: text('mapname'),
    game: text('gamename'),
    mod: profile.name,
    players: Math.min(players.filter(Boolean).length, Limit.clients),
    maxPlayers: atoi(text('sv_maxclients')),
    pingMs,
    password: atoi(text('g_needpass')) !== 0,
    ...forecast(profile, pingMs, view).outlook,
  };
}
