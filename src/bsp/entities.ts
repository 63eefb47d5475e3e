import type { MapEntity } from './types';

const TOKEN = /\/\/.*|"([^"]*)"?|\S+/g;

/** Reads `{ "key" "value" … }` blocks. Nothing depends on them in a match, so stray words are skipped. */
export function parseEntities(text: string): MapEntity[] {
  const entities: MapEntity[] = [];
  let words: string[] = [];
  for (const [token, quoted] of text.split('\0', 1)[0].matchAll(TOKEN)) {
    if (token === '}') entities.push(paired(words));
    if (token === '{' || token === '}') words = [];
    else if (!token.startsWith('//')) words.push(quoted ?? token);
  }
  return entities;
}

function paired(words: readonly string[]): MapEntity {
  const pairs = Array.from(
    { length: words.length >> 1 },
    (_, i) => [words[i * 2].toLowerCase(), words[i * 2 + 1]] as const,
  );
  // Reversed, because the game takes the first of two equal keys.
  return Object.fromEntries(pairs.reverse());
}
