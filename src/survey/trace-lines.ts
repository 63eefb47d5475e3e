import type { Vec3 } from '../common';
import { printable } from '../q3proto';
import type { TraceSample } from './messages';
import type { Row } from './trace-table';

const MAX_PLAYERS = 64;
/** Text that goes on for longer is no title. */
const MAX_TITLE_LINES = 16;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** One and a bit, or more than a thousand, depending on the country. */
const MAYBE_THOUSANDS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
/** In a column's heading, such as `x`, `Y2` or `alice_z`. */
const AXIS = /(?<![a-z])[xyz](?![a-z])/i;

/** Makes samples of a trace's rows. What could be read in two ways is refused, with the line and what to do. */
export class TraceLines {
  private readonly titles: Row[] = [];
  private players: number | undefined;
  /** The first number that could be read in two ways, for each mark. */
  private readonly doubtful = new Map<string, string>();
  /** Marks that have been seen where they can only begin a fraction. */
  private readonly decimalMarks = new Set<string>();

  constructor(private readonly take: (sample: TraceSample) => void) {}

  add(row: Row): void {
    const words = row.cells.join(' ').split(/\s+/).filter(Boolean);
    if (words.length === 0) return;
    if (words.some((word) => word.includes('\0')))
      throw new Error('it is not UTF-8 text, nor a regular file with a capture or a demo');
    if (this.players === undefined && isTitle(words) && this.titles.push(row) <= MAX_TITLE_LINES) return;

    const numbers = words.map((word) => this.numberOf(word, row));
    if (row.separator !== '\t') checkCells(row);
    const count = numbers.length / 3;
    if (count > MAX_PLAYERS) throw refusal(row, `more than the limit of ${MAX_PLAYERS} players`);
    if (count % 1 !== 0) throw refusal(row, `${numbers.length} numbers, but each player takes three: x y z`);
    if (this.players === undefined && this.titles.length > 0) checkHeadings(this.titles.at(-1)!, numbers.length);
    if (count !== (this.players ??= count)) {
      throw refusal(row, `${count} player${count === 1 ? '' : 's'}, but the lines before it have ${this.players}`);
    }
    const sample: Vec3[] = [];
    for (let at = 0; at < numbers.length; at += 3) sample.push([numbers[at], numbers[at + 1], numbers[at + 2]]);
    this.take(sample);
  }

  end(): void {
    if (this.players === undefined) throw new Error('it holds no samples');
    const onlyCommas = this.decimalMarks.has(',') && !this.decimalMarks.has('.');
    const doubt = this.doubtful.get(onlyCommas ? '.' : ',');
    if (doubt) throw new Error(`${doubt}, which may be thousands or a fraction: write numbers like -1234.5`);
  }

  private numberOf(word: string, row: Row): number {
    const plain = word.replace(',', '.').replace('\u2212', '-');
    const number = DECIMAL.test(plain) ? Number(plain) : NaN;
    if (!Number.isFinite(number))
      throw refusal(row, `${quoted(word)} where numbers like -12.5 belong, x y z for each player`);
    if (plain.includes('.')) {
      const mark = word.includes(',') ? ',' : '.';
      if (!MAYBE_THOUSANDS.test(plain)) this.decimalMarks.add(mark);
      else if (!this.doubtful.has(mark)) this.doubtful.set(mark, refusal(row, quoted(word)).message);
    }
    return number;
  }
}

const isTitle = (words: readonly string[]): boolean =>
  words.some((word) => /^[\p{L}#]/u.test(word)) &&
  words.filter((word) => DECIMAL.test(word)).length <= words.length / 2;

/** An empty cell within a player's three would shift the numbers after it. Between tabs it is only padding. */
function checkCells(row: Row): void {
  const filled: string[] = [];
  let gap = false;
  for (const cell of row.cells.map((each) => each.trim())) {
    if (cell === '') gap ||= filled.length % 3 !== 0;
    else if (gap) throw refusal(row, 'an empty cell between its numbers: give x, y and z for every player');
    else filled.push(cell);
  }
  if (filled.length === 1 || !filled.some((cell) => /\s/.test(cell))) return;
  const words = row.cells.join(row.separator).split(/\s+/);
  const word = quoted(words.find((each) => each.includes(row.separator)) ?? '');
  throw refusal(row, `${word} and also spaces between numbers: use one kind of separator, and numbers like -12.5`);
}

function checkHeadings(row: Row, columns: number): void {
  const headings = (row.cells.length > 1 ? row.cells : row.cells[0].split(/\s+/)).filter((cell) => cell.trim() !== '');
  const axes = headings.map((heading) => AXIS.exec(heading)?.[0].toLowerCase());
  if (headings.length !== columns || !axes.some(Boolean)) return;
  const wrong = axes.findIndex((axis, column) => axis !== 'xyz'[column % 3]);
  if (wrong < 0) return;
  const problem = `the column ${quoted(headings[wrong])} where ${'xyz'[wrong % 3]} belongs`;
  throw refusal(row, `${problem}: keep only x, y and z of each player, in that order`);
}

const quoted = (word: string): string => `"${printable(word.slice(0, 24))}"`;

const refusal = ({ line }: Row, what: string): Error => new Error(`line ${line} has ${what}`);
