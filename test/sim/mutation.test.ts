// Valid datagrams, damaged, on each of a sidecar's three sockets. `simulate` fails on any exception or broken rule.

import fc from 'fast-check';
import { type Route, simulate, type Simulation } from '../../src/sim';
import { type Duel, expectMesh, expectPlaying, framesOver, joinDuel, startDuel } from './duel';

const LIGHT = { fps: 60 };

type Mutation = (datagram: Buffer) => Buffer;

const place = fc.nat(2000);
const junk = fc.uint8Array({ minLength: 1, maxLength: 40 });
const mutation: fc.Arbitrary<Mutation> = fc.oneof(
  fc.tuple(place, fc.integer({ min: 1, max: 255 })).map(([at, bits]) => (datagram: Buffer) => {
    const copy = Buffer.from(datagram);
    copy[at % copy.length] ^= bits;
    return copy;
  }),
  place.map((at) => (datagram: Buffer) => datagram.subarray(0, at % datagram.length)),
  junk.map((bytes) => (datagram: Buffer) => Buffer.concat([datagram, bytes])),
  fc.tuple(place, junk).map(([at, bytes]) => (datagram: Buffer) => {
    const cut = at % datagram.length;
    return Buffer.concat([datagram.subarray(0, cut), bytes, datagram.subarray(cut)]);
  }),
);
const mutations = fc.array(mutation, { minLength: 20, maxLength: 60 });
const framing = fc.constantFrom('legacy' as const, 'checksum' as const);

/** Ahead of each datagram, a damaged copy arrives. */
function damage(route: Route, list: readonly Mutation[]): void {
  let count = 0;
  route.hook = (datagram) => {
    route.deliver(list[count++ % list.length](datagram));
    return datagram;
  };
}

const check = <T>(property: fc.IProperty<T>, numRuns: number): void =>
  fc.assert(property, { seed: 1, numRuns, endOnFailure: true });

test('damaged mesh packets change nothing on the screen', () => {
  const screen = (list: readonly Mutation[] | undefined): unknown =>
    simulate({ seed: 1 }, (sim) => {
      const { mover, watcher } = startDuel(sim, LIGHT);
      if (list) damage(sim.route(mover, watcher), list);
      return framesOver(sim, watcher, 1500).map(({ time, entities }) => [time, entities.map(({ origin }) => origin)]);
    });
  const undisturbed = screen(undefined);
  check(
    fc.property(mutations, (list) => void expect(screen(list)).toEqual(undisturbed)),
    3,
  );
});

test('damaged mesh packets do not keep a link from forming', () => {
  check(
    fc.property(fc.nat(), mutations, (seed, list) => {
      simulate({ seed }, (sim) => {
        const { mover, watcher } = joinDuel(sim, LIGHT);
        damage(sim.route(mover, watcher), list);
        damage(sim.route(watcher, mover), list);
        expectMesh(sim, watcher);
      });
    }),
    4,
  );
});

// The game's protocol has no integrity check. Damage that happens to parse can end the plain game too, so what is
// asked of the sidecar is that it survives, passes on only what it was given, and serves the next connection.
describe.each(['down', 'toSidecar'] as const)('damaged game packets on the route %s', (name) => {
  function endure(sim: Simulation, { mover, watcher }: Duel, list: readonly Mutation[]): void {
    const route = watcher.routes[name];
    damage(route, list);
    sim.run(1000);
    route.hook = undefined;
    watcher.restartGame();
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
  }

  test.each([
    ['while connecting', joinDuel],
    ['in mid-play', startDuel],
  ])('%s', (_, begin) => {
    check(
      fc.property(fc.nat(), framing, mutations, (seed, framing, list) => {
        simulate({ seed, server: { framing } }, (sim) => endure(sim, begin(sim, { fps: 30 }), list));
      }),
      6,
    );
  });
});
