import type { Participant, Simulation } from '../../src/sim';
import { SAMPLE_MS, type Status, StatusModel } from '../../src/status';

/** Samples the player's sidecar from now on, as the monitor does. The list grows as the simulation runs. */
export function watch(sim: Simulation, player: Participant): Status[] {
  const model = new StatusModel();
  const statuses: Status[] = [];
  const sample = () => {
    const { now } = player['sidecarClock'];
    statuses.push(model.sample('203.0.113.1:27960', player.sidecar!.report(now), [player.sidecar!.counters], now));
    sim.after(SAMPLE_MS, sample);
  };
  sample();
  return statuses;
}

/** A source whose statuses are handed in. */
export class Feed {
  private listener: (status: Status) => void = () => {};

  constructor(private readonly first: Status) {}

  watch(listener: (status: Status) => void): void {
    this.listener = listener;
    listener(this.first);
  }

  push(...statuses: Status[]): void {
    for (const status of statuses) this.listener(status);
  }
}
