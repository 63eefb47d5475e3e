// The game sends a console command that it does not know to the server, which is how /q3mesh reaches us.

import { printable, tokenize } from '../../q3proto';
import { type Choices, type View, VIEWS } from '../options';
import { isOfPeer } from '../report/outlook';
import type { Report } from '../report/report';
import { matchLine, peerLine } from './announcer';

const USAGE = `type /q3mesh, or /q3mesh off, on or view ${VIEWS.join('|')}`;
const NAMES_PER_LINE = 8;

export type ConsoleCommand =
  | { readonly kind: 'list' }
  | { readonly kind: 'choose'; readonly choices: Partial<Choices> }
  | { readonly kind: 'wrong'; readonly answer: string };

/** Undefined if the game's command is for the server. */
export function readConsoleCommand(text: string): ConsoleCommand | undefined {
  const [name = '', first = '', ...rest] = tokenize(text);
  if (name.toLowerCase() !== 'q3mesh') return undefined;
  const word = first.toLowerCase();
  if (word === '') return { kind: 'list' };
  if ((word === 'on' || word === 'off') && rest.length === 0) return { kind: 'choose', choices: { on: word === 'on' } };
  const view = rest.join(' ').toLowerCase() as View;
  if (word === 'view' && VIEWS.includes(view)) return { kind: 'choose', choices: { view } };
  return { kind: 'wrong', answer: USAGE };
}

/** `hasMesh`: no flag has ruled it out. */
export function confirmationOf({ on, view }: Partial<Choices>, hasMesh: boolean): string {
  if (!hasMesh) return 'q3mesh was started with --no-mesh, which only a restart can change.';
  if (view) return `the view is now ${view}.`;
  return on
    ? 'on again.'
    : 'off: your token is withdrawn, and all are shown through the server. Type /q3mesh on to go back.';
}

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
