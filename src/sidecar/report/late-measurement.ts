import { DelayLine } from '../../common';

/** Whatever follows who sees whom is this old before anyone is told. */
export const RADAR_DELAY_MS = 30_000;
/** Readings this far apart are as unlike each other whether they were taken once a second or ten times. */
const STEP_MS = 10_000;
/** Time for two keep-alives. */
const MEASURING_MS = 2000;
/** Being out of sight makes no link this much faster, so the first reading was taken while a machine was busy. */
const WRONG_BY_MS = 20;

/** A round trip that visibility can colour. The least of its first readings stands until later ones are old enough. */
export class LateMeasurement {
  private first = Infinity;
  private readonly line = new DelayLine<number>(RADAR_DELAY_MS, STEP_MS);

  constructor(private readonly since: number) {}

  /** Undefined while the first readings are being taken. */
  pass(ms: number, now: number): number | undefined {
    const measuring = now < this.since + MEASURING_MS;
    if (ms < this.first - (measuring ? 0 : WRONG_BY_MS)) this.first = ms;
    if (measuring) return undefined;
    const late = this.line.pass(ms, now);
    return late && late.at >= this.since + STEP_MS ? late.value : this.first;
  }
}
