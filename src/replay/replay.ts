import { CaptureError } from '../capture';
import { PairMeter } from '../lag';
import { ProtocolError } from '../q3proto';
import { ConnectionIndex, type IndexEntry } from './connection-index';
import type { ReplayedConnection } from './replayed-connection';
import { Source } from './source';
import { Playback } from './playback';
import type { ReplayOptions, ReplayResult } from './types';
import { LONGEST_BUNDLE_MS } from './unbundler';

/** The first reading only decodes, and takes about this share of the time. */
const FIRST_READING = 0.05;
/** How much of the capture is read ahead before the playback catches up. */
const STRIDE_MS = 250;

/**
 * Plays a captured match again with a sidecar for each connection, and measures what the mesh would have gained. The
 * result depends on the file, the options and the maps alone.
 */
export async function replayCapture(path: string, options: ReplayOptions = {}): Promise<ReplayResult> {
  const matches = await readMatches(await Source.open(path), options);
  const source = await Source.open(path);
  const playback = new Playback(matches, options);
  const meter = new PairMeter<ReplayedConnection>((a, b) => a.match === b.match);
  try {
    await perform(source, playback, meter, options);
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    throw new CaptureError(`cannot replay ${path}: it holds what no game could send (${error.message})`);
  }

  const { results } = playback;
  const { pairs } = meter;
  return {
    connections: [...results.values()],
    pairs: pairs.map(({ watcher, mover, lags: [plain, meshed] }) => ({
      watcher: results.get(watcher)!,
      mover: results.get(mover)!,
      plain,
      meshed,
    })),
    warnings: [
      ...source.warnings,
      ...playback.warnings,
      ...remarksOn(matches, pairs.length),
      ...remarksOnSlots(matches.flat(), options.plain ?? []),
    ],
  };
}

async function readMatches(source: Source, { progress }: ReplayOptions): Promise<IndexEntry[][]> {
  const index = new ConnectionIndex();
  for await (const batch of source.batches()) {
    for (const captured of batch) index.see(captured);
    progress?.(FIRST_READING * source.share);
  }
  return index.matches();
}

async function perform(
  source: Source,
  playback: Playback,
  meter: PairMeter<ReplayedConnection>,
  options: ReplayOptions,
): Promise<void> {
  const runUpTo = async (time: number): Promise<void> => {
    await playback.runUpTo(time);
    for (const opened of playback.opened.splice(0)) meter.add(opened);
    meter.advance(playback.loop.now);
    await options.output?.(
      playback.sent.splice(0).map((sent) => ({ ...sent, timeMs: sent.timeMs + source.clock.epochMs! })),
    );
    options.progress?.(FIRST_READING + (1 - FIRST_READING) * playback.share);
  };

  let caughtUpAt = 0;
  for await (const batch of source.batches()) {
    for (const captured of batch) {
      playback.add(captured);
      if (captured.now < caughtUpAt + STRIDE_MS) continue;
      caughtUpAt = captured.now;
      // A packet yet to be read may hold frames from before this one.
      await runUpTo(captured.now - LONGEST_BUNDLE_MS);
    }
  }
  await runUpTo(Infinity);
  meter.measureUpTo(Infinity);
}

function remarksOn(matches: readonly (readonly IndexEntry[])[], pairs: number): string[] {
  const shared = matches.filter((entries) => entries.length > 1);
  if (matches.length === 0) return ['the capture holds no Quake III connection that could be followed'];
  if (shared.length === 0) {
    return ['no two players of one match are in the capture, so there is no mesh and no lag to measure'];
  }
  if (pairs === 0) return ['no player saw another move, so there is no lag to measure'];
  const meshed = shared.flat().filter((entry) => entry.alreadyMeshed);
  return meshed.map(({ name }) => `${name} was captured behind a sidecar, so what is called plain is already meshed`);
}

function remarksOnSlots(entries: readonly IndexEntry[], plain: readonly number[]): string[] {
  const slots = new Set(entries.flatMap(({ gamestate }) => gamestate?.clientNum ?? []));
  const captured = [...slots].sort((a, b) => a - b).join(', ') || 'none';
  return [...new Set(plain)]
    .filter((slot) => !slots.has(slot))
    .map((slot) => `slot ${slot} was to play without a sidecar, but is not among the captured ones (${captured})`);
}
