import { type PeerStatus, Reason } from '../../mesh';
import { because, type Cause, type Outlook } from './outlook';

const CAUSE_OF: Record<keyof typeof Reason, Cause> = {
  linking: 'linking',
  noAddress: 'no-address',
  noAnswer: 'peer-silent',
  left: 'peer-left',
  ourMap: 'loading',
  theirMap: 'peer-loading',
  otherMap: 'other-map',
  strayed: 'strayed',
  late: 'late',
  malformed: 'malformed',
  'other-version': 'other-version',
  room: 'room',
  'not-our-room': 'not-our-room',
};
const CAUSE_BY_REASON = new Map<string | undefined, Cause>(
  Object.entries(CAUSE_OF).map(([key, cause]) => [Reason[key as keyof typeof Reason], cause]),
);

const RELAY_TROUBLE: Partial<Record<string, string>> = {
  silent: 'does not answer',
  full: 'is full',
  unlisted: "does not find your address among the server's players",
};

/** The mesh's facts about a peer who is not meshed, as the one cause that the player can act on. */
export function whyNoLink({ reason, noRoute }: PeerStatus): Outlook {
  const trouble = noRoute && RELAY_TROUBLE[noRoute.relay];
  if (trouble) return because('relay-trouble', trouble);
  if (noRoute?.direct === 'we-are-private' && noRoute.relay === 'none') return because('private');
  if (noRoute?.direct === 'we-are-private' && noRoute.relay === 'peer-absent') return because('peer-off-relay');
  if (noRoute?.direct === 'peer-is-private' && noRoute.relay === 'none') return because('peer-private');
  return because(noRoute?.relay === 'no-answer' ? 'peer-silent' : CAUSE_BY_REASON.get(reason)!);
}
