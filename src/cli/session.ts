import { existsSync, statSync } from 'node:fs';
import type { Recorder } from '../capture';
import { infoGet, printable } from '../q3proto';
import { formatEndpoint } from '../common';
import { askServer, Host, type HostAndPort, type HostObserver, type Gateway, ABANDONED_AFTER_MS } from '../host';
import { Monitor, serveStatus, type StatusServer } from '../status';
import { Lifetime } from './lifetime';
import { liveLine } from './live-line';
import { type Log, makeLogger } from './log';
import { Outlet } from './outlet';
import { type SessionFlags, type SessionOptions, sessionOptions } from './session-flags';
import { Terminal } from './terminal';

const PRIVACY_NOTICE =
  'Everyone on the server can see your IP address in your token, and a modified sidecar can tell roughly where on the ' +
  'map you are. --no-mesh turns both off.';
const PRIVATE_NOTICE =
  "No other player learns your IP address, and you mesh only through the server's relay. A modified sidecar can still " +
  'tell roughly where on the map you are.';
const ROOM_NOTICE =
  "Those who have the room's secret can see your IP address in your token, and with a modified sidecar tell roughly " +
  'where on the map you are.';
/** How long a game may be silent and still come back: in a match until the server drops it, else for one retry. */
const SILENCE_MS = { inMatch: ABANDONED_AFTER_MS, connecting: 4000 };

/** A sidecar with all that its flags ask for: the log, the live line, the recording and the status page. */
export class Session {
  private readonly lifetime: Lifetime;
  private recorder: Recorder | undefined;
  private page: StatusServer | undefined;
  private closed = false;

  private constructor(
    private readonly host: Host,
    private readonly gateway: Gateway,
    private readonly options: SessionOptions,
    private readonly terminal: Terminal | undefined,
    private readonly outlet: Outlet,
    readonly log: Log,
  ) {
    this.lifetime = new Lifetime(log, () => this.inUse);
  }

  /** Rejects with the cause, and then leaves nothing open. `gameFolders` are searched after `--game-path`. */
  static async open(server: HostAndPort, flags: SessionFlags, gameFolders: readonly string[] = []): Promise<Session> {
    const { gamePath = [] } = flags;
    const options = await sessionOptions(server, { ...flags, gamePath: [...new Set([...gamePath, ...gameFolders])] });
    const outlet = new Outlet(process.stderr.fd);
    const terminal = flags.logFormat === 'text' ? Terminal.onStandardError(outlet) : undefined;
    const log = makeLogger(flags, terminal ?? outlet);
    const observer: HostObserver = { log };
    const host = await Host.open(options, observer);
    const gateway = await host.serve(options.server, options.listen).catch(async (error: Error) => {
      await host.close();
      throw error;
    });
    const session = new Session(host, gateway, options, terminal, outlet, log);
    try {
      await session.watch(flags.status);
      if (flags.record !== undefined) await session.record(flags.record, observer);
      for (const path of gamePath) {
        const trouble = existsSync(path) ? !statSync(path).isDirectory() && 'is not a folder' : 'does not exist';
        if (trouble) log('warn', `--game-path ${path} ${trouble}.`, { code: 'game-path' });
      }
      host.findAddressFor(options.server);
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Where the game connects. */
  get address(): string {
    return formatEndpoint(this.gateway.address);
  }

  /** Resolves when the user or the system asks us to stop, or the terminal has closed and the game has left. */
  get over(): Promise<void> {
    return this.lifetime.over;
  }

  private get inUse(): boolean {
    return this.host.drivers.some(
      ({ sidecar, lastHeard }) =>
        performance.now() - lastHeard < SILENCE_MS[sidecar.connected ? 'inMatch' : 'connecting'],
    );
  }

  /** Logs what the player should know at the start. Gives the serverinfo, if the server answers. */
  async greet(): Promise<string | undefined> {
    const { log, options, page } = this;
    if (options.mesh !== false)
      log('info', options.private ? PRIVATE_NOTICE : options.room ? ROOM_NOTICE : PRIVACY_NOTICE, { code: 'privacy' });
    if (page) log('info', `Status page: ${page.url}`, { code: 'status-page' });
    log('debug', `Maps and the qkey are looked for in: ${options.roots.join(', ')}`, { code: 'game-path' });

    const answer = await askServer(options.server);
    if (this.closed) return answer.info;
    const at = formatEndpoint(options.server);
    if (answer.info === undefined) {
      log('warn', `${answer.trouble} We will try again whenever the game does.`, {
        code: 'server-silent',
      });
    } else {
      const [name, map] = ['sv_hostname', 'mapname'].map((key) => printable(infoGet(answer.info, key)));
      log('info', `${at} is "${name}", playing ${map}.`, { code: 'server' });
    }
    return answer.info;
  }

  /** Tells the server and the peers first. */
  async close(): Promise<void> {
    this.closed = true;
    const portReturned = this.host.close();
    this.page?.close();
    this.logDrops();
    await Promise.all([this.recorder?.close(), portReturned]);
    this.terminal?.endLiveLine();
    await this.outlet.flush();
    this.lifetime.close();
  }

  private async watch(pageAddress: HostAndPort | undefined): Promise<void> {
    const { terminal } = this;
    if (!terminal && !pageAddress) return;
    const monitor = new Monitor(this.host);
    if (pageAddress) this.page = await serveStatus(pageAddress, monitor);
    if (terminal) monitor.watch((status) => terminal.show(liveLine(status, terminal.width)));
  }

  private async record(path: string, observer: HostObserver): Promise<void> {
    const { Recorder } = await import('../capture/index.js');
    const recorder = Recorder.create(path, (error) => this.log('warn', error.message, { code: 'recording' }));
    observer.datagram = (payload, from, to) =>
      recorder.record({ timeMs: performance.timeOrigin + performance.now(), from, to, payload });
    this.recorder = recorder;
  }

  private logDrops(): void {
    const { counters, drivers } = this.host;
    const all = [counters, ...drivers.map(({ sidecar }) => sidecar.counters)];
    const drops = all.flatMap(({ dropped }) => [...dropped].map(([reason, count]) => `${count} (${reason})`));
    if (drops.length > 0) this.log('info', `Datagrams dropped: ${drops.join(', ')}.`, { code: 'drops' });
  }
}
