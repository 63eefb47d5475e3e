import type { Roster } from '../roster';
import { because, isPassing, type Outlook } from './outlook';
import type { PeerReport } from './report';

/** One who has left the server is listed for this long. */
const GONE_MS = 60_000;
/** Tokens leave at the end of a map, and come back when each player has loaded the next. */
const RETURN_MS = 30_000;

interface Known {
  readonly name: string;
  goneAt?: number;
  /** Until then a missing token is no news. */
  awaitedUntil?: number;
}

/** Remembers who had a sidecar, so that a friend does not vanish from the list without a word. */
export class FormerPeers {
  private readonly bySlot = new Map<number, Known>();

  /** `obstacle` stands in the way for everyone, and so may be why their tokens have gone too. */
  update(peers: readonly PeerReport[], roster: Roster, obstacle: Outlook | undefined, now: number): PeerReport[] {
    const former: PeerReport[] = [];
    for (const [slot, known] of this.bySlot) {
      const { name } = known;
      if (roster.colouredNames.get(slot) !== name) known.goneAt ??= now;
      if (obstacle && isPassing(obstacle)) known.awaitedUntil = now + RETURN_MS;
      const isBack = peers.some((peer) => peer.slot === slot || peer.name === name);
      if (isBack || now - (known.goneAt ?? now) > GONE_MS) this.bySlot.delete(slot);
      else
        former.push({
          slot,
          name,
          meshed: false,
          route: null,
          roundTripMs: undefined,
          outlook: outlookOf(known, obstacle, now),
        });
    }
    for (const { slot, name } of peers) this.bySlot.set(slot, { name });
    return former;
  }
}

function outlookOf({ goneAt, awaitedUntil = -Infinity }: Known, obstacle: Outlook | undefined, now: number): Outlook {
  if (goneAt !== undefined) return because('peer-gone');
  return obstacle ?? because(now < awaitedUntil ? 'peer-loading' : 'peer-left');
}
