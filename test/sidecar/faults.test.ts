import { Writable } from 'node:stream';
import { makeLogger } from '../../src/cli/log';
import { Mesh } from '../../src/mesh';
import { Simulation } from '../../src/sim';
import { expectPlaying, startDuel } from '../sim/duel';

afterEach(() => jest.restoreAllMocks());

test('a bug in the mesh, and one in leaving it, are logged with their stacks, and the match goes on', () => {
  const sim = new Simulation({ seed: 1 });
  const { mover, watcher } = startDuel(sim, { fps: 40 });
  for (const method of ['observe', 'close'] as const) {
    jest.spyOn(Mesh.prototype, method).mockImplementation(function faulty() {
      throw new TypeError(`in ${method}`);
    });
  }
  sim.run(500);
  expectPlaying(sim, mover, watcher);

  const logged = (logFormat: 'text' | 'json'): string[] => {
    const lines: string[] = [];
    const stream = new Writable({ write: (line, _, done) => (lines.push(String(line)), done()) });
    const log = makeLogger({ logLevel: 'error', logFormat }, stream);
    for (const { level, message, code, stack } of watcher.events) log(level, message, { code, stack });
    return lines;
  };
  expect(logged('text')).toEqual([
    expect.stringMatching(/in observe.*\n +at .*faulty/),
    expect.stringMatching(/in close.*\n +at .*faulty/),
  ]);
  expect(JSON.parse(logged('json')[0])).toMatchObject({ code: 'fault', stack: expect.stringContaining('faulty') });
});
