import { CaptureError } from '../capture';
import { ProtocolError } from '../q3proto';
import { Cast, type Part } from './cast';
import { LagMeter } from './lag-meter';
import { Source } from './source';
import { Stage } from './stage';
import type { ReplayOptions, ReplayResult } from './types';
import { LONGEST_BUNDLE_MS } from './unbundler';

/** The first reading only decodes, and takes about this share of the time. */
const FIRST_READING = 0.05;
/** How much of the capture is read ahead before the stage catches up. */
const STRIDE_MS = 250;

/**
 * Plays a captured match again with a sidecar for each connection, and measures what the mesh would have gained. The
 * result depends on the file, the options and the maps alone.
 */
export async function replayCapture(path: string, options: ReplayOptions = {}): Promise<ReplayResult> {
  const matches = await readCast(await Source.open(path), options);
  const source = await Source.open(path);
  const stage = new Stage(matches, options);
  const meter = new LagMeter();
  try {
    await perform(source, stage, meter, options);
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    throw new CaptureError(`cannot replay ${path}: it holds what no game could send (${error.message})`);
  }

  const { results } = stage;
  return {
    connections: [...results.values()],
    pairs: meter.pairs.map((pair) => ({
      ...pair,
      watcher: results.get(pair.watcher)!,
      mover: results.get(pair.mover)!,
    })),
    warnings: [...source.warnings, ...stage.warnings, ...remarksOn(matches, meter.pairs.length)],
  };
}

async function readCast(source: Source, { progress }: ReplayOptions): Promise<Part[][]> {
  const cast = new Cast();
  for await (const cues of source.batches()) {
    for (const cue of cues) cast.see(cue);
    progress?.(FIRST_READING * source.share);
  }
  return cast.matches();
}

async function perform(source: Source, stage: Stage, meter: LagMeter, options: ReplayOptions): Promise<void> {
  const runUpTo = async (time: number): Promise<void> => {
    await stage.runUpTo(time);
    meter.advance(stage.opened.splice(0), stage.now);
    await options.output?.(stage.sent.splice(0).map((sent) => ({ ...sent, timeMs: sent.timeMs + source.epochMs! })));
    options.progress?.(FIRST_READING + (1 - FIRST_READING) * source.share);
  };

  let caughtUpAt = 0;
  for await (const cues of source.batches()) {
    for (const cue of cues) {
      stage.add(cue);
      if (cue.now < caughtUpAt + STRIDE_MS) continue;
      caughtUpAt = cue.now;
      // A packet yet to be read may hold frames from before this cue.
      await runUpTo(cue.now - LONGEST_BUNDLE_MS);
    }
  }
  await runUpTo(Infinity);
  meter.measureUpTo(Infinity);
}

function remarksOn(matches: readonly (readonly Part[])[], pairs: number): string[] {
  const shared = matches.filter((parts) => parts.length > 1);
  if (matches.length === 0) return ['the capture holds no Quake III connection that could be followed'];
  if (shared.length === 0) {
    return ['no two players of one match are in the capture, so there is no mesh and no lag to measure'];
  }
  if (pairs === 0) return ['no player saw another move, so there is no lag to measure'];
  const meshed = shared.flat().filter((part) => part.alreadyMeshed);
  return meshed.map(({ name }) => `${name} was captured behind a sidecar, so what is called plain is already meshed`);
}
