import { CaptureError, explain } from './capture-error';
import type { Datagram } from './datagram';
import { DatagramExtractor } from './datagram-extractor';
import { DEMO_HEAD_BYTES, DemoSplitter, type DemoRecord } from './demo';
import { FileBytes } from './file-bytes';
import { formatOf, type Format } from './format';
import type { Splitter } from './packet';
import { PcapSplitter } from './pcap';
import { PcapngSplitter } from './pcapng';

/**
 * A capture or demo, gzipped or not, read once from front to back in constant memory. Take `demoRecords` from a demo
 * and `datagrams` from the others; `truncated`, `counts` and `warnings` are final after that. All errors are
 * CaptureErrors. Records come in batches, because an await for each would cost more than reading it.
 */
export class CaptureFile {
  truncated = false;
  private readonly extractor = new DatagramExtractor();
  readonly counts: Readonly<DatagramExtractor['counts']> = this.extractor.counts;

  private constructor(
    private readonly path: string,
    readonly format: Format,
    private readonly bytes: FileBytes,
    private readonly head: Buffer,
    private readonly tail: AsyncGenerator<Buffer>,
  ) {}

  static async open(path: string): Promise<CaptureFile> {
    const bytes = new FileBytes(path);
    const chunks = bytes[Symbol.asyncIterator]();
    try {
      let head = Buffer.alloc(0);
      while (head.length < DEMO_HEAD_BYTES) {
        const chunk = await chunks.next();
        if (chunk.done) break;
        head = Buffer.concat([head, chunk.value]);
      }
      return new CaptureFile(path, formatOf(head, path), bytes, head, chunks);
    } catch (error) {
      await chunks.return(undefined);
      throw explain(`cannot read ${path}`, error);
    }
  }

  /** How far reading has come, in bytes of the file as it is on disk. */
  get position(): number {
    return this.bytes.position;
  }

  /** What the user should know about the part of the file that could not be read. */
  get warnings(): string[] {
    const { cutDatagrams, udpDatagrams, unsupportedPackets } = this.counts;
    const warnings: string[] = [];
    if (this.truncated) warnings.push('the file is truncated: it was read up to where it is cut off');
    if (cutDatagrams > 0) {
      warnings.push(
        `the snap length cut ${cutDatagrams} of ${udpDatagrams} UDP datagrams short, and those cannot be decoded; ` +
          'capture again with whole packets (tcpdump -s 0)',
      );
    }
    if (unsupportedPackets > 0) warnings.push(`${unsupportedPackets} packets were skipped: ${this.unsupported()}`);
    return warnings;
  }

  demoRecords(): AsyncGenerator<DemoRecord[]> {
    return this.split(new DemoSplitter());
  }

  /** Includes those that the snap length cut. */
  async *datagrams(): AsyncGenerator<Datagram[]> {
    if (this.format === 'demo') {
      await this.tail.return(undefined);
      throw this.refusal('it is a demo, which holds no packets; a pcap or pcapng capture is needed');
    }
    for await (const packets of this.split(this.format === 'pcap' ? new PcapSplitter() : new PcapngSplitter())) {
      yield packets.map((packet) => this.extractor.extract(packet)).filter((datagram) => datagram !== undefined);
      // A pcap has one link type. A pcapng may yet bring another interface.
      if (this.format === 'pcap' && this.counts.unsupportedPackets > 0) break;
    }
    const { packets, unsupportedPackets } = this.counts;
    if (packets > 0 && unsupportedPackets === packets) throw this.refusal(this.unsupported());
  }

  private async *split<Record>(splitter: Splitter<Record>): AsyncGenerator<Record[]> {
    try {
      yield splitter.push(this.head);
      for await (const chunk of this.tail) yield splitter.push(chunk);
      this.truncated = splitter.partial || this.bytes.truncated;
    } catch (error) {
      throw explain(`cannot read ${this.path}`, error);
    } finally {
      await this.tail.return(undefined);
    }
  }

  private unsupported(): string {
    const linkType = this.extractor.unsupportedLinkType;
    return `unsupported link type ${linkType}; capture on Ethernet, loopback, raw IP or "tcpdump -i any"`;
  }

  private refusal(cause: string): CaptureError {
    return new CaptureError(`cannot read ${this.path}: ${cause}`);
  }
}

/** The whole UDP datagrams of a pcap or pcapng file. */
export async function* readDatagrams(path: string): AsyncGenerator<Datagram> {
  const file = await CaptureFile.open(path);
  for await (const batch of file.datagrams()) yield* batch.filter(({ cut }) => !cut);
}
