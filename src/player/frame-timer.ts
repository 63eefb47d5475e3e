const MAX_FRAME_MS = 5000;

/** When frames run, and the client's own clock, which is the sum of their lengths in whole milliseconds. */
export class FrameTimer {
  localTime = 0;
  dueAt: number;
  private lastAt: number;
  private readonly frameMs: number;

  constructor(fps: number, now: number) {
    this.frameMs = Math.trunc(1000 / fps);
    this.lastAt = this.dueAt = Math.ceil(now);
  }

  beginFrame(now: number, timescale: number): void {
    const at = Math.floor(now);
    const scaled = Math.trunc((at - this.lastAt) * (timescale || 1));
    this.localTime += Math.min(Math.max(scaled, 1), MAX_FRAME_MS);
    this.lastAt = at;
    // A late frame shortens the one after it, and no more than that one.
    this.dueAt = Math.max(this.dueAt + this.frameMs, at + 1);
  }

  postpone(until: number): void {
    this.dueAt = Math.max(this.dueAt, Math.ceil(until));
  }
}
