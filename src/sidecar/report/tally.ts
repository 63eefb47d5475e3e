import { BoundedMap } from '../../common';
import { printable } from '../../q3proto';
import { inShort, isPassing, type Outlook } from './outlook';
import type { Report } from './report';

const MAX_REMEMBERED = 256;
const MAX_NAMED = 8;

interface Share {
  gainingMs: number;
  /** The gain times how long it held. */
  gainArea: number;
  /** The last that lasted. */
  hindrance: Outlook | undefined;
}

const noShare = (): Share => ({ gainingMs: 0, gainArea: 0, hindrance: undefined });

/** Adds up the reports of one connection, for the summary at its end. */
export class Tally {
  private readonly match = noShare();
  private readonly byName = new BoundedMap<string, Share>(MAX_REMEMBERED);
  private playedMs = 0;
  private hostname = '';

  /** The report has held for `ms`. */
  add({ connected, hostname, outlook, peers }: Report, ms: number): void {
    if (!connected) return;
    this.playedMs += ms;
    this.hostname = printable(hostname ?? '');
    count(this.match, outlook, ms);
    for (const peer of peers) {
      const name = printable(peer.name);
      if (!this.byName.has(name)) this.byName.set(name, noShare());
      count(this.byName.get(name)!, peer.outlook, ms);
    }
  }

  /** Undefined if the game never got as far as a map. */
  get summary(): string | undefined {
    const { match, byName, hostname } = this;
    if (match.gainingMs === 0 && !match.hindrance && byName.size === 0) return undefined;
    const played = `You played ${duration(this.playedMs)}${hostname && ` on "${hostname}"`}.`;
    if (byName.size === 0) return `${played} There was ${describe(match)}.`;
    const peers = [...byName].sort(([, a], [, b]) => b.gainingMs - a.gainingMs);
    const named = peers.slice(0, MAX_NAMED).map(([name, share]) => `${name}: ${describe(share)}.`);
    const more = peers.length > MAX_NAMED ? [`${peers.length - MAX_NAMED} more had q3mesh.`] : [];
    return [played, ...named, ...more].join(' ');
  }
}

function count(share: Share, outlook: Outlook, ms: number): void {
  if (outlook.gain) {
    share.gainingMs += ms;
    share.gainArea += ms * outlook.gainMs!;
  } else if (!isPassing(outlook)) share.hindrance = outlook;
}

function describe({ gainingMs, gainArea, hindrance }: Share): string {
  if (gainingMs > 0) return `about ${Math.round(gainArea / gainingMs)} ms sooner for ${duration(gainingMs)}`;
  return hindrance ? `no gain, as ${inShort(hindrance)}` : 'too short to measure';
}

const duration = (ms: number): string =>
  ms < 120_000 ? `${Math.round(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;
