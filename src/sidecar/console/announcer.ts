import { Budget } from '../../mesh';
import { printable } from '../../q3proto';
import { isNews } from '../report/news';
import { type Cause, inShort, isOfPeer, isPassing, type Outlook, withAdvice } from '../report/outlook';
import type { PeerReport, Report } from '../report/report';

/** News waits for a second in which nothing changes, so that what comes together is told together. */
const WAIT_MS = { quiet: 1000, most: 5000 };
const LINES = { burst: 4, perSecond: 0.1 };
/** The game shows four lines at once, and they are for the match. More peers than this get a summary. */
const MAX_NAMED = 2;
/** The game cannot show these, or the player has asked for them. */
const UNTOLD: readonly (Cause | null)[] = ['game-silent', 'left', 'dropped', 'timed-out', 'no-mesh', 'off'];

/** Decides which changes the game's console is told of, unasked. */
export class Announcer {
  private readonly budget = new Budget(LINES);
  private match: Outlook | undefined;
  /** By slot. */
  private readonly peers = new Map<number, Outlook>();
  private waiting: { readonly since: number; readonly news: string; readonly changedAt: number } | undefined;

  /** The lines to print now. */
  linesFor(report: Report, now: number): string[] {
    const { outlook } = report;
    const all = [...report.peers, ...report.formerPeers];
    for (const slot of this.peers.keys()) if (!all.some((peer) => peer.slot === slot)) this.peers.delete(slot);
    if (UNTOLD.includes(outlook.cause)) this.noteTold(report);

    const peers = all.filter((peer) => this.hasNews(peer));
    // Whoever was the last peer has a line that says as much.
    const ofMatch =
      outlook.cause === 'alone' ? all.length === 0 && !this.match : !isOfPeer(outlook) && outlook.cause !== 'several';
    const matchNews = ofMatch && !isPassing(outlook) && isNews(this.match, outlook);
    const news = matchNews ? outlook.cause! : peers.map((peer) => `${peer.slot} ${peer.outlook.cause}`).join();
    if (!this.hasSettled(news, now)) return [];

    const named = peers.length <= MAX_NAMED && now >= this.budget.readyAt(peers.length);
    const lines = matchNews ? [matchLine(outlook)] : named ? peers.map(peerLine) : [summaryLine(report)];
    if (!this.budget.spend(now, lines.length)) return [];
    this.noteTold(report);
    this.waiting = undefined;
    return lines;
  }

  /** The player has seen all of this report. */
  noteTold({ outlook, peers, formerPeers }: Report): void {
    if (!isPassing(outlook) || isOfPeer(outlook)) this.match = outlook;
    for (const peer of [...peers, ...formerPeers])
      if (!isPassing(peer.outlook)) this.peers.set(peer.slot, peer.outlook);
  }

  private hasNews({ slot, outlook }: PeerReport): boolean {
    return isOfPeer(outlook) && !isPassing(outlook) && isNews(this.peers.get(slot), outlook);
  }

  private hasSettled(news: string, now: number): boolean {
    const { waiting } = this;
    if (news === '') this.waiting = undefined;
    else if (news !== waiting?.news) this.waiting = { since: waiting?.since ?? now, news, changedAt: now };
    if (!this.waiting) return false;
    return now >= Math.min(this.waiting.changedAt + WAIT_MS.quiet, this.waiting.since + WAIT_MS.most);
  }
}

export const peerLine = ({ name, outlook }: PeerReport): string =>
  `${printable(name)}: ${outlook.gain ? inShort(outlook) : withAdvice(outlook)}`;

function summaryLine({ outlook, peers }: Report): string {
  if (!outlook.gain) return matchLine(outlook);
  const gaining = peers.filter((peer) => peer.outlook.gain).length;
  return `${gaining} of ${peers.length} players with q3mesh: ${inShort(outlook)}. Type /q3mesh for the list.`;
}

export const matchLine = (outlook: Outlook): string =>
  (outlook.gain === false ? 'no gain: ' : '') + withAdvice(outlook);
