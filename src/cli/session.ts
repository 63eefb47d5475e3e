import type { Recorder } from '../capture';
import { type Endpoint, formatEndpoint } from '../common';
import { askServer, Host, type HostAndPort, type HostObserver } from '../host';
import type { SettingsFile } from '../settings';
import { Monitor, type PageActions, serveStatus, type StatusServer } from '../status';
import { Browsing } from './browsing';
import { ConsentKeeper } from './consent';
import { openPageAfterDoubleClick } from './double-click';
import { Lifetime } from './lifetime';
import { liveLine } from './live-line';
import { type Log, makeLogger } from './log';
import { tellOfPrivacy, tellOfServer, warnOfChoices } from './notices';
import { Outlet } from './outlet';
import { settingsFileOf } from './saved-settings';
import { type SessionFlags, type SessionOptions, sessionOptions } from './session-flags';
import { Terminal } from './terminal';

/** A game that changes servers through us is back at once, and one that quits has ended by then. */
const ELSEWHERE_AFTER_MS = 3000;
const ELSEWHERE =
  'If you have joined another server with /connect, you play there without q3mesh. To take it along, type ' +
  "/q3mesh connect HOST while you are connected through it. Without a SERVER, q3mesh also serves the game's browser.";

/** A sidecar with all that its flags ask for: the log, the live line, the recording and the status page. */
export class Session {
  /** Where the game connects, or without a server, finds its master. */
  address = '';
  private readonly lifetime: Lifetime;
  private readonly consent: ConsentKeeper;
  private readonly browsing: Browsing;
  private recorder: Recorder | undefined;
  private page: StatusServer | undefined;
  private joined: { readonly named: Endpoint; readonly current: Endpoint } | undefined;
  private elsewhere: NodeJS.Timeout | undefined;
  private closed = false;

  private constructor(
    private readonly host: Host,
    readonly options: SessionOptions,
    settings: SettingsFile,
    private readonly terminal: Terminal | undefined,
    private readonly outlet: Outlet,
    readonly log: Log,
  ) {
    const hidden = options.mesh === false || options.private === true || options.room !== undefined;
    this.consent = new ConsentKeeper(settings, { server: options.server, hidden }, log, () => this.followConsent());
    this.browsing = new Browsing(host, options, settings, log);
    this.lifetime = new Lifetime(log, () => host.hasGames);
  }

  /** Rejects with the cause, and then leaves nothing open. `gameFolders` are searched after `--game-path`. */
  static async open(
    server: HostAndPort | undefined,
    flags: SessionFlags,
    gameFolders: readonly string[] = [],
  ): Promise<Session> {
    const { gamePath = [] } = flags;
    const options = await sessionOptions(server, { ...flags, gamePath: [...new Set([...gamePath, ...gameFolders])] });
    const outlet = new Outlet(process.stderr.fd);
    const terminal = flags.logFormat === 'text' ? Terminal.onStandardError(outlet) : undefined;
    const log = makeLogger(flags, terminal ?? outlet);
    const settings = settingsFileOf(flags);
    const observer: HostObserver = { log };
    const session = new Session(await Host.open(options, observer), options, settings, terminal, outlet, log);
    try {
      await session.listen(observer);
      await session.watch(flags.status);
      if (flags.record !== undefined) await session.record(flags.record, observer);
      if (flags.recordGame) observer.gameDatagram = observer.datagram?.bind(observer);
      warnOfChoices(flags, settings, log);
      if (options.server) session.host.findAddressFor(options.server);
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Resolves when the user or the system asks us to stop, or the terminal has closed and the game has left. */
  get over(): Promise<void> {
    return this.lifetime.over;
  }

  /** Logs what the player should know at the start. Gives the serverinfo, if there is a server and it answers. */
  async greet(): Promise<string | undefined> {
    const { log, options, page } = this;
    const { server } = options;
    if (page) log('info', `Status page: ${page.url}`, { code: 'status-page' });
    if (page) openPageAfterDoubleClick(page.url, log);
    // Now, before the game covers the terminal.
    if (!server && (process.stdin.isTTY || page)) this.consent.ask();
    const { question, refused } = this.consent;
    if (options.mesh !== false && !question && (server || !refused)) tellOfPrivacy(options, log);
    log('debug', `Maps and the qkey are looked for in: ${options.roots.join(', ')}`, { code: 'game-path' });
    if (!server) return undefined;

    const answer = await askServer(server);
    if (!this.closed) tellOfServer(server, answer, log);
    return answer.info;
  }

  /** Tells the server and the peers first. */
  async close(): Promise<void> {
    this.closed = true;
    const portReturned = this.host.close();
    this.logDrops();
    clearTimeout(this.elsewhere);
    for (const part of [this.browsing, this.consent, this.page]) part?.close();
    await Promise.all([this.recorder?.close(), portReturned]);
    this.terminal?.endLiveLine();
    await this.outlet.flush();
    this.lifetime.close();
  }

  private async listen(observer: HostObserver): Promise<void> {
    const { host, browsing, consent } = this;
    observer.consentFor = (named, current) => consent.of(named, current);
    observer.wantsToMove = (game, address) => void browsing.travel.byCommand(game, address);
    observer.disconnected = () => this.noteLeaving();
    observer.connected = (named, current) => {
      this.joined = { named, current };
      if (consent.of(named, current) === 'awaited') consent.ask();
      else this.followConsent();
    };
    const { server, listen } = this.options;
    this.address = formatEndpoint(server ? (await host.serve(server, listen)).address : await browsing.serveLists());
  }

  /** STUN and the router are asked only for a token that may be shown. */
  private followConsent(): void {
    const { host, joined, consent } = this;
    if (joined && consent.of(joined.named, joined.current) === 'given') host.findAddressFor(joined.named);
    // Not from within a driver's own turn.
    queueMicrotask(() => this.closed || host.reviewConsent());
  }

  private noteLeaving(): void {
    clearTimeout(this.elsewhere);
    this.elsewhere = setTimeout(() => {
      if (this.host.inUse?.report?.outlook.cause === 'left') this.log('warn', ELSEWHERE, { code: 'elsewhere' });
    }, ELSEWHERE_AFTER_MS).unref();
  }

  private async watch(pageAddress: HostAndPort | undefined): Promise<void> {
    const { terminal, consent } = this;
    if (!terminal && !pageAddress) return;
    const monitor = new Monitor(this.host, {
      howToJoin: this.options.server
        ? `In the game's console, type: /connect ${this.address}`
        : "Pick a server in the game's browser.",
      get question() {
        return consent.question;
      },
    });
    if (pageAddress) this.page = await serveStatus(pageAddress, monitor, this.pageActions);
    if (terminal) monitor.watch((status) => terminal.show(liveLine(status, terminal.width)));
  }

  private get pageActions(): PageActions {
    const { browsing, consent } = this;
    return {
      servers: () => browsing.listServers(),
      join: async ({ address }) => ({ message: await browsing.join(address) }),
      'show-address': ({ yes }) => {
        if (typeof yes !== 'boolean') throw new Error('Say yes or no.');
        consent.setAnswer(yes);
        return Promise.resolve({ yes });
      },
    };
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
    // Every match has some, which would only worry a player. Programs read them.
    if (drops.length > 0)
      this.log(this.options.logFormat === 'json' ? 'info' : 'debug', `Datagrams dropped: ${drops.join(', ')}.`, {
        code: 'drops',
      });
  }
}
