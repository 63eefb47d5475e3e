import { existsSync } from 'node:fs';
import type { Logger } from 'winston';
import type { Recorder } from '../capture';
import { infoGet, printable } from '../q3proto';
import {
  formatEndpoint,
  Host,
  type HostAndPort,
  type HostObserver,
  type HostOptions,
  queryServer,
} from '../relay/shell';
import { Monitor, serveStatus, type StatusServer } from '../status';
import { liveLine } from './live-line';
import { makeLogger } from './log';
import { hostOptions, type SessionFlags } from './session-flags';
import { Terminal } from './terminal';
import { growHeapInCrowds } from './tuning';

const PRIVACY_NOTICE =
  'Everyone on the server can see your IP address in your token, and a modified sidecar can tell roughly where on the ' +
  'map you are. --no-mesh turns both off.';
const ROOM_NOTICE =
  "Those who have the room's secret can see your IP address in your token, and with a modified sidecar tell roughly " +
  'where on the map you are.';

/** A sidecar with all that its flags ask for: the log, the live line, the recording and the status page. */
export class Session {
  /** Resolves when the user, or the system, asks us to stop. A second request ends the process at once. */
  readonly interrupted = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK']) process.once(signal, () => resolve());
  });
  private recorder: Recorder | undefined;
  private page: StatusServer | undefined;
  private closed = false;

  private constructor(
    private readonly host: Host,
    private readonly options: HostOptions,
    private readonly terminal: Terminal | undefined,
    readonly log: Logger,
  ) {}

  /** Rejects with the cause, and then leaves nothing open. `gameFolders` are searched after `--game-path`. */
  static async open(server: HostAndPort, flags: SessionFlags, gameFolders: readonly string[] = []): Promise<Session> {
    const { gamePath = [] } = flags;
    const options = await hostOptions(server, { ...flags, gamePath: [...new Set([...gamePath, ...gameFolders])] });
    const terminal = flags.logFormat === 'text' ? Terminal.onStandardError() : undefined;
    const log = makeLogger(flags, terminal ?? process.stderr);
    const observer: HostObserver = { log: (level, message) => log.log(level, message) };
    const session = new Session(await Host.open(options, observer), options, terminal, log);
    growHeapInCrowds(() => session.bytesFromPeers);
    try {
      await session.watch(flags.status);
      if (flags.record !== undefined) await session.record(flags.record, observer);
      for (const path of gamePath) if (!existsSync(path)) log.warn(`--game-path ${path} does not exist.`);
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Where the game connects. */
  get address(): string {
    return formatEndpoint(this.host.gameAddress);
  }

  private get bytesFromPeers(): number {
    return [...this.host.seats.values()].reduce((sum, { sidecar }) => sum + sidecar.counters.bytes.fromPeers, 0);
  }

  /** Logs what the player should know at the start. Gives the serverinfo, if the server answers. */
  async greet(): Promise<string | undefined> {
    const { log, options, page } = this;
    if (options.mesh !== false) log.info(options.room ? ROOM_NOTICE : PRIVACY_NOTICE);
    if (page) log.info(`Status page: ${page.url}`);
    log.debug(`Maps and the qkey are looked for in: ${options.roots.join(', ')}`);

    const info = await queryServer(options.server);
    if (this.closed) return info;
    const at = formatEndpoint(options.server);
    if (info === undefined) log.warn(`The server ${at} does not answer. We will try again whenever the game does.`);
    else {
      log.info(
        `${at} is "${printable(infoGet(info, 'sv_hostname'))}", playing ${printable(infoGet(info, 'mapname'))}.`,
      );
    }
    return info;
  }

  /** Tells the server and the peers first. */
  async close(): Promise<void> {
    this.closed = true;
    this.host.close();
    this.page?.close();
    this.logDrops();
    await this.recorder?.close();
    await this.terminal?.endLiveLine();
  }

  private async watch(pageAddress: HostAndPort | undefined): Promise<void> {
    const { terminal } = this;
    if (!terminal && !pageAddress) return;
    const monitor = new Monitor(this.host, this.options.server);
    if (pageAddress) this.page = await serveStatus(pageAddress, monitor);
    if (terminal) monitor.watch((status) => terminal.show(liveLine(status, terminal.width)));
  }

  private async record(path: string, observer: HostObserver): Promise<void> {
    const { Recorder } = await import('../capture/index.js');
    const recorder = Recorder.create(path, (error) => this.log.warn(error.message));
    observer.datagram = (payload, from, to) =>
      recorder.record({ timeMs: performance.timeOrigin + performance.now(), from, to, payload });
    this.recorder = recorder;
  }

  private logDrops(): void {
    const { counters, seats } = this.host;
    const all = [counters, ...[...seats.values()].map((seat) => seat.sidecar.counters)];
    const drops = all.flatMap(({ dropped }) => [...dropped].map(([reason, count]) => `${count} (${reason})`));
    if (drops.length > 0) this.log.info(`Datagrams dropped: ${drops.join(', ')}.`);
  }
}
