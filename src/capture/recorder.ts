import { createWriteStream, openSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { explain } from './capture-error';
import type { Datagram } from './datagram';
import { PcapWriter } from './pcap-writer';
import { Redactor } from './redactor';

/** Minutes of a match. A disk that falls this far behind is not going to catch up. */
const MAX_BACKLOG_BYTES = 8 << 20;

/**
 * Writes a live match to a pcap, without its passwords. Each record goes to the system at once and in the background,
 * so a crash leaves a readable file and a slow disk delays no packet. Any failure ends the recording and nothing else.
 */
export class Recorder {
  private readonly redactor = new Redactor();
  private readonly pcap: PcapWriter;
  private readonly closed: Promise<void>;

  /** `onError` is called at most once, when the recording has stopped. */
  constructor(
    private readonly output: Writable,
    onError: (error: Error) => void,
  ) {
    this.closed = new Promise((resolve) => output.on('close', resolve));
    output.on('error', (error) => onError(explain('the recording has stopped', error)));
    this.pcap = new PcapWriter((bytes) => output.write(bytes));
  }

  /** Throws if the file exists or cannot be made. It holds players' addresses, so only its owner may read it. */
  static create(path: string, onError: (error: Error) => void): Recorder {
    try {
      return new Recorder(createWriteStream(path, { fd: openSync(path, 'wx', 0o600) }), onError);
    } catch (error) {
      throw explain(`cannot record to ${path}`, error);
    }
  }

  /** Takes every datagram to and from the server, from the first handshake on, and those of the mesh. Never throws. */
  record(datagram: Datagram): void {
    if (!this.output.writable) return;
    try {
      if (this.output.writableLength > MAX_BACKLOG_BYTES) throw new Error('the disk is too slow');
      for (const payload of this.redactor.redact(datagram)) this.pcap.write({ ...datagram, payload });
    } catch (error) {
      this.output.destroy(error as Error);
    }
  }

  /** Resolves when all is written, or the recording has failed. */
  close(): Promise<void> {
    this.output.end();
    return this.closed;
  }
}
