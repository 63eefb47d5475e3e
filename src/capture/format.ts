import { CaptureError } from './capture-error';
import { isDemo, isReadableProtocol } from './demo';
import { isPcap } from './pcap';
import { isPcapng } from './pcapng';

export type Format = 'pcap' | 'pcapng' | 'demo';

const OTHER_FORMATS: readonly [magic: string, what: string][] = [
  ['IBSP', 'a map'],
  ['PK\x03\x04', 'a zip or pk3 archive'],
  ['\x28\xb5\x2f\xfd', 'compressed with zstd'],
  ['\xfd7zXZ', 'compressed with xz'],
  ['BZh', 'compressed with bzip2'],
];

/** Tells the format from a file's first bytes. The name serves only to word a refusal. */
export function formatOf(head: Buffer, name: string): Format {
  if (head.length === 0) throw new CaptureError('it is empty');
  if (head.length >= 4 && isPcap(head)) return 'pcap';
  if (head.length >= 4 && isPcapng(head)) return 'pcapng';
  if (isDemo(head)) return 'demo';
  throw new CaptureError(refusal(head, name));
}

function refusal(head: Buffer, name: string): string {
  const other = OTHER_FORMATS.find(([magic]) => head.toString('latin1', 0, magic.length) === magic);
  if (other) return `it is ${other[1]}, not a pcap, pcapng or demo file`;

  const protocol = /\.dm_?(\d+)(\.gz)?$/i.exec(name)?.[1];
  if (protocol === undefined) return 'it is not a pcap or pcapng capture, nor a Quake III demo of protocol 66 to 71';
  if (isReadableProtocol(Number(protocol))) {
    return 'it does not start with a Quake III gamestate: the demo is damaged, cut off at its start, or from another game';
  }
  const game = ['73', '90', '91'].includes(protocol) ? 'Quake Live' : 'another game or version';
  return `it is a demo of ${game} (protocol ${protocol}), and only Quake III protocols 66 to 71 are supported`;
}
