import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Datagram, type Observation, Observer, PcapWriter, readDatagrams } from '../../src/capture';

export const CAPTURES = join(__dirname, '../../captures');
const SUFFIX = '.pcap.gz';

export const capturePath = (name: string): string => join(CAPTURES, name + SUFFIX);

export const CAPTURE_NAMES = readdirSync(CAPTURES)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));

export async function datagramsOf(path: string): Promise<Datagram[]> {
  const datagrams: Datagram[] = [];
  for await (const datagram of readDatagrams(path)) datagrams.push(datagram);
  return datagrams;
}

export function observe(datagrams: readonly Datagram[]): Observation[] {
  const observer = new Observer();
  return datagrams.flatMap((datagram) => observer.see(datagram) ?? []);
}

export function pcapOf(datagrams: readonly Datagram[]): Buffer {
  const records: Buffer[] = [];
  const writer = new PcapWriter((record) => records.push(record));
  for (const datagram of datagrams) writer.write(datagram);
  return Buffer.concat(records);
}
