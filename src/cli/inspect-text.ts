import { printable } from '../q3proto';
import type { ConnectionSummary, DirectionSummary, FileSummary, Report } from '../inspect';

const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;
const percent = (part: number, whole: number): string => `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;

/** The report for a reader. Whatever came from the file goes through `printable`. */
export class TextReport implements Report {
  private connections = 0;

  connection(summary: ConnectionSummary): string {
    this.connections++;
    return `${connectionText(summary)}\n\n`;
  }

  end({ format, truncated, packets, udpDatagrams = 0 }: FileSummary): string {
    const facts = [
      truncated ? `${format} (truncated)` : format,
      ...(packets === undefined ? [] : [count(packets, 'packet'), count(udpDatagrams, 'UDP datagram')]),
      this.connections > 0 ? count(this.connections, 'connection') : 'no Quake III connections',
    ];
    return `${facts.join(', ')}\n`;
  }
}

function connectionText(connection: ConnectionSummary): string {
  const { id, client, server, framing, players, clientNum, lastTime, lastOrigin, toServer } = connection;
  const names = players.map(
    ({ slot, name }) => `${slot} ${printable(name)}${slot === clientNum ? ' (this client)' : ''}`,
  );
  const rows = [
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

function directionRows(label: string, direction: DirectionSummary): [string, string][] {
  const { messages, messagesPerSecond, bytes, bytesPerSecond, lost, stale, unreadable } = direction;
  const facts = [`${count(messages, 'message')}, ${messagesPerSecond}/s, ${(bytesPerSecond / 1000).toFixed(1)} kB/s`];
  if (lost !== undefined) facts.push(`${lost} lost (${percent(lost, messages + lost)})`);
  if (stale) facts.push(`${stale} late or seen twice`);
  if (unreadable) facts.push(`${unreadable} unreadable`);
  const shares = Object.entries(direction.bytesBy)
    .filter(([, part]) => part > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([name, part]) => `${name} ${percent(part, bytes)}`);
  return [
    [label, facts.join(', ')],
    ['', [count(bytes, 'byte'), ...shares].join(', ')],
  ];
}
