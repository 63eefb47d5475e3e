import type { Status } from '../status';

const SEPARATOR = ' | ';
const MIN_NAME = 12;

/** The match in at most `width` characters. The server's name gives way first. */
export function liveLine(status: Status, width: number): string {
  const { server } = status;
  const facts = status.connected ? matchFacts(status) : ['waiting for the game'];
  const rest = facts.map((fact) => SEPARATOR + fact).join('');
  const name = server.name?.text || server.address;
  return (name.slice(0, Math.max(MIN_NAME, width - rest.length)).trimEnd() + rest).slice(0, width);
}

function matchFacts({ server, noMesh, peers, lag }: Status): string[] {
  const ping = server.pingMs === null ? [] : [`ping ${server.pingMs} ms`];
  if (noMesh !== null) return [...ping, `no mesh: ${noMesh}`];
  if (peers.length === 0) return [...ping, 'nobody else has q3mesh'];
  const gainMs = lag?.gainMs ?? null;
  return [
    ...ping,
    `peers meshed ${peers.filter(({ meshed }) => meshed).length}/${peers.length}`,
    ...(gainMs === null ? [] : [gainMs > 0 ? `about ${gainMs} ms gained` : 'no gain']),
  ];
}
