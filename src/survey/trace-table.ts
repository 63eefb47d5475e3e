// Splits a trace into rows and cells, as a spreadsheet would.

import { CsvError, type Options, parse } from 'csv-parse/sync';

/** Far more than the most players take. */
const MAX_LINE_BYTES = 65536;
const MAX_CELLS = 4096;
/** The separator is chosen by this many rows. */
const FIRST_ROWS = 32;
/** The comma comes last, as it may also stand within a number. */
const SEPARATORS = [';', '\t', ','];
const NUMERIC = /^\s*[+-]?[.,]?\d/;

export interface Row {
  /** From 1. */
  readonly line: number;
  readonly cells: readonly string[];
  readonly separator: string;
}

const TABLE: Options = {
  bom: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
  max_record_size: MAX_LINE_BYTES,
  ignore_last_delimiters: MAX_CELLS,
};

export function readTable(bytes: Buffer, take: (row: Row) => void): void {
  const separator = SEPARATORS.find((each) => partsNumbers(bytes, each)) ?? ',';
  let line = 0;
  try {
    parse(bytes, {
      ...TABLE,
      delimiter: separator,
      on_record: (cells, { lines }) => void take({ line: (line = lines), cells, separator }),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const problem =
      error.code === 'CSV_MAX_RECORD_SIZE'
        ? `more than ${MAX_LINE_BYTES} bytes`
        : 'a quotation mark that is not closed';
    throw new Error(`line ${line + 1} has ${problem}`, { cause: error });
  }
}

function partsNumbers(bytes: Buffer, delimiter: string): boolean {
  const head = bytes.subarray(0, MAX_LINE_BYTES);
  const rows = parse(head, { ...TABLE, delimiter, to: FIRST_ROWS, skip_records_with_error: true });
  return rows.some((cells) => cells.filter((cell) => NUMERIC.test(cell)).length > 1);
}
