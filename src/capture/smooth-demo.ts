// A game plays a demo by blending from one snapshot's playerstate to the next. Inserted snapshots repeat the server's,
// so the camera would rest, and then jump. In play they must, as the game predicts from them. In a copy they need not.

import { add, lerpAngle, scale, subtract, type Vec3 } from '../common';
import {
  EntityFlag,
  type PlayerState,
  type ServerMessage,
  ServerPayloadDecoder,
  ServerPayloadEncoder,
  type Snapshot,
} from '../q3proto';
import { type DemoRecord, writeDemoRecord } from './demo';

/** A playerstate that stands for longer is a pause in the game or on the network, and is left as it is. */
const LONGEST_REPEAT = { ms: 250, messages: 256 };
const BOB_STEPS = 256;

interface Decoded {
  readonly sequence: number;
  readonly message: ServerMessage;
}

const leadsTo = (from: PlayerState, to: PlayerState): boolean =>
  from.clientNum === to.clientNum &&
  from.pm_type === to.pm_type &&
  ((from.eFlags ^ to.eFlags) & EntityFlag.TELEPORT_BIT) === 0;

/** `last` is the last of the repeats, which differ among themselves on a lift. */
function onTheWay(ps: PlayerState, last: PlayerState, next: PlayerState, share: number): PlayerState {
  const moved = (field: 'origin' | 'velocity'): Vec3 =>
    add(ps[field], scale(subtract(next[field], last[field]), share));
  const angle = (axis: number): number => lerpAngle(ps.viewangles[axis], next.viewangles[axis], share);
  const bobSteps = (next.bobCycle - ps.bobCycle + BOB_STEPS) % BOB_STEPS;
  return {
    ...ps,
    origin: moved('origin'),
    velocity: moved('velocity'),
    viewangles: [angle(0), angle(1), angle(2)],
    bobCycle: (ps.bobCycle + Math.round(share * bobSteps)) % BOB_STEPS,
  };
}

/** Rewrites a demo's records, with the camera moving evenly between the server's playerstates. All else stays. */
export class DemoSmoother {
  /** Snapshots whose playerstate has been changed. */
  smoothed = 0;
  private readonly decoder = new ServerPayloadDecoder();
  private readonly encoder = new ServerPayloadEncoder();
  private held: Decoded[] = [];
  /** The held snapshots, which all have one playerstate. */
  private repeats: Snapshot[] = [];
  private deltaBase: number | undefined;

  /** Throws ProtocolError. */
  push({ sequence, payload }: DemoRecord): Buffer[] {
    const message = this.decoder.decode(sequence, payload);
    const { gamestate, snapshot } = message;
    let written: Buffer[] = [];
    if (gamestate || this.held.length === LONGEST_REPEAT.messages) written = this.flush();
    else if (snapshot && snapshot.ps.commandTime !== this.repeats.at(0)?.ps.commandTime) written = this.flush(snapshot);
    this.held.push({ sequence, message });
    if (snapshot) this.repeats.push(snapshot);
    return written;
  }

  /** Writes what is held. Without `next`, as it came. */
  flush(next?: Snapshot): Buffer[] {
    const records = this.held.map(({ sequence, message }) => {
      const snapshot = message.snapshot && next ? this.towards(next, message.snapshot) : message.snapshot;
      const payload = this.encoder.encode(sequence, { ...message, snapshot }, this.deltaBase);
      if (snapshot) this.deltaBase = sequence;
      return writeDemoRecord({ sequence, payload });
    });
    [this.held, this.repeats] = [[], []];
    return records;
  }

  private towards(next: Snapshot, snapshot: Snapshot): Snapshot {
    const [first, last] = [this.repeats[0], this.repeats.at(-1)!];
    const [ms, spanMs] = [snapshot.serverTime - first.serverTime, next.serverTime - first.serverTime];
    if (ms <= 0 || ms >= spanMs || spanMs > LONGEST_REPEAT.ms || !leadsTo(last.ps, next.ps)) return snapshot;
    this.smoothed++;
    return { ...snapshot, ps: onTheWay(snapshot.ps, last.ps, next.ps, ms / spanMs) };
  }
}
