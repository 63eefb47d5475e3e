import { existsSync, readFileSync } from 'node:fs';
import { sharedPath } from '../support/shared';

/** What independent tools found in each file of a folder of the corpus. Without the corpus, one row for jest to skip. */
export function corpusIndex(folder: string): { file: string; path: string; expected: Record<string, string> }[] {
  const index = sharedPath('corpus/INDEX.tsv');
  if (!existsSync(index)) return [{ file: folder, path: '', expected: {} }];
  return readFileSync(index, 'utf8')
    .split('\n')
    .map((line) => line.split('\t'))
    .filter(([file]) => file.startsWith(`${folder}/`))
    .map((row) => ({
      file: row[0],
      path: sharedPath('corpus', row[0]),
      expected: Object.fromEntries(row[6].split(' ').map((pair) => pair.split('='))),
    }));
}
