import { pairLagOf } from '../api/figures';
import { printable } from '../q3proto';
import type {
  ConnectionSummary,
  DirectionSummary,
  FileSummary,
  MeshSummary,
  PlayerSummary,
  RealPair,
  Report,
} from '../inspect';
import { kilobytes, milliseconds, PAIR_HEADINGS, pairLabel, percent, playerLabel, table } from './tables';

const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;
const shareOf = (part: number, whole: number): string => percent(whole > 0 ? part / whole : 0, 1);

/** The report for a reader. Whatever came from the file goes through `printable`. */
export class TextReport implements Report {
  private connections = 0;

  connection(summary: ConnectionSummary): string {
    this.connections++;
    return `${connectionText(summary)}\n\n`;
  }

  end({ format, truncated, packets, udpDatagrams = 0, players, mesh, pairs = [] }: FileSummary): string {
    const facts = [
      truncated ? `${format} (truncated)` : format,
      ...(packets === undefined ? [] : [count(packets, 'packet'), count(udpDatagrams, 'UDP datagram')]),
      this.connections > 0 ? count(this.connections, 'connection') : 'no Quake III connections',
    ];
    const sections = [playersText(players), mesh ? meshText(mesh) : [], lagText(pairs), [facts.join(', ')]];
    return `${sections
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.join('\n'))
      .join('\n\n')}\n`;
  }
}

function connectionText(connection: ConnectionSummary): string {
  const { id, client, server, framing, players, clientNum, lastTime, lastOrigin, toServer } = connection;
  const names = players.map(
    ({ slot, name, token }) =>
      `${slot} ${printable(name)}${slot === clientNum ? ' (this client)' : ''}${token ? ' (token)' : ''}`,
  );
  const rows = [
    ...legRows(connection),
    ['Server', [connection.hostname, connection.game && `(${connection.game})`].map(printable).join(' ').trim()],
    ['Maps', connection.maps.map(printable).join(', ')],
    ['Players', names.join(', ')],
    [
      'Length',
      `${connection.seconds.toFixed(1)} s, ${count(connection.gamestates, 'gamestate')}, ${count(connection.snapshots, 'snapshot')}`,
    ],
    ['Last seen', lastOrigin && `at ${lastOrigin.map((unit) => unit.toFixed(1)).join(' ')}, server time ${lastTime}`],
    ...directionRows('To client', connection.toClient),
    ...(toServer ? directionRows('To server', toServer) : []),
  ] as const;
  const title = client ? `Connection ${id}: ${client} to ${server}, ${framing} framing` : `Connection ${id}`;
  return [title, ...rows.map(([label, value]) => `  ${label.padEnd(11)}${value || 'unknown'}`)].join('\n');
}

function legRows({ side, otherLegs }: ConnectionSummary): [string, string][] {
  if (side === null) return [];
  if (otherLegs.length === 0) return [['Leg', `the ${side}'s side of a sidecar, whose other side is not in the file`]];
  const others = `connection${otherLegs.length === 1 ? '' : 's'} ${otherLegs.join(' and ')}`;
  return [['Leg', `the ${side}'s side of a sidecar or proxy: the same player as ${others}`]];
}

function playersText(players: readonly PlayerSummary[]): string[] {
  if (players.length === 0) return [];
  const rows = players.map(({ name, clientNum, connections, pingMs, token, insertedSnapshots }) => [
    playerLabel(name, clientNum),
    connections.join(', '),
    pingMs === null ? 'unknown' : milliseconds(pingMs),
    token ? 'yes' : 'no',
    insertedSnapshots ?? 'unknown',
  ]);
  return ['Players', ...table([['player (slot)', 'connections', 'ping', 'token', 'inserted snapshots'], ...rows])];
}

/** By sender: a full server has thousands of flows. */
function meshText({ packets, bytes, flows }: MeshSummary): string[] {
  if (packets === 0) return [];
  const senders = new Map<string, { slot: number | null; receivers: number; packets: number; bytes: number }>();
  for (const flow of flows) {
    const sender = senders.get(flow.from) ?? { slot: null, receivers: 0, packets: 0, bytes: 0 };
    senders.set(flow.from, sender);
    sender.slot ??= flow.fromSlot;
    sender.receivers++;
    sender.packets += flow.packets;
    sender.bytes += flow.bytes;
  }
  const rows = [...senders].map(([from, sent]) => [
    from,
    sent.slot ?? 'unknown',
    sent.receivers,
    sent.packets,
    kilobytes(sent.bytes),
  ]);
  return [
    `Mesh: ${count(packets, 'packet')}, ${kilobytes(bytes)}`,
    ...table([['sender', 'slot', 'receivers', 'packets', 'bytes'], ...rows]),
  ];
}

function lagText(pairs: readonly RealPair[]): string[] {
  if (pairs.length === 0) return [];
  const rows = pairs
    .map(pairLagOf)
    .map((pair) => [
      pairLabel(pair),
      milliseconds(pair.displayLagMs),
      milliseconds(pair.reactionMs),
      percent(pair.badShare, 1),
    ]);
  return ['Lag, as the games drew each other', ...table([PAIR_HEADINGS, ...rows])];
}

function directionRows(label: string, direction: DirectionSummary): [string, string][] {
  const { messages, messagesPerSecond, bytes, bytesPerSecond, lost, stale, unreadable } = direction;
  const facts = [`${count(messages, 'message')}, ${messagesPerSecond}/s, ${(bytesPerSecond / 1000).toFixed(1)} kB/s`];
  if (lost !== undefined) facts.push(`${lost} lost (${shareOf(lost, messages + lost)})`);
  if (stale) facts.push(`${stale} late or seen twice`);
  if (unreadable) facts.push(`${unreadable} unreadable`);
  const shares = Object.entries(direction.bytesBy)
    .filter(([, part]) => part > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([name, part]) => `${name} ${shareOf(part, bytes)}`);
  return [
    [label, facts.join(', ')],
    ['', [count(bytes, 'byte'), ...shares].join(', ')],
  ];
}
