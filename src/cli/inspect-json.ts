import { pairLagOf } from '../api/figures';
import { formatEndpoint } from '../common';
import { PacketRedactor, redactCommand } from '../capture';
import { readConnectionless } from '../q3proto';
import type { ConnectionSummary, FileSummary, Reading, Report } from '../inspect';

const OPENING = '{"connections":[';

/** JSON in ASCII, since JSON.stringify lets through the control characters above 126. Bytes become base64. */
function toJson(value: unknown): string {
  return JSON.stringify(value, plain).replace(
    /[\x7f-\uffff]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function plain(_key: string, value: unknown): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  return value instanceof Map ? Object.fromEntries(value) : value;
}

/** One JSON object, with each connection on a line of its own. */
export class JsonReport implements Report {
  private started = false;

  connection(summary: ConnectionSummary): string {
    const lead = this.started ? ',' : OPENING;
    this.started = true;
    return `${lead}\n${toJson(summary)}`;
  }

  end(summary: FileSummary): string {
    return `${this.started ? '\n' : OPENING}],${toJson({ ...summary, pairs: summary.pairs?.map(pairLagOf) }).slice(1)}\n`;
  }
}

/** Words the messages of one file, in order and without passwords. */
export class MessageLines {
  private readonly redactor = new PacketRedactor();

  line(reading: Reading): string {
    return `${toJson(this.record(reading))}\n`;
  }

  private record(reading: Reading): object {
    if (reading.kind === 'connectionless') {
      const { timeMs, from, to, payload } = reading.datagram;
      const packet = this.redactor.redact(readConnectionless(payload)) ?? { command: 'unknown', args: [], body: '' };
      return { kind: reading.kind, timeMs, from: formatEndpoint(from), to: formatEndpoint(to), ...packet };
    }
    const { kind, timeMs, connection, sequence, message } = reading;
    const commands =
      kind === 'client'
        ? message.commands.map(({ number, text }) => ({ number, text: redactCommand(text) }))
        : message.commands;
    return { kind, timeMs, connection: connection.id, sequence, ...message, commands };
  }
}
