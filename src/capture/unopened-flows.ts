import { isConnectionless } from '../q3proto';
import { BoundedMap, type Endpoint } from '../common';
import { flowKey, type Datagram } from './datagram';

/** So many small steps of a little-endian counter in the first four bytes are taken for a netchan. */
const STEPS = 5;
const MAX_STEP = 4;
const MAX_FLOWS = 4096;

/** Spots Quake traffic whose handshake the capture lacks. Without its challenge and gamestate it cannot be read. */
export class UnopenedFlows {
  /** One pair of endpoints for each such connection. */
  readonly found: [Endpoint, Endpoint][] = [];
  private readonly counters = new BoundedMap<string, { sequence: number; steps: number }>(MAX_FLOWS);

  /** Takes the datagrams that belong to no known connection. */
  see({ from, to, payload }: Datagram): void {
    if (payload.length >= 4 && !isConnectionless(payload)) this.follow(from, to, payload.readInt32LE(0) & 0x7fffffff);
    // The handshake is there but cut, which is the fault of the snap length and not of a late start.
    else if (payload.toString('latin1', 4, 12) === 'connect ') this.settle(from, to);
  }

  private follow(from: Endpoint, to: Endpoint, sequence: number): void {
    const key = flowKey(from, to);
    const counter = this.counters.get(key) ?? { sequence, steps: 0 };
    this.counters.set(key, counter);
    const step = sequence - counter.sequence;
    if (counter.steps === STEPS || step === 0) return;
    counter.sequence = sequence;
    counter.steps = step > 0 && step <= MAX_STEP ? counter.steps + 1 : 0;
    if (counter.steps < STEPS) return;
    this.found.push([from, to]);
    this.settle(from, to);
  }

  private settle(a: Endpoint, b: Endpoint): void {
    for (const key of [flowKey(a, b), flowKey(b, a)]) this.counters.set(key, { sequence: 0, steps: STEPS });
  }
}
