// A usercmd that never reaches the server is a step that the game has predicted in vain.

import { Arena } from '../../src/arena';
import type { Script } from '../../src/player';
import { simulate } from '../../src/sim';
import { Button } from '../../src/q3proto';
import { expectPlaying, type Settings } from './duel';

const OUTAGES = 12;
const circling =
  (buttons = 0): Script =>
  ({ time }) => ({ forward: 127, yaw: (time * 0.36) % 360, buttons });

/** How many of the game's usercmds the server never ran. */
function lostUsercmds(sidecars: boolean, outageMs: number, settings: Settings): number {
  return simulate({ seed: 1, sidecars }, (sim) => {
    const player = sim.join({ name: 'runner', start: Arena.duel[0], script: circling(), ...settings });
    expectPlaying(sim, player);
    sim.run(500);
    const { level } = sim.server;
    const run = jest.spyOn(level, 'runUsercmd');
    const made = new Set<number>();
    player.on.usercmds = (usercmds) => made.add(usercmds.at(-1)!.serverTime);
    for (let outage = 0; outage < OUTAGES; outage++) {
      sim.run(sim.random.between(150, 200));
      player.routes.up.change({ cut: true });
      sim.run(outageMs);
      player.routes.up.restore();
    }
    player.on.usercmds = undefined;
    sim.run(200);
    const first = run.mock.calls[0][1].serverTime;
    for (const [, { serverTime }] of run.mock.calls) made.delete(serverTime);
    return [...made].filter((time) => time > first).length;
  });
}

// Each outage is just short of the length that the plain game cannot survive even with luck.
test.each<[string, number, Settings]>([
  ['stock settings', 79, {}],
  ['the trigger held', 79, { script: circling(Button.ATTACK) }],
  ['60 fps', 95, { fps: 60 }],
  ['333 fps and the trigger held', 65, { fps: 333, script: circling(Button.ATTACK) }],
  ['cl_packetdup 3', 159, { packetDup: 3 }],
  ['cl_lanForcePackets 0 and cl_maxpackets 15', 143, { maxPackets: 15 }],
  ['a server next door', 79, { link: { delayMs: 2 } }],
])('with %s, outages of %i ms on the uplink cost no usercmd', (_, outageMs, settings) => {
  expect(lostUsercmds(true, outageMs, settings)).toBe(0);
});

test('the plain game survives 39 ms and not 81', () => {
  expect(lostUsercmds(false, 39, {})).toBe(0);
  expect(lostUsercmds(false, 81, {})).toBeGreaterThanOrEqual(OUTAGES);
});
