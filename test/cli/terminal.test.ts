import { Writable } from 'node:stream';
import { liveLine } from '../../src/cli/live-line';
import { Terminal } from '../../src/cli/terminal';
import { because, gaining } from '../../src/sidecar/report/outlook';
import { type Status, StatusModel } from '../../src/status';
import { peer } from '../status/example';

describe('the live line', () => {
  const idle = new StatusModel().sample('192.0.2.1:27960', undefined, [], 0);
  const named = (text: string) => ({ text, runs: [] });
  const playing: Status = {
    ...idle,
    connected: true,
    server: { ...idle.server, name: named('The Longest Yard, all day'), pingMs: 52 },
    state: gaining(93),
    peers: [peer(1, 'bob'), peer(2, 'carol', because('room'))],
    lag: { serverMs: 113, meshMs: 20, gainMs: 93 },
  };

  test.each<[Status, string]>([
    [idle, '192.0.2.1:27960 | waiting for the game'],
    [playing, 'The Longest Yard, all day | ping 52 ms | 1 of 2 peers about 93 ms sooner'],
    [{ ...playing, state: because('alone') }, 'The Longest Yard, all day | ping 52 ms | nobody else has q3mesh'],
    [{ ...playing, state: because('spectating') }, 'The Longest Yard, all day | ping 52 ms | you are spectating'],
  ])('says what matters: %#', (status, line) => expect(liveLine(status, 100)).toBe(line));

  test('shortens the name first, and always fits', () => {
    expect(liveLine(playing, 63)).toBe('The Longest Yard | ping 52 ms | 1 of 2 peers about 93 ms sooner');
    for (let width = 0; width < 90; width++) expect(liveLine(playing, width).length).toBeLessThanOrEqual(width);
  });
});

describe('the terminal', () => {
  /** The rows that a terminal would show. */
  const rowsOf = (output: string) =>
    output.split('\n').map((row) =>
      row
        .split('\r')
        .reduce((under, over) => over + under.slice(over.length))
        .trimEnd(),
    );

  test('keeps one line below the log, and leaves only the log behind', () => {
    let output = '';
    const screen = new Writable({ write: (chunk, _, done) => ((output += chunk), done()) });
    const terminal = new Terminal(screen, { columns: 40 });
    terminal.show('a rather long live line');
    terminal.write('first\n');
    terminal.show('short');
    expect(rowsOf(output)).toEqual(['first', 'short']);

    output += '^C';
    terminal.endLiveLine();
    terminal.show('too late');
    terminal.write('end\n');
    expect(rowsOf(output)).toEqual(['first', 'end', '']);
  });

  test('queues no live lines while it is paused', () => {
    const paused = new Writable({ write: () => {} });
    const terminal = new Terminal(paused, {});
    for (let second = 0; second < 100; second++) terminal.show(`ping ${second}`);
    expect(paused.writableLength).toBe('ping 0'.length);
  });
});
