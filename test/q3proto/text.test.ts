import fc from 'fast-check';
import {
  atoi,
  configstringCommands,
  Configstrings,
  EMPTY_ENTITY,
  evaluateTrajectory,
  filterText,
  infoEntries,
  infoGet,
  infoSet,
  isConnectionless,
  printable,
  readConnectionless,
  tokenize,
  TrType,
  writeConnect,
  writeConnectionless,
} from '../../src/q3proto';
import { compress, decompress } from '../../src/q3proto/adaptive-huffman';
import { mutation, SEEDED } from './arbitraries';

describe('text', () => {
  test.each([
    ['  say\t"a  b"c ""', ['say', 'a  b', 'c', '']],
    ['a"b c', ['a', 'b c']],
    ['a//b c', ['a']],
    ['a/* b */c/d /* e', ['a', 'c/d']],
    ['"http://x" \\y', ['http://x', '\\y']],
  ])('tokenizes %j', (line, tokens) => expect(tokenize(line)).toEqual(tokens));

  test('filters and parses as the engine does', () => {
    expect(filterText('100% \xe9\x7f')).toBe('100. .\x7f');
    expect(['4 token', ' -12x', 'x1', '', '0x10'].map(atoi)).toEqual([4, -12, 0, 0, 0]);
  });

  test('leaves nothing that steers a terminal', () => {
    expect(printable('^1Red^7\x1b[2J\x9b\u202e\nnext\n')).toBe('Red?[2J?? next');
  });

  test('reads and edits info strings', () => {
    expect(infoEntries('a\\1\\b\\\\c')).toEqual([
      ['a', '1'],
      ['b', ''],
    ]);
    expect(['NAME', 'x', 'none'].map((key) => infoGet('\\name\\x\\Name\\y\\x\\z', key))).toEqual(['x', 'z', '']);
    expect(infoSet('\\a\\1\\B\\2\\c\\3\\b\\4', 'b', '9')).toBe('\\a\\1\\B\\9\\c\\3');
    expect(infoSet('n\\x', 'c2', '4')).toBe('n\\x\\c2\\4');
    expect(infoSet('\\a\\1\\b\\2', 'a', '')).toBe('\\b\\2');
    expect(infoSet('', 'a', '1')).toBe('\\a\\1');
  });
});

describe('connectionless packets', () => {
  test('have a command, arguments and a body', () => {
    const packet = writeConnectionless('connectResponse -5 "a b"\nline\n\0junk');
    expect(isConnectionless(packet)).toBe(true);
    expect(isConnectionless(packet.subarray(0, 3))).toBe(false);
    expect(readConnectionless(packet)).toEqual({ command: 'connectresponse', args: ['-5', 'a b'], body: 'line\n' });
  });

  test("compress connect to the engine's bytes", () => {
    const packet = writeConnect('\\name\\aa');
    expect(packet.subarray(12).toString('hex')).toBe('000a4474b08b216cc79403');
    expect(readConnectionless(packet).args).toEqual(['\\name\\aa']);
    expect(readConnectionless(packet.subarray(0, 16))).toEqual({ command: 'connect', args: [], body: '' });
  });

  test('decompress to whatever was compressed', () => {
    const input = fc.oneof(...[3, 255].map((max) => fc.uint8Array({ max, maxLength: 1000, size: 'max' })));
    fc.assert(
      fc.property(input, (bytes) => decompress(compress(bytes)).equals(bytes)),
      SEEDED,
    );
  });

  test('are read without throwing, however damaged', () => {
    const packet = writeConnect('\\name\\somebody\\rate\\25000\\challenge\\-12345');
    fc.assert(
      fc.property(mutation, (mutate) => typeof readConnectionless(mutate(packet)).command === 'string'),
      { ...SEEDED, numRuns: 300 },
    );
  });
});

describe('configstrings', () => {
  test.each([
    [0, 'cs'],
    [999, 'cs'],
    [1000, 'bcs0 bcs2'],
    [1998, 'bcs0 bcs2'],
    [1999, 'bcs0 bcs1 bcs2'],
  ])('of %i characters travel as %s', (length, names) => {
    const text = 'ab //'.repeat(400).slice(0, length);
    const commands = configstringCommands(7, text);
    expect(commands.map((command) => tokenize(command)[0]).join(' ')).toBe(names);

    const strings = new Configstrings();
    commands.forEach((command, i) => {
      expect(strings.assembling).toBe(i > 0);
      expect(strings.apply(command)).toBe(i === commands.length - 1 ? 7 : undefined);
    });
    expect([strings.get(7), strings.assembling, strings.usedChars]).toEqual([text, false, length ? length + 2 : 1]);
  });

  test('ignore other commands, bad indexes, stray pieces and endless ones', () => {
    const strings = new Configstrings();
    const commands = [
      'print "x"',
      'cs 1024 "x"',
      'cs -1 "x"',
      'bcs2 1 "x"',
      ...configstringCommands(1, 'x'.repeat(8192)),
    ];
    expect(commands.map((command) => strings.apply(command))).toEqual(commands.map(() => undefined));
    expect(strings.usedChars).toBe(1);
  });
});

test.each([
  ['INTERPOLATE', 1500, [1, 2, 3]],
  ['LINEAR', 1500, [51, 2, 103]],
  ['LINEAR_STOP', 9000, [201, 2, 403]],
  ['LINEAR_STOP', 0, [1, 2, 3]],
  ['SINE', 1500, [101, 2, 203]],
  ['GRAVITY', 1500, [51, 2, 3]],
] as const)('evaluates a %s trajectory at %i', (type, time, position) => {
  const line = { trTime: 1000, trDuration: 2000, trBase: [1, 2, 3], trDelta: [100, 0, 200] } as const;
  expect(evaluateTrajectory({ ...EMPTY_ENTITY.pos, ...line, trType: TrType[type] }, time)).toEqual(position);
});
