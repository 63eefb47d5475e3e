import { DemoSplitter } from '../../src/capture/demo';
import { type ServerMessage, ServerPayloadDecoder, type Snapshot } from '../../src/q3proto';

export function messagesOf(demo: Buffer): ServerMessage[] {
  const decoder = new ServerPayloadDecoder();
  return new DemoSplitter().push(demo).map(({ sequence, payload }) => decoder.decode(sequence, payload));
}

/** The share of a runner's time in which the camera moves at under a quarter or over twice the runner's speed. */
export function steppingShare(snapshots: readonly Snapshot[]): number {
  let [running, stepping] = [0, 0];
  snapshots.slice(1).forEach(({ serverTime, ps }, i) => {
    const before = snapshots[i];
    const [ms, speed] = [serverTime - before.serverTime, Math.hypot(ps.velocity[0], ps.velocity[1])];
    if (speed < 200) return;
    const way = Math.hypot(ps.origin[0] - before.ps.origin[0], ps.origin[1] - before.ps.origin[1]);
    const share = way / ((speed * ms) / 1000);
    running += ms;
    if (share < 0.25 || share > 2) stepping += ms;
  });
  return stepping / running;
}
