import { Announcer } from '../console/announcer';
import { listingOf } from '../console/commands';
import type { Context } from '../context';
import type { ServerFacts } from '../server-state';
import type { UserinfoReader } from '../upstream/userinfo';
import { Assessor, type Vitals } from './assessor';
import { LogLines } from './log-lines';
import { because, type Outlook } from './outlook';
import { bareReport, type Report } from './report';
import { Tally } from './tally';

const REVIEW_MS = 500;
/** After a change. Those that come together are assessed together. */
const SOON_MS = 20;

/** Keeps the report of one connection, and tells the log and the game's console when it changes. */
export class Reporter {
  report: Report = { ...bareReport(because('loading')), connected: true };
  /** Of the next review. None after the end. */
  deadline: number | undefined;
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
    this.assessor = new Assessor(server, userinfo, context);
    this.logLines = new LogLines((event) => context.outbox.report(event));
    this.deadline = reviewedAt + REVIEW_MS;
  }

  /** Only for changes that do not follow who is in sight. */
  hurry(now: number): void {
    this.deadline &&= Math.min(this.deadline, now + SOON_MS);
  }

  review(vitals: Vitals, now: number): void {
    if (this.deadline === undefined) return;
    this.deadline = (Math.floor(now / REVIEW_MS) + 1) * REVIEW_MS;
    this.adopt(this.assessor.assess(vitals, now), now);
    for (const line of this.announcer.linesFor(this.report, now)) this.context.outbox.tellPlayer(line);
  }

  /** The answer to /q3mesh. */
  list(): void {
    const { outbox, options } = this.context;
    for (const line of listingOf(this.report, options.view)) outbox.tellPlayer(line);
    this.announcer.noteTold(this.report);
  }

  /** Without an outlook it is q3mesh that ends. */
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
