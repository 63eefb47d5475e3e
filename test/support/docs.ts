import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(__dirname, '../..');

export interface Block {
  /** The page and the line of its fence. */
  readonly place: string;
  readonly language: string;
  readonly code: string;
}

const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter((path) =>
  path.endsWith('.md'),
);

/** The fenced blocks of the README and the docs. */
export const BLOCKS: Block[] = PAGES.flatMap((page) => {
  const text = readFileSync(join(ROOT, page), 'utf8');
  return [...text.matchAll(/^( *)```(\w*)\n([^]*?)^\1```/gm)].map(({ index, 2: language, 3: code }) => ({
    place: `${page}:${text.slice(0, index).split('\n').length}`,
    language,
    code,
  }));
});

export const isJestTest = ({ language, code }: Block): boolean => language === 'js' && /^test\(/m.test(code);
