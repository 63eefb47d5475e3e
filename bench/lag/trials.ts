import {
  badFrames,
  bestShift,
  drawnFrames,
  measureLag,
  type Recording,
  reportedTrack,
  settlingTime,
  trueTrack,
  type Window,
} from '../../src/lag';
import type { Random } from '../../src/common';
import { FACE_TO_FACE, type Lab, type Program, type SidecarProcess, sleep, strafeScript } from '../../src/lab/engines';
import type { Figures } from './figures';
import type { Pair } from './pair';
import { estimatedLagMs } from './status-page';
import type { PairCapture } from './traffic';

export interface Run {
  readonly lab: Lab;
  readonly pair: Pair;
  readonly random: Random;
  readonly measureMs: number;
  /** Ends the capture. */
  traffic(): Promise<PairCapture>;
}

/** What happens in a match, and which figures come of it. */
export type Trial = (run: Run) => Promise<Figures>;

/** Strafing goes on for this long on either side of what is measured. */
const MARGIN_MS = 500;

/** Has the mover strafe for about `ms`, and gives the time that `meanwhile` took. */
async function strafing({ pair, random }: Run, ms: number, meanwhile = () => sleep(ms)): Promise<Window> {
  const measured = async (): Promise<Window> => {
    await sleep(MARGIN_MS);
    const fromMs = Date.now();
    await meanwhile();
    return { fromMs, toMs: Date.now() };
  };
  const script = strafeScript(random, ms + 2 * MARGIN_MS, pair.setup.fps);
  const [window] = await Promise.all([measured(), pair.mover.client.script(script, 2 * ms + 30_000)]);
  return window;
}

function lagFigures(watcher: Recording, mover: Recording, window: Window): Figures {
  const lag = measureLag(watcher, mover, window);
  return {
    displayLagMs: lag?.displayLagMs ?? NaN,
    reactionMs: lag?.reactionMs ?? NaN,
    badPercent: 100 * (lag?.badShare ?? NaN),
    keyChanges: lag?.keyChanges ?? 0,
  };
}

/** Gives a function that tells the share of one core that `program` has used since. */
function cpuMeter(program: Program): () => number {
  const [cpuMs, since] = [program.cpuMs(), performance.now()];
  return () => (100 * (program.cpuMs() - cpuMs)) / (performance.now() - since);
}

/** The mover strafes and the watcher watches. The costs are the watcher's, and the traffic is the mover's. */
export const steady: Trial = async (run) => {
  const { mover, watcher } = run.pair;
  const proxy = watcher.sidecar ?? watcher.forwarder;
  const [clientCpu, proxyCpu] = [cpuMeter(watcher.client), proxy && cpuMeter(proxy)];
  const window = await strafing(run, run.measureMs);
  const costs: Figures = {
    clientCpuPercent: clientCpu(),
    ...(proxy && { proxyCpuPercent: proxyCpu!(), residentMiB: proxy.residentBytes() / 2 ** 20 }),
  };
  const estimateMs = run.pair.setup.statusPage ? await estimatedLagMs(watcher.sidecar!) : undefined;
  const traffic = await run.traffic();
  const lag = lagFigures(traffic.atClient(watcher)[0], traffic.atClient(mover)[0], window);
  return {
    ...lag,
    ...(estimateMs !== undefined && { estimateErrorMs: Math.abs(estimateMs - lag.displayLagMs!) }),
    ...traffic.delays(window),
    ...traffic.upstream(mover, window),
    ...costs,
  };
};

const [BEFORE_CUT_MS, CUT_MS, AFTER_CUT_MS] = [1500, 2500, 3000];
/** The end of the cut, by which the picture has long settled. */
const SETTLED_MS = 1200;

/**
 * The mesh is cut from the mover to the watcher, or both ways, and later restored. Fallback lasts until the drawn track
 * follows the server's snapshots, and recovery until it trails the mover by as little as before.
 */
export function cut(ways: 'one' | 'both'): Trial {
  return async (run) => {
    const { mover, watcher, setup } = run.pair;
    const setCut = async (cut: boolean): Promise<number> => {
      const timeMs = Date.now();
      const players = ways === 'both' ? [watcher, mover] : [watcher];
      await Promise.all(players.map(({ meshRoute }) => meshRoute!.set({ ...setup.toPeer, cut })));
      return timeMs;
    };
    let [cutMs, restoredMs] = [NaN, NaN];
    const { fromMs, toMs } = await strafing(run, BEFORE_CUT_MS + CUT_MS + AFTER_CUT_MS, async () => {
      cutMs = await sleep(BEFORE_CUT_MS).then(() => setCut(true));
      restoredMs = await sleep(CUT_MS).then(() => setCut(false));
      await sleep(AFTER_CUT_MS);
    });

    const traffic = await run.traffic();
    const drawn = drawnFrames(traffic.atClient(watcher)[0], mover.client.slot);
    const between = (from: number, to: number) => drawn.filter(({ timeMs }) => timeMs >= from && timeMs <= to);
    const truth = trueTrack(traffic.atClient(mover)[0]);
    const meshLagMs = bestShift(between(fromMs, cutMs), truth) ?? NaN;
    const serverLagMs = bestShift(between(restoredMs - SETTLED_MS, restoredMs), truth) ?? NaN;

    // By server time, the drawn track can be held against the snapshots themselves, free of the mover's uneven packets.
    const duringCut = between(cutMs, restoredMs);
    const byServerTime = duringCut.map(({ renderTime, origin }) => ({ timeMs: renderTime, origin }));
    const reported = reportedTrack(traffic.fromServer(watcher), mover.client.slot);
    const settled = byServerTime.filter((_, i) => duringCut[i].timeMs >= restoredMs - SETTLED_MS);
    const fellBackAt = settlingTime(byServerTime, reported, bestShift(settled, reported) ?? NaN);

    const { jumps, freezes, judged } = badFrames(between(cutMs, toMs), truth, [meshLagMs, serverLagMs]);
    return {
      displayLagMs: meshLagMs,
      fallbackMs: (duringCut.find(({ renderTime }) => renderTime === fellBackAt)?.timeMs ?? NaN) - cutMs,
      recoveryMs: (settlingTime(between(restoredMs, toMs), truth, meshLagMs) ?? NaN) - restoredMs,
      jumps: judged > 0 ? jumps.length : NaN,
      freezes: freezes.length,
    };
  };
}

const AFTER_RESTART_MS = 3000;

/** Starts a sidecar in the place of the mover's stopped one, and has the mover join through it. */
async function restartMover({ lab, pair }: Run): Promise<SidecarProcess> {
  const { mover, server, serverRoute } = pair;
  const { port, meshPort } = mover.sidecar!;
  const sidecar = await lab.sidecar({
    name: 'mover',
    server,
    via: serverRoute,
    advertise: mover.meshRoute,
    port,
    meshPort,
  });
  await mover.client.join();
  return sidecar;
}

/** Every spawn point of it sees the others, so that poses flow from the start. */
const OPEN_MAP = 'wrackdm17';

/** The mover joins a match through a sidecar that has only just started. */
export const rejoin: Trial = async (run) => {
  const { mover, server } = run.pair;
  await mover.client.ask('disconnect; echo left', 'left');
  await mover.sidecar!.stop('SIGINT');
  const since = server.mark();
  server.tell(`devmap ${OPEN_MAP}`);
  await server.entered('watcher', since);
  const sidecar = await restartMover(run);
  await Promise.all([sidecar.meshedWith('watcher'), mover.client.leaveSpectators()]);
  await strafing(run, 1000);
  return { firstPoseMs: (await run.traffic()).firstPoseMs(mover) };
};

/** The mover's sidecar is killed in mid-stride and started again, and the mover reconnects. The lag is that afterwards. */
export const killAndRestart: Trial = async (run) => {
  const { mover, watcher } = run.pair;
  const { fromMs } = await strafing(run, 1000, () => sleep(300).then(() => mover.sidecar!.stop('SIGKILL')));
  const sidecar = await restartMover(run);
  await Promise.all([mover.client.place(...FACE_TO_FACE[0]), sidecar.meshedWith('watcher')]);
  const window = await strafing(run, AFTER_RESTART_MS);

  const traffic = await run.traffic();
  const watched = traffic.atClient(watcher);
  const arrivals = watched[0].levels[0].snapshots.map(({ timeMs }) => timeMs);
  const times = [fromMs, ...arrivals.filter((time) => time > fromMs && time < window.toMs), window.toMs];
  return {
    ...lagFigures(watched[0], traffic.atClient(mover).at(-1)!, window),
    longestGapMs: Math.max(...times.slice(1).map((time, i) => time - times[i])),
    gamestates: watched.flatMap(({ levels }) => levels).length,
  };
};
