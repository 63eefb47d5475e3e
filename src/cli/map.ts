import { stat, writeFile } from 'node:fs/promises';
import { parse } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { Vec3 } from '../common';
import { type LoadedMap, loadMapFile, type Visibility } from '../bsp';
import {
  type CellPair,
  drawPlan,
  type MapFigures,
  measureMap,
  MessageCounter,
  type MessageCounts,
  readTrace,
  reasonOf,
} from '../survey';
import { loadInstalledMap } from '../games';
import { gamePathOption } from './options';
import { tellingOfWait } from './pipes';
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

/** On a trace's own map well under 1% of eyes are in solid. */
const SUSPECT_SOLID_SHARE = 0.1;

export function register(program: Command): void {
  program
    .command('map')
    .description("show how much a map's frontier sets can save")
    .argument('<name|file>', 'an installed map, a .bsp file or a pk3')
    .option('--json', 'print one JSON value')
    .option('--svg <file>', 'draw a plan with two cells and their frontier sets')
    .option('--pair <a:b>', 'the cells to draw, each a number or an eye position x,y,z', parsePair)
    .option('--trace <file>', 'count messages on recorded movement: x y z of each player, a line for each sample')
    .option('--name <map>', 'the map to take from a pk3 that holds several')
    .addOption(gamePathOption())
    .action(async (target: string, options: Options, command: Command) => {
      if (options.pair && options.svg === undefined) command.error('error: --pair needs --svg', { exitCode: 2 });
      await survey(target, options).catch((error: Error) => {
        throw new Error(asText(error.message), { cause: error });
      });
    });
}

async function survey(target: string, options: Options): Promise<void> {
  const { map, source } = await open(target, options);
  const { visibility } = map;
  const pair: CellPair | undefined = options.pair && [
    cellAt(options.pair[0], visibility),
    cellAt(options.pair[1], visibility),
  ];
  const counts = options.trace === undefined ? undefined : await countMessages(visibility, options.trace);
  if (counts && counts.solidShare > SUSPECT_SOLID_SHARE) {
    const share = percent(counts.solidShare);
    process.stderr.write(`Warning: ${share} of the trace's positions are in solid. Is it from another map?\n`);
  }
  if (options.svg !== undefined) {
    for (const input of [target, source, options.trace ?? '']) {
      if (await isSameFile(options.svg, input)) throw new Error(`Cannot write ${options.svg}: it is being read.`);
    }
    const { svg } = options;
    await tellingOfWait(svg, () => writeFile(svg, drawPlan(map, parse(source).name, pair))).catch((error: unknown) => {
      throw new Error(`Cannot write ${options.svg}: ${reasonOf(error)}.`, { cause: error });
    });
  }

  const figures = measureMap(visibility);
  const json = { ...figures, messages: counts?.messages, missed: counts?.missed };
  const lines = options.json ? [JSON.stringify(json)] : describe(source, visibility, figures, counts);
  process.stdout.write(`${lines.join('\n')}\n`);
}

async function open(target: string, { name, gamePath }: Options): Promise<LoadedMap> {
  const file = await stat(target).catch(() => undefined);
  if (file?.isFile() || /[/\\]|\.(bsp|pk3)$/i.test(target)) return loadMapFile(target, name);

  const search = loadInstalledMap(target, gamePath);
  // A folder may share its name with a map. If there is no such map, say that it is a folder.
  return file ? search.catch(() => loadMapFile(target)) : search;
}

async function countMessages(visibility: Visibility, trace: string): Promise<MessageCounts> {
  const counter = new MessageCounter(visibility);
  await tellingOfWait(trace, () => readTrace(trace, (sample) => counter.add(sample)));
  return counter.counts;
}

function cellAt(place: Place, visibility: Visibility): number {
  if (typeof place === 'number') {
    if (place < visibility.clusterCount) return place;
    throw new Error(`There is no cell ${place}: the map has ${visibility.clusterCount}, numbered from 0.`);
  }
  const cell = visibility.clusterAt(place);
  if (cell < 0) throw new Error(`The point ${place.join(',')} is in solid or outside the map.`);
  return cell;
}

function describe(source: string, visibility: Visibility, figures: MapFigures, counts?: MessageCounts): string[] {
  const rows = [
    ['Map', asText(source)],
    ['Cells', `${figures.clusters}${visibility.hasData ? '' : ', without visibility data'}`],
    ['In sight', `${percent(figures.visibleShare)} of pairs of cells`],
    ['Frontiers', figures.visibleShare < 1 ? `hold ${percent(figures.frontierShare)} of the cells on average` : 'none'],
  ];
  if (counts) {
    const { broadcast, frontier, ideal } = counts.messages;
    const share = (messages: number): string => (broadcast ? ` (${percent(messages / broadcast)})` : '');
    const overIdeal = ideal ? `, ${(frontier / ideal).toFixed(3)} times the ideal` : '';
    rows.push(
      ['Messages', `${broadcast} by broadcast`],
      ['', `${frontier}${share(frontier)} with frontiers${overIdeal}`],
      ['', `${ideal}${share(ideal)} if sent only while in sight`],
      ['Missed', `${counts.missed} samples of a pair that was silent while in sight`],
    );
  }
  return rows.map(([label, value]) => label.padEnd(11) + value);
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

function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

/** File names keep their accents, but cannot steer the terminal. */
function asText(text: string): string {
  return text.replace(/\p{C}/gu, '?');
}
