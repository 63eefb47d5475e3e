import type { Status } from './types';

const SAMPLES = 121;

const SERIES = {
  serverLagMs: ({ lag }) => lag?.serverMs,
  meshLagMs: ({ lag }) => lag?.meshMs,
  meshPacketsSentPerSecond: ({ delayed }) => delayed?.perSecond.meshPacketsSent,
  meshPacketsSavedPerSecond: ({ delayed }) => delayed?.perSecond.meshPacketsSaved,
} satisfies Record<string, (status: Status) => number | null | undefined>;

/** For the charts: what the last two minutes' statuses said, oldest first. */
export class History {
  readonly series = Object.fromEntries(
    Object.keys(SERIES).map((name) => [name, Array<number | null>(SAMPLES).fill(null)]),
  );

  add(status: Status): void {
    for (const [name, figure] of Object.entries(SERIES)) {
      this.series[name].shift();
      this.series[name].push(figure(status) ?? null);
    }
  }
}
