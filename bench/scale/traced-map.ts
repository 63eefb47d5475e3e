import { homedir } from 'node:os';
import { join } from 'node:path';
import { defaultRoots, loadMap } from '../../src/bsp';
import { readTrace, type TraceSample } from '../../src/survey';
import type { TracedMap } from './crowd';

/** An installed map, and its trace if there is a folder of traces. */
export async function loadTracedMap(name: string, traces: string | undefined): Promise<TracedMap> {
  const request = { name, game: '', paks: [], referencedPaks: [], referencedPakNames: [] };
  const { map } = await loadMap(request, defaultRoots(process.platform, process.env, homedir()));
  if (traces === undefined) return { name, map, trace: undefined };
  const trace: TraceSample[] = [];
  await readTrace(join(traces, `${name}.txt.gz`), (sample) => trace.push(sample));
  return { name, map, trace };
}
