import type { ClientMessage, ServerMessage } from '../../q3proto';
import { Announcer } from '../console/announcer';
import { listingOf } from '../console/listing';
import type { Context } from '../context';
import type { Overlay } from '../overlay/overlay';
import type { ServerFacts } from '../server-state';
import type { Progress } from '../timeline/timeline';
import type { UserinfoReader } from '../upstream/userinfo';
import { Assessor } from './assessor';
import { Liveness } from './liveness';
import { LogLines } from './log-lines';
import { because, type Outlook } from './outlook';
import { bareReport, type Report } from './report';
import { ServerMeter } from './server-meter';
import { Tally } from './tally';

const REVIEW_MS = 500;
/** After a change. Those that come together are assessed together. */
const SOON_MS = 20;

/** Keeps the report of one connection, and tells the log and the game's console when it changes. */
export class Reporter {
  report: Report = { ...bareReport(because('loading')), connected: true };
  /** Of the next review. None after the end. */
  deadline: number | undefined;
  readonly liveness: Liveness;
  private readonly meter = new ServerMeter();
  private readonly assessor: Assessor;
  private readonly logLines: LogLines;
  private readonly announcer = new Announcer();
  private readonly tally = new Tally();

  constructor(
    server: ServerFacts,
    userinfo: UserinfoReader,
    private readonly context: Context,
    private reviewedAt: number,
  ) {
    this.liveness = new Liveness(reviewedAt);
    this.assessor = new Assessor(server, userinfo, context);
    this.logLines = new LogLines((event) => context.outbox.report(event));
    this.deadline = reviewedAt + REVIEW_MS;
  }

  /** `onMap`: the game has the server's newest gamestate. */
  fromGame(message: ClientMessage, onMap: boolean, now: number): void {
    if (onMap) this.meter.fromGame(message, now);
    this.liveness.fromGame(message, onMap, now);
  }

  /** `thinned`: we have asked for fewer snapshots. */
  fromServer(message: ServerMessage, thinned: boolean, now: number): void {
    this.meter.fromServer(message, thinned, now);
    this.liveness.fromServer(message, now);
  }

  /** Only for changes that do not follow who is in sight. */
  hurry(now: number): void {
    this.deadline &&= Math.min(this.deadline, now + SOON_MS);
  }

  /** There is no `progress` until the game has spoken. */
  review(overlay: Overlay | undefined, progress: Progress | undefined, now: number): void {
    const { liveness, meter, context } = this;
    this.deadline = (Math.floor(now / REVIEW_MS) + 1) * REVIEW_MS;
    const silence = liveness.silence(now);
    const absence = progress && !overlay ? because(context.options.mesh ? 'fault' : 'no-mesh') : undefined;
    const inPlay = liveness.spectating ? because('spectating') : progress && overlay?.obstacle(progress);
    const vitals = {
      connected: !silence,
      obstacle: silence ?? absence ?? overlay?.objection ?? liveness.pause ?? inPlay,
      pingMs: meter.pingMs(now),
      snapshotIntervalMs: meter.snapshotIntervalMs,
      links: overlay?.peers() ?? [],
      hasHeldRockets: overlay?.hasHeldRockets ?? false,
    };
    this.adopt(this.assessor.assess(vitals, now), now);
    for (const line of this.announcer.linesFor(this.report, now)) context.outbox.tellPlayer(line);
  }

  /** The answer to /q3mesh. */
  list(): void {
    const { outbox, options } = this.context;
    for (const line of listingOf(this.report, options.view)) outbox.tellPlayer(line);
    this.announcer.noteTold(this.report);
  }

  /** Without an outlook it is q3mesh that ends the connection. */
  end(outlook: Outlook | undefined, now: number): void {
    if (this.deadline === undefined) return;
    this.deadline = undefined;
    this.adopt(outlook ? { ...bareReport(outlook), hostname: this.report.hostname } : this.report, now);
    const message = this.tally.summary;
    if (message) this.context.outbox.report({ level: 'info', code: 'summary', message });
  }

  private adopt(report: Report, now: number): void {
    this.tally.add(this.report, now - this.reviewedAt);
    this.reviewedAt = now;
    this.report = report;
    this.logLines.note(report);
  }
}
