// Reads a capture or a demo as one stream of decoded messages.

import { GameState, Observer, type CaptureFile, type Datagram, type DemoRecord, type Observation } from '../capture';
import { isConnectionless, ProtocolError, ServerPayloadDecoder, type ServerMessage } from '../q3proto';
import { MeshTraffic } from './mesh-traffic';

/** The one connection of a demo. It has no endpoints and no clock, and only the server speaks. */
export class DemoConnection extends GameState {
  readonly id = 0;
  readonly ended = false;
  readonly decoder = new ServerPayloadDecoder();
  bytes = 0;
  unreadable = 0;
}

export type GameReading =
  | Exclude<Observation, { kind: 'connectionless' }>
  | { kind: 'server'; connection: DemoConnection; timeMs?: undefined; sequence: number; message: ServerMessage };

export type Reading = GameReading | { kind: 'connectionless'; datagram: Datagram };

export class MessageSource {
  readonly mesh = new MeshTraffic();
  private readonly observer = new Observer();
  private readonly demo = new DemoConnection();

  constructor(readonly file: CaptureFile) {}

  get warnings(): string[] {
    return [...this.file.warnings, ...this.observer.warnings];
  }

  /** Calls `take` with each message as it is decoded, and after each batch yields the position in the file. */
  async *read(take: (reading: Reading) => void): AsyncGenerator<number> {
    const { file } = this;
    if (file.format === 'demo') {
      for await (const records of file.demoRecords()) {
        this.readRecords(records, take);
        yield file.position;
      }
    } else {
      for await (const datagrams of file.datagrams()) {
        this.readDatagrams(datagrams, take);
        yield file.position;
      }
    }
  }

  private readDatagrams(datagrams: readonly Datagram[], take: (reading: Reading) => void): void {
    for (const datagram of datagrams) {
      const observation = this.observer.see(datagram);
      if (observation && observation.kind !== 'connectionless') take(observation);
      else if (datagram.cut) continue;
      else if (isConnectionless(datagram.payload)) take({ kind: 'connectionless', datagram });
      else this.mesh.see(datagram);
    }
  }

  private readRecords(records: readonly DemoRecord[], take: (reading: Reading) => void): void {
    const { demo } = this;
    for (const { sequence, payload } of records) {
      try {
        const message = demo.take(demo.decoder.decode(sequence, payload));
        demo.bytes += payload.length;
        take({ kind: 'server', connection: demo, sequence, message });
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        demo.unreadable++;
      }
    }
  }
}
