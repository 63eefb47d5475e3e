import { type Endpoint, formatEndpoint, sameEndpoint } from '../common';
import { anyLocal, type HostAndPort, mayFollow, resolve, Udp } from '../host';
import { scopeOf } from '../mesh';
import { type MasterQuery, readPage, writeQuery } from './master-protocol';

export const MASTER_PORT = 27950;
/** Those that ioquake3, Quake3e and OpenArena ask. */
export const DEFAULT_MASTERS: readonly HostAndPort[] = [
  'master.quake3arena.com',
  'directory.ioquake3.org',
  'master.maverickservers.com',
  'dpmaster.deathmask.net',
].map((host) => ({ host, port: MASTER_PORT }));

/** The game's menu waits 5 s. `hurried` is for the other masters, once one has given a list. */
const WAIT_MS = { most: 4000, hurried: 1500, toRepeat: 1300, afterLastPage: 300 };
const SLOW_MS = 2000;
const STEP_MS = 25;
/** As many as the game keeps. */
const MAX_SERVERS = 4096;
/** A master must not aim all our queries at one machine. */
const MAX_PER_PUBLIC_ADDRESS = 64;

export interface MasterReport {
  readonly master: string;
  readonly answered: boolean;
  readonly servers: number;
  /** Sentences, or null if all is well. */
  readonly trouble: string | null;
}

/** What one master has said so far. */
class Answer {
  readonly servers = new Map<string, Endpoint>();
  firstPageAfterMs: number | undefined;
  lastPageAt = -Infinity;
  lastPages = 0;
  /** A clause, for while there is no list. */
  failure = `does not answer`;
  private readonly perAddress = new Map<string, number>();
  private readonly refused = { outOfBounds: 0, tooMany: 0 };

  add(master: Endpoint, server: Endpoint): void {
    const key = formatEndpoint(server);
    if (this.servers.has(key)) return;
    const scope = scopeOf(server.address);
    const count = this.perAddress.get(server.address) ?? 0;
    if (scope === 'forbidden' || !mayFollow(master, server)) this.refused.outOfBounds++;
    else if (this.servers.size >= MAX_SERVERS || (scope === 'public' && count >= MAX_PER_PUBLIC_ADDRESS))
      this.refused.tooMany++;
    else {
      this.servers.set(key, server);
      this.perAddress.set(server.address, count + 1);
    }
  }

  /** Clauses. */
  get troubles(): string[] {
    const { firstPageAfterMs: afterMs, refused } = this;
    if (afterMs === undefined) return [this.failure];
    return [
      afterMs > SLOW_MS && `is slow, and took ${(afterMs / 1000).toFixed(1)} s`,
      this.servers.size === 0 && refused.outOfBounds === 0 && 'lists no servers',
      this.servers.size > 0 && this.lastPages === 0 && 'has not sent the end of its list, which may be incomplete',
      refused.outOfBounds > 0 && `names ${refused.outOfBounds} private or impossible addresses, which were not asked`,
      refused.tooMany > 0 && `names too many servers, or too many on one machine, and ${refused.tooMany} were left out`,
    ].filter((clause) => clause !== false);
  }
}

/** Never rejects. With `hurried`, a master that is down does not hold up the others' servers for long. */
export async function askMasters(
  masters: readonly HostAndPort[],
  queries: readonly MasterQuery[],
  hurried = false,
): Promise<{ servers: Endpoint[]; reports: MasterReport[] }> {
  const start = performance.now();
  const answers = masters.map(() => new Answer());
  const isOver = (): boolean => {
    const hasList = hurried && answers.some(({ servers, lastPages }) => servers.size > 0 && lastPages > 0);
    return performance.now() - start > WAIT_MS[hasList ? 'hurried' : 'most'];
  };
  await Promise.all(masters.map((master, at) => askMaster(master, queries, answers[at], isOver)));

  const reports = answers.map(({ servers, troubles, firstPageAfterMs }, at) => {
    const master = formatEndpoint({ address: masters[at].host, port: masters[at].port });
    const trouble = troubles.length > 0 ? `The master ${master} ${troubles.join('. It ')}.` : null;
    return { master, answered: firstPageAfterMs !== undefined, servers: servers.size, trouble };
  });
  const all = new Map(answers.flatMap(({ servers }) => [...servers]));
  return { servers: [...all.values()].slice(0, MAX_SERVERS), reports };
}

function askMaster(
  master: HostAndPort,
  queries: readonly MasterQuery[],
  answer: Answer,
  isOver: () => boolean,
): Promise<void> {
  const start = performance.now();
  let line: { readonly socket: Udp; readonly at: Endpoint; askedAt: number } | undefined;
  let ended = false;

  return new Promise((done) => {
    const end = (): void => {
      ended = true;
      clearInterval(timer);
      line?.socket.close();
      done();
    };
    const step = (): void => {
      const now = performance.now();
      if (isOver() || (answer.lastPages > 0 && now - answer.lastPageAt > WAIT_MS.afterLastPage)) return end();
      if (!line || answer.firstPageAfterMs !== undefined || now - line.askedAt < WAIT_MS.toRepeat) return;
      line.askedAt = now;
      for (const query of queries) line.socket.send(writeQuery(query, line.at), line.at);
    };
    const timer = setInterval(step, STEP_MS);

    const open = async (): Promise<void> => {
      const at = await resolve(master);
      const socket = await new Udp(anyLocal(at)).bind('to the master');
      if (ended) return socket.close();
      line = { socket, at, askedAt: -Infinity };
      socket.onError = (code) => (answer.failure = `cannot be reached (${code})`);
      socket.onDatagram = (datagram, from) => {
        if (!sameEndpoint(from, at)) return;
        const page = readPage(datagram);
        if (!page) return void (answer.failure = 'answers with something that is no list of servers');
        answer.lastPageAt = performance.now();
        answer.firstPageAfterMs ??= answer.lastPageAt - start;
        if (page.isLast) answer.lastPages++;
        for (const server of page.servers) answer.add(at, server);
      };
      step();
    };
    open().catch((error: Error) => {
      answer.failure = `cannot be asked. ${error.message.replace(/\.$/, '')}`;
      end();
    });
  });
}
