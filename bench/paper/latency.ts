import { framesOf, handovers } from '../../src/lag';
import { sleep, withLab } from '../../src/lab/engines';
import { type Setup, startPair } from '../lag/pair';
import { PairCapture } from '../lag/traffic';

/** Degrees a second: 4 in each frame, and half a turn in 360 ms. */
const YAW_SPEED = 500;
const MARGIN_MS = 1000;

/** For each of the mover's frames, in ms. */
export interface Samples {
  readonly oneWay: number[];
  readonly thereAndBack: number[];
  readonly untilDrawn: number[];
}

/** Two real clients with no added delay turn on the spot. */
export function sampleLatency(setup: Setup, measureMs: number): Promise<Samples> {
  return withLab(async (lab) => {
    const capture = await lab.capture();
    const clientCvars = { cl_yawspeed: YAW_SPEED, ...setup.clientCvars };
    const pair = await startPair(lab, { ...setup, clientCvars });
    const players = [pair.mover, pair.watcher];
    for (const { client } of players) client.tell('+left');
    const fromMs = Date.now() + MARGIN_MS;
    await sleep(measureMs + 2 * MARGIN_MS);

    const traffic = await PairCapture.read(await capture.finish(), pair);
    const [mover, watcher] = players.map((player) => traffic.atClient(player)[0]);
    const [there, back] = [handovers(mover, watcher), handovers(watcher, mover)];
    const frames = framesOf(mover.levels[0])
      .map(({ timeMs }) => timeMs)
      .filter((timeMs) => timeMs >= fromMs && timeMs < fromMs + measureMs);
    return {
      oneWay: frames.map((timeMs) => there.held(timeMs) - timeMs),
      thereAndBack: frames.map((timeMs) => back.held(there.held(timeMs)) - timeMs),
      untilDrawn: frames.map((timeMs) => there.drawn(timeMs) - timeMs),
    };
  });
}
