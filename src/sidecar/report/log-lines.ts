import { printable } from '../../q3proto';
import type { SidecarEvent } from '../events';
import { isNews } from './news';
import { asSentence, isOfPeer, isPassing, logCodeOf, type Outlook, withAdvice } from './outlook';
import type { PeerReport, Report } from './report';

const LEAD: Partial<Record<SidecarEvent['code'], string>> = { token: 'No mesh: ', view: 'No gain: ' };
const NO_TROUBLE: readonly SidecarEvent['code'][] = ['disconnected', 'view'];

/** The log's line for a cause of the whole match, if it has one. */
export function eventOf(outlook: Outlook): SidecarEvent | undefined {
  const code = logCodeOf(outlook);
  if (!code) return undefined;
  const message = asSentence((LEAD[code] ?? '') + withAdvice(outlook));
  return { level: NO_TROUBLE.includes(code) ? 'info' : 'warn', code, message };
}

/** Logs how each report differs from those before. */
export class LogLines {
  /** The last cause that lasted, so that one which a change of map interrupts is told once. */
  private match: Outlook | undefined;
  private readonly peers = new Map<number, Pick<PeerReport, 'meshed' | 'route' | 'outlook'>>();

  constructor(private readonly log: (event: SidecarEvent) => void) {}

  note({ outlook, peers, formerPeers }: Report): void {
    if (!isPassing(outlook) || isOfPeer(outlook) || this.wasSilent) this.noteMatch(outlook);
    const all = [...peers, ...formerPeers];
    for (const slot of this.peers.keys()) if (!all.some((peer) => peer.slot === slot)) this.peers.delete(slot);
    for (const peer of all) this.notePeer(peer);
  }

  private get wasSilent(): boolean {
    return this.match?.cause === 'server-silent' || this.match?.cause === 'game-silent';
  }

  private noteMatch(outlook: Outlook): void {
    const { match: before, wasSilent } = this;
    this.match = outlook;
    if (before?.cause === outlook.cause) return;
    const event = eventOf(outlook);
    if (wasSilent && !this.wasSilent && event?.code !== 'disconnected') {
      const message = `The ${before!.cause === 'game-silent' ? 'game' : 'server'} answers again.`;
      this.log({ level: 'info', code: 'connected', message });
    }
    if (event) this.log(event);
  }

  private notePeer({ slot, name, meshed, route, outlook }: PeerReport): void {
    const before = this.peers.get(slot);
    const say = (rest: string): void => this.log({ level: 'info', code: 'peer', message: printable(name) + rest });
    const tells = isOfPeer(outlook) && !isPassing(outlook);
    const changed = tells && (meshed !== before?.meshed || isNews(before.outlook, outlook));
    const through = route === 'relay' ? ' through the relay' : '';
    if (meshed && route !== before?.route)
      say(` is meshed${through}${outlook.gain === false ? ', with no gain' : ''}: ${withAdvice(outlook)}`);
    else if (changed && (meshed || outlook.cause === 'peer-gone')) say(`: ${withAdvice(outlook)}`);
    else if (changed) say(` is shown through the server: ${withAdvice(outlook)}`);
    else if (meshed === before?.meshed) return;
    this.peers.set(slot, { meshed, route, outlook });
  }
}
