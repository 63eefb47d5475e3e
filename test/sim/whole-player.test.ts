// What travels with a position, and which positions travel at all.

import { Arena } from '../../src/arena';
import { measureLag } from '../../src/lag';
import type { Frame, Script } from '../../src/player';
import { EMPTY_ENTITY, Legs } from '../../src/q3proto';
import { bothWays, type Participant, type Simulation, simulate } from '../../src/sim';
import { PeerLegs } from '../../src/sidecar/scene/peer-legs';
import { lagOver, startDuel } from './duel';

const numberOf = (legsAnim: number) => legsAnim & ~Legs.RESTART_BIT;

/** Runs forwards and back, jumps and ducks, 400 ms each. */
const KEYS = [{ forward: 127 }, { forward: -127 }, {}, { up: 127 }, {}, {}, { up: -127 }, { up: -127, forward: 127 }];

function changesOf(sim: Simulation, player: Participant, legsIn: (frame: Frame) => number | undefined) {
  const changes: { at: number; legsAnim: number }[] = [];
  player.on.frame = (frame) => {
    const legsAnim = legsIn(frame);
    if (legsAnim !== undefined && legsAnim !== changes.at(-1)?.legsAnim) changes.push({ at: sim.now, legsAnim });
  };
  return changes;
}

test("a peer's legs start each animation once, at most a frame behind its position", () => {
  simulate({ seed: 1 }, (sim) => {
    const { mover, watcher } = startDuel(sim, { predicts: true });
    const { reactionMs } = lagOver(sim, { mover, watcher }, 2000);
    const start = sim.now;
    mover.game.script = () => ({ yaw: Arena.duel[0].yaw, ...KEYS[Math.floor((sim.now - start) / 400) % KEYS.length] });
    sim.run(200);
    const drawn = (frame: Frame) => frame.entities.find(({ state }) => state.number === mover.game.clientNum)?.state;
    const own = changesOf(sim, mover, ({ ps }) => ps.legsAnim);
    const seen = changesOf(sim, watcher, (frame) => drawn(frame)?.legsAnim);
    sim.run(2600);
    expect(drawn(watcher.game.frame!)?.solid).toBe(0x30180f);
    sim.run(3400);

    expect(seen.map(({ legsAnim }) => legsAnim)).toEqual(own.map(({ legsAnim }) => legsAnim));
    expect(own.map(({ legsAnim }) => numberOf(legsAnim))).toEqual(
      expect.arrayContaining([Legs.RUN, Legs.RUN_BACK, Legs.JUMP, Legs.LAND, Legs.IDLE_DUCKED, Legs.WALK_DUCKED]),
    );
    // The sender's own frame shows its keys a frame after it has read them.
    expect(Math.max(...seen.slice(1).map(({ at }, n) => at - own[n + 1].at))).toBeLessThanOrEqual(reactionMs + 8 + 1);
  });
});

test('a crouch that the server does not bear out, or a number that is no movement, is not shown', () => {
  const legs = new PeerLegs();
  const standing = { ...EMPTY_ENTITY, legsAnim: Legs.IDLE, solid: 0x40180f };
  const shown = (legsAnim: number) => {
    const entity = { ...standing };
    legs.check({ legsAnim, ducked: legsAnim === Legs.IDLE_DUCKED }, standing, 100);
    legs.dress(entity, { legsAnim, ducked: legsAnim === Legs.IDLE_DUCKED });
    return entity.legsAnim;
  };
  expect([1, 99, Legs.RUN].map(shown)).toEqual([Legs.IDLE, Legs.IDLE, Legs.RUN]);
  expect(Array(5).fill(Legs.IDLE_DUCKED).map(shown)).toEqual([
    ...Array(3).fill(Legs.IDLE_DUCKED),
    Legs.IDLE,
    Legs.IDLE,
  ]);
});

test('a strafing player sends under a third of its frames, and is seen as soon', () => {
  simulate({ seed: 2 }, (sim) => {
    const duel = startDuel(sim);
    const route = sim.route(duel.mover, duel.watcher);
    const before = route.sent.packets;
    const { displayLagMs, reactionMs, badShare } = lagOver(sim, duel, 3700);
    expect(route.sent.packets - before).toBeLessThan((4 * 125) / 3);
    expect([displayLagMs < 9, reactionMs < 11, badShare]).toEqual([true, true, 0]);
  });
});

test.each([15, 30])('a game at %i fps sees a peer sooner, and as smoothly', (fps) => {
  const { plain, meshed } = bothWays({ seed: 3 }, (sim) => lagOver(sim, startDuel(sim, {}, { fps }), 6000));
  expect(meshed.displayLagMs).toBeLessThan(plain.displayLagMs / 4);
  expect(meshed.badShare).toBeLessThanOrEqual(plain.badShare);
});

test('two who shove each other along are seen as soon as any', () => {
  simulate({ seed: 4 }, (sim) => {
    const script: Script = ({ ps: { origin } }) => {
      const goal = Math.floor(sim.now / 2500) % 2 ? 350 : -350;
      return { forward: 127, yaw: (Math.atan2(-origin[1], goal - origin[0]) * 180) / Math.PI };
    };
    const [a, b, bystander] = [20, -60, 300].map((y) =>
      sim.join({
        name: `at${y}`,
        records: true,
        start: { origin: [0, y, 24], yaw: y > 100 ? 270 : 0 },
        ...(y < 100 && { script }),
      }),
    );
    sim.run(8500);
    for (const mover of [a, b]) {
      const { displayLagMs, badShare } = measureLag(bystander.recording, mover.recording, {
        fromMs: 3500,
        toMs: 8000,
      })!;
      expect([displayLagMs < 15, badShare < 0.01]).toEqual([true, true]);
    }
  });
});
