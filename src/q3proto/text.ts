// Quake's conventions for text: the wire filter, command lines and info strings.

/** What the engine does to every string in a message. A NUL would end the string early, so it goes the same way. */
export function filterText(text: string): string {
  return text.replace(/[%\0\x80-\uffff]/g, '.');
}

/** A line comment, a block comment, a quoted token, or a bare token. */
const LEXEME = /\/\/.*|\/\*.*?(?:\*\/|$)|"([^"]*)"?|((?:(?!\/[/*])[^\0- "])+)/gs;

/** Splits a command line as the engine does. Quotes have no escapes. */
export function tokenize(line: string): string[] {
  const tokens: string[] = [];
  for (const [, quoted, bare] of line.matchAll(LEXEME)) {
    const token = (quoted ?? bare) as string | undefined;
    if (token !== undefined) tokens.push(token);
  }
  return tokens;
}

export function atoi(text: string): number {
  return parseInt(text, 10) | 0;
}

/** One line without colour codes or control characters, so that a stranger's text cannot steer a terminal. */
export function printable(text: string): string {
  return text
    .replace(/\^[0-9a-z]/gi, '')
    .replace(/[\t\r\n]+/g, ' ')
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '?')
    .trim();
}

export function infoEntries(info: string): [string, string][] {
  const parts = info.replace(/^\\/, '').split('\\');
  const entries: [string, string][] = [];
  for (let i = 0; i + 1 < parts.length; i += 2) entries.push([parts[i], parts[i + 1]]);
  return entries;
}

const sameKey = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** The first value of a key in any letter case, or '' if there is none. */
export function infoGet(info: string, key: string): string {
  for (let start = info.startsWith('\\') ? 1 : 0; ;) {
    const middle = info.indexOf('\\', start);
    if (middle < 0) return '';
    const end = info.indexOf('\\', middle + 1);
    if (middle - start === key.length && sameKey(info.slice(start, middle), key)) {
      return info.slice(middle + 1, end < 0 ? undefined : end);
    }
    if (end < 0) return '';
    start = end + 1;
  }
}

/** Replaces a key's value where it stands, or appends it. An empty value removes the key. */
export function infoSet(info: string, key: string, value: string): string {
  const entries = infoEntries(info);
  const first = entries.findIndex(([other]) => sameKey(other, key));
  const kept = entries.filter(([other]) => !sameKey(other, key));
  if (value !== '' && first < 0) kept.push([key, value]);
  else if (value !== '') kept.splice(first, 0, [entries[first][0], value]);
  const lead = kept.length > 0 && (info === '' || info.startsWith('\\')) ? '\\' : '';
  return lead + kept.flat().join('\\');
}
