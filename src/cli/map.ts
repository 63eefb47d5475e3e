import { stat, writeFile } from 'node:fs/promises';
import { parse } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { findMap } from '../api/maps';
import type { Vec3 } from '../common';
import { type LoadedMap, loadMapFile, type Visibility } from '../bsp';
import {
  type CellPair,
  countTrace,
  drawPlan,
  measureMap,
  reasonOf,
  type SurveyedMap,
  type TraceCounts,
} from '../survey';
import { asText, mapsJson, mapsText } from './map-report';
import { gamePathOption } from './options';
import { tellingOfWait } from './pipes';
import { ProgressBar } from './progress';
import { isSameFile } from './same-file';

/** A cell's number, or a point in the cell. */
type Place = number | Vec3;

interface Options {
  json?: boolean;
  svg?: string;
  pair?: [Place, Place];
  trace?: string;
  name?: string;
  gamePath?: string[];
}

export function register(program: Command): void {
  program
    .command('map')
    .description("show how much a map's frontier sets can save; several maps give one table")
    .argument('<name|file...>', 'an installed map, the bundled q3mesh_arena, a .bsp file or a pk3')
    .option('--json', 'print one JSON value')
    .option('--svg <file>', 'draw a plan with two cells and their frontier sets')
    .option('--pair <a:b>', 'the cells to draw, each a number or an eye position x,y,z', parsePair)
    .option('--trace <file>', 'count messages on the movement in a capture, a demo, or lines of x y z for each player')
    .option('--name <map>', 'the map to take from a pk3 that holds several')
    .addOption(gamePathOption())
    .action(async (targets: string[], options: Options, command: Command) => {
      if (options.pair && options.svg === undefined) command.error('error: --pair needs --svg', { exitCode: 2 });
      if (targets.length > 1 && options.svg !== undefined) command.error('error: --svg draws one map', { exitCode: 2 });
      await survey(targets, options).catch((error: Error) => {
        throw new Error(asText(error.message), { cause: error });
      });
    });
}

async function survey(targets: readonly string[], options: Options): Promise<void> {
  const { trace, svg } = options;
  const bar = new ProgressBar('Surveying', targets.length > 1 ? targets.length : 0);
  const maps = [];
  let plan: string | undefined;
  try {
    for (const target of targets) {
      const { map, source } = await open(target, options);
      const surveyed: SurveyedMap = { name: parse(source).name, visibility: map.visibility };
      if (svg !== undefined) plan = drawPlan(map, surveyed.name, cellsAt(options.pair, map.visibility));
      bar.update(maps.push({ ...surveyed, source, figures: measureMap(map.visibility) }));
    }
  } finally {
    bar.stop();
  }

  const traced = trace === undefined ? undefined : await countTelling(trace, maps);
  if (svg !== undefined) await writePlan(svg, plan!, [targets[0], maps[0].source, trace ?? '']);
  const rows = maps.map((map, i) => ({ ...map, counts: traced?.[i] }));
  process.stdout.write(`${options.json ? mapsJson(rows) : mapsText(rows)}\n`);
}

async function open(target: string, { name, gamePath }: Options): Promise<LoadedMap> {
  const file = await stat(target).catch(() => undefined);
  if (file?.isFile() || /[/\\]|\.(bsp|pk3)$/i.test(target)) return loadMapFile(target, name);

  const search = findMap(target, gamePath);
  // A folder may share its name with a map. If there is no such map, say that it is a folder.
  return file ? search.catch(() => loadMapFile(target)) : search;
}

/** Also prints the warnings. */
async function countTelling(trace: string, maps: readonly SurveyedMap[]): Promise<TraceCounts['counts']> {
  const { counts, warnings } = await tellingOfWait(trace, () => countTrace(trace, maps));
  for (const warning of warnings) process.stderr.write(`Warning: ${asText(warning)}\n`);
  return counts;
}

async function writePlan(file: string, plan: string, inputs: readonly string[]): Promise<void> {
  for (const input of inputs) {
    if (await isSameFile(file, input)) throw new Error(`Cannot write ${file}: it is being read.`);
  }
  await tellingOfWait(file, () => writeFile(file, plan)).catch((error: unknown) => {
    throw new Error(`Cannot write ${file}: ${reasonOf(error)}.`, { cause: error });
  });
}

const cellsAt = (places: Options['pair'], visibility: Visibility): CellPair | undefined =>
  places && [cellAt(places[0], visibility), cellAt(places[1], visibility)];

function cellAt(place: Place, visibility: Visibility): number {
  if (typeof place === 'number') {
    if (place < visibility.clusterCount) return place;
    throw new Error(`There is no cell ${place}: the map has ${visibility.clusterCount}, numbered from 0.`);
  }
  const cell = visibility.clusterAt(place);
  if (cell < 0) throw new Error(`The point ${place.join(',')} is in solid or outside the map.`);
  return cell;
}

function parsePair(value: string): [Place, Place] {
  const places = value.split(':').map((place): Place | undefined => {
    if (/^\d+$/.test(place)) return Number(place);
    const point = /^(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?)$/.exec(place);
    return point ? [Number(point[1]), Number(point[2]), Number(point[3])] : undefined;
  });
  const [a, b] = places;
  if (places.length === 2 && a !== undefined && b !== undefined) return [a, b];
  throw new InvalidArgumentError('Give two cells, as in 12:340, or two points, as in 64,-128,50:900,0,50.');
}
