import { stat } from 'node:fs/promises';
import type { Visibility } from '../bsp';
import { CaptureError, CaptureFile } from '../capture';
import { printable } from '../q3proto';
import { readCaptureTrace } from './capture-trace';
import { MessageCounter, type MessageCounts } from './messages';
import { readTrace } from './trace-file';

/** On a trace's own map well under 1% of eyes are in solid. */
const SUSPECT_SOLID_SHARE = 0.1;
/** Players who are loading or spawning cost a complete capture a few percent. */
const SUSPECT_KNOWN_SHARE = 0.9;
const CAPTURE_NAME = /\.(pcap|pcapng|cap|dm_?\d+)(\.gz)?$/i;

export interface SurveyedMap {
  readonly name: string;
  readonly visibility: Visibility;
}

export interface TraceCounts {
  /** For each map. Undefined if the capture has no play on it. */
  readonly counts: readonly (MessageCounts | undefined)[];
  readonly warnings: readonly string[];
}

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** Counts messages on the movement in a capture, a demo or a text trace, which it reads once. */
export async function countTrace(path: string, maps: readonly SurveyedMap[]): Promise<TraceCounts> {
  const capture = await openIfCapture(path);
  const { counts, warnings } = await (capture ? countCapture(capture, path, maps) : countText(path, maps));
  const inSolid = counts.flatMap((each, i) => {
    if (!each || each.solidShare <= SUSPECT_SOLID_SHARE) return [];
    return `${percent(each.solidShare)} of the trace's positions are in solid on ${maps[i].name}. Is it from another map?`;
  });
  return { counts, warnings: [...warnings, ...inSolid] };
}

/** Looking into a pipe would use up its start, so that is text unless its name says otherwise. */
async function openIfCapture(path: string): Promise<CaptureFile | undefined> {
  const isNamedSo = CAPTURE_NAME.test(path);
  if (!isNamedSo && !(await stat(path).catch(() => undefined))?.isFile()) return undefined;
  return CaptureFile.open(path).catch((error: unknown) => {
    if (isNamedSo || !(error instanceof CaptureError)) throw error;
    return undefined;
  });
}

async function countText(path: string, maps: readonly SurveyedMap[]): Promise<TraceCounts> {
  const counters = maps.map(({ visibility }) => new MessageCounter(visibility));
  await readTrace(path, (sample) => counters.forEach((counter) => counter.add(sample)));
  return { counts: counters.map(({ counts }) => counts), warnings: [] };
}

async function countCapture(file: CaptureFile, path: string, maps: readonly SurveyedMap[]): Promise<TraceCounts> {
  const counters = maps.map(({ visibility }) => new MessageCounter(visibility));
  const played = new Set<string>();
  // A map's file may have been renamed. So a lone map is tried on the capture's first, in case that is its only one.
  const renamed = maps.length === 1 ? new MessageCounter(maps[0].visibility) : undefined;
  const names = maps.map(({ name }) => name.toLowerCase());
  const trace = await readCaptureTrace(file, (sample, level) => {
    const name = level.map.toLowerCase();
    played.add(name);
    for (const [i, counter] of counters.entries()) if (names[i] === name) counter.add(sample, level);
    if (played.size === 1 && names[0] !== name) renamed?.add(sample, level);
  });

  const refusal = (cause: string): Error => new Error(`Cannot use the trace ${path}: ${cause}.`);
  if (played.size === 0) throw refusal(trace.warnings[0] ?? 'it holds no Quake III match');
  const warnings = trace.warnings.map((warning) => `${warning[0].toUpperCase()}${warning.slice(1)}.`);
  if (trace.knownShare < SUSPECT_KNOWN_SHARE) {
    warnings.push(
      `The trace holds ${percent(trace.knownShare)} of the players' positions. A server sends only those in sight, ` +
        'so hidden pairs go uncounted, and frontiers seem to save less than they would.',
    );
  }
  const playedOn = `played on ${[...played].map(printable).join(', ')}`;
  const unplayed = maps.filter((_, i) => !played.has(names[i])).map(({ name }) => name);
  if (unplayed.length > 0) warnings.push(`The trace was ${playedOn}, not on ${unplayed.join(', ')}.`);
  if (unplayed.length < maps.length) {
    return { counts: counters.map(({ counts }, i) => (played.has(names[i]) ? counts : undefined)), warnings };
  }
  if (!renamed || played.size > 1 || renamed.counts.solidShare > SUSPECT_SOLID_SHARE)
    throw refusal(`it was ${playedOn}, not on ${unplayed.join(', ')}`);
  return { counts: [renamed.counts], warnings };
}
