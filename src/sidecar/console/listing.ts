import { printable } from '../../q3proto';
import type { View } from '../options';
import { isOfPeer } from '../report/outlook';
import type { Report } from '../report/report';
import { matchLine, peerLine } from './announcer';

const NAMES_PER_LINE = 8;

/** The answer to /q3mesh. */
export function listingOf({ outlook, peers, formerPeers, others }: Report, view: View): string[] {
  const listed = [...peers, ...formerPeers];
  const lines = [`${matchLine(outlook)}${outlook.gain ? ` The view is ${view}.` : ''}`];
  for (const peer of listed) {
    const link = peer.meshed ? `meshed, ${peer.route}` : 'not meshed';
    lines.push(`  (${link}) ${isOfPeer(peer.outlook) ? peerLine(peer) : printable(peer.name)}`);
  }
  const plain = others
    .filter(({ slot }) => !listed.some((peer) => peer.slot === slot))
    .map(({ name }) => printable(name));
  while (plain.length > 0) lines.push(`  without q3mesh: ${plain.splice(0, NAMES_PER_LINE).join(', ')}`);
  return lines;
}
