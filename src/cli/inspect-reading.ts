// Reads a capture or a demo as one stream of decoded messages.

import { GameState, Observer, type CaptureFile, type Datagram, type Observation } from '../capture';
import {
  isConnectionless,
  ProtocolError,
  readConnectionless,
  ServerPayloadDecoder,
  type Connectionless,
  type ServerMessage,
} from '../q3proto';

/** The one connection of a demo. It has no endpoints and no clock, and only the server speaks. */
export class DemoConnection extends GameState {
  readonly id = 0;
  readonly ended = false;
  readonly decoder = new ServerPayloadDecoder();
  bytes = 0;
  unreadable = 0;
}

export type Reading =
  | Exclude<Observation, { kind: 'connectionless' }>
  | { kind: 'server'; connection: DemoConnection; timeMs?: undefined; sequence: number; message: ServerMessage }
  | { kind: 'connectionless'; datagram: Datagram; packet: Connectionless };

export class MessageSource {
  private readonly observer = new Observer();
  private readonly demo = new DemoConnection();

  constructor(readonly file: CaptureFile) {}

  get warnings(): string[] {
    return [...this.file.warnings, ...this.observer.warnings];
  }

  /** A batch decodes as it is iterated, so a reading's connection is in the state that this reading left it in. */
  async *batches(): AsyncGenerator<Iterable<Reading>> {
    if (this.file.format === 'demo') for await (const records of this.file.demoRecords()) yield this.fromDemo(records);
    else for await (const datagrams of this.file.datagrams()) yield this.fromCapture(datagrams);
  }

  private *fromCapture(datagrams: readonly Datagram[]): Generator<Reading> {
    for (const datagram of datagrams) {
      const observation = this.observer.see(datagram);
      if (observation && observation.kind !== 'connectionless') yield observation;
      else if (!datagram.cut && isConnectionless(datagram.payload)) {
        yield { kind: 'connectionless', datagram, packet: readConnectionless(datagram.payload) };
      }
    }
  }

  private *fromDemo(records: readonly { sequence: number; payload: Buffer }[]): Generator<Reading> {
    const { demo } = this;
    for (const { sequence, payload } of records) {
      try {
        const message = demo.take(demo.decoder.decode(sequence, payload));
        demo.bytes += payload.length;
        yield { kind: 'server', connection: demo, sequence, message };
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        demo.unreadable++;
      }
    }
  }
}
