import { Arena } from '../../src/arena';
import { mean } from '../../src/common';
import { type Script, strafe } from '../../src/player';
import { HEADER_BYTES, type Participant, type Simulation, simulate } from '../../src/sim';

const PEERS = 6;

/** A sender at 125 fps, whose aim shakes so that no pose can be guessed. It wants 100 kbit/s for each peer. Half of the peers look at it, and half look away. */
function crowd(sim: Simulation, maxUpload: number) {
  const run = strafe(sim.random);
  let pitch = 5;
  const script: Script = (frame) => ({ ...run(frame), pitch: (pitch = -pitch) });
  const sender = sim.join({ name: 'sender', start: Arena.duel[0], script, sidecar: { maxUpload } });
  const peers = Array.from({ length: PEERS }, (_, i) => {
    const [x, y, z] = Arena.duel[1].origin;
    const start = { origin: [x + 120 * ((i >> 1) - 1), y - 120 * (i % 2), z] as const, yaw: i % 2 === 0 ? 270 : 90 };
    return sim.join({ name: `peer${i}`, start, fps: 20, script: () => ({ yaw: start.yaw }) });
  });
  return { sender, peers };
}

const routesFrom = (sim: Simulation, sender: Participant) => [
  sender.routes.up,
  ...sim.players.filter((other) => other !== sender).map((peer) => sim.route(sender, peer)),
];

test('no second exceeds --max-upload, and peers who look at us get most of it', () => {
  simulate({ seed: 1 }, (sim) => {
    const { sender, peers } = crowd(sim, 300);
    const sent: { at: number; bits: number }[] = [];
    for (const route of routesFrom(sim, sender)) {
      route.hook = (datagram) => (sent.push({ at: sim.now, bits: 8 * (datagram.length + HEADER_BYTES) }), datagram);
    }
    sim.run(3000);
    const before = peers.map((peer) => sim.route(sender, peer).sent.packets);
    sim.run(2000);

    const inSecondFrom = (start: number) =>
      sent.reduce((sum, { at, bits }) => sum + (at >= start && at <= start + 1000 ? bits : 0), 0);
    const most = Math.max(...sent.map(({ at }) => inSecondFrom(at)));
    expect(most).toBeLessThanOrEqual(300_000);
    expect(most).toBeGreaterThan(250_000);

    expect(peers.every((peer) => peer.isMeshedWith(sender))).toBe(true);
    const rates = peers.map((peer, i) => (sim.route(sender, peer).sent.packets - before[i]) / 2);
    const [looking, away] = [0, 1].map((side) => rates.filter((_, i) => i % 2 === side));
    expect(Math.min(...looking)).toBeGreaterThan(2 * Math.max(...away));
    expect(Math.min(...away)).toBeGreaterThan(10);
  });
});

// At 25 ms each way the last packet that can count for a frame leaves just as a snapshot arrives.
test.each([1, 2, 3])('on a free line, the spacing of our own packets never passes for a queue (seed %i)', (seed) => {
  simulate({ seed }, (sim) => {
    const { sender, peers } = crowd(sim, 1000);
    sim.run(5000);
    const sent = () => peers.reduce((sum, peer) => sum + sim.route(sender, peer).sent.packets, 0);
    const before = sent();
    sim.run(2000);
    expect(sent() - before).toBeGreaterThan(0.95 * 2 * 125 * PEERS);
  });
});

test("a server's uneven ping does not thin the poses while the trips to peers stay fast", () => {
  simulate({ seed: 4 }, (sim) => {
    const { sender, peers } = crowd(sim, 1000);
    sim.run(5000);
    const sent = () => peers.reduce((sum, peer) => sum + sim.route(sender, peer).sent.packets, 0);
    const before = sent();
    for (let turn = 0; turn < 6; turn++) {
      sender.changeLink({ delayMs: turn % 2 ? 25 : 35 });
      sim.run(700);
    }
    expect(sent() - before).toBeGreaterThan(0.9 * 4.2 * 125 * PEERS);
  });
});

test('a raised limit serves all peers at the full rate as soon as they are linked', () => {
  simulate({ seed: 3 }, (sim) => {
    const { sender, peers } = crowd(sim, 5000);
    sim.until(() => peers.every((peer) => peer.isMeshedWith(sender)));
    sim.run(100);
    const before = peers.map((peer) => sim.route(sender, peer).sent.packets);
    sim.run(400);
    for (const [i, peer] of peers.entries()) {
      expect(sim.route(sender, peer).sent.packets - before[i]).toBeGreaterThanOrEqual(49);
    }
  });
});

test('on a link of half that rate, the ping to the server rises by at most 10%', () => {
  const [limitKbit, linkKbit, pingMs] = [800, 400, 50];
  simulate({ seed: 2 }, (sim) => {
    const { sender } = crowd(sim, limitKbit);
    const waits: number[] = [];
    let bits = 0;
    let idleAt = 0;
    for (const route of routesFrom(sim, sender)) {
      route.hook = (datagram) => {
        const size = 8 * (datagram.length + HEADER_BYTES);
        if (route === sender.routes.up) waits.push(Math.max(0, idleAt - sim.now));
        bits += size;
        idleAt = Math.max(idleAt, sim.now) + size / linkKbit;
        sim.after(idleAt - sim.now + route.conditions.delayMs!, () => route.deliver(datagram));
        return undefined;
      };
    }
    sim.run(6000);
    waits.length = bits = 0;
    sim.run(10_000);
    expect(mean(waits)).toBeLessThan(0.1 * pingMs);
    expect(bits / 10_000).toBeGreaterThan(0.6 * linkKbit);
  });
});
