import { inShort } from '../sidecar';
import type { Status } from '../status';

const SEPARATOR = ' | ';
const MIN_NAME = 12;

/** The match in at most `width` characters. The server's name gives way first. */
export function liveLine(status: Status, width: number): string {
  const { server } = status;
  const rest = factsOf(status)
    .map((fact) => SEPARATOR + fact)
    .join('');
  const name = server.name?.text ?? (server.address || 'q3mesh');
  return (name.slice(0, Math.max(MIN_NAME, width - rest.length)).trimEnd() + rest).slice(0, width);
}

function factsOf({ server, peers, state, question }: Status): string[] {
  if (question) return ['may it show your address? Type yes or no: '];
  if (state.cause === 'no-game') return ['waiting for the game'];
  const ping = server.pingMs === null ? [] : [`ping ${server.pingMs} ms`];
  const gaining = peers.filter((peer) => peer.state.gain).length;
  return [...ping, state.gain ? `${gaining} of ${peers.length} peers ${inShort(state)}` : inShort(state)];
}
