import { mean } from '../../src/common';
import { bothWays, type Participant, simulate, type Simulation } from '../../src/sim';
import { expectPlaying, said, type Settings, startDuel } from './duel';

/** Lets the game's frames slide through those of the server, so that no figure rests on a lucky phase. */
const DRIFT_PPM = 2000;
const FRAME_MS = 8;
const SNAPSHOT_MS = 50;

function join(sim: Simulation, tripMs: number, settings: Settings = {}): Participant {
  const player = sim.join({ name: 'a', link: { delayMs: tripMs / 2 }, sidecar: { mesh: false }, ...settings });
  expectPlaying(sim, player);
  return player;
}

describe("on the server's scoreboard", () => {
  const measure = (sidecars: boolean, fps: number, tripMs: number) =>
    simulate({ seed: 1, sidecars, server: { fps } }, (sim) => {
      const player = join(sim, tripMs, { driftPpm: DRIFT_PPM, userinfo: { snaps: `${fps}` } });
      sim.run(2500);
      const sentAt = new Map<number, number>();
      player.on.frame = ({ time }) => sentAt.set(time, sim.now + FRAME_MS);
      sim.run(500);
      const { level, clients } = sim.server;
      const [pings, ages]: number[][] = [[], []];
      const runFrame = level.runFrame.bind(level);
      level.runFrame = (time) => {
        pings.push(clients[0].channel.ping.ms);
        ages.push(sim.now - tripMs / 2 - sentAt.get(level.avatars[0]!.usercmd.serverTime)!);
        runFrame(time);
      };
      const before = player.routes.up.sent.packets;
      sim.run(4000);
      return { ping: mean(pings), usercmdAge: mean(ages), packets: (player.routes.up.sent.packets - before) / 4 };
    });

  test.each([...[5, 20, 33, 45, 60, 120].map((ms) => [20, ms]), ...[12, 20, 60].map((ms) => [40, ms])])(
    'at sv_fps %i and %i ms, the ping is no higher, and costs neither freshness nor packets',
    (fps, tripMs) => {
      const [plain, relayed] = [false, true].map((sidecars) => measure(sidecars, fps, tripMs));
      expect(relayed.ping).toBeLessThanOrEqual(plain.ping);
      // Evenly spaced, 63 packets a second would give this.
      expect(relayed.usercmdAge).toBeLessThan(8);
      expect(relayed.packets).toBeLessThanOrEqual(63.5);
    },
  );
});

describe("the game's own", () => {
  const play = (tripMs: number, settings: Settings) =>
    simulate({ seed: 1 }, (sim) => {
      const player = join(sim, tripMs, settings);
      sim.run(5000);
      return { highest: Math.max(...player.game.ping.recent), advice: said(player, 'game-ping') };
    });

  test.each([
    [333, 200],
    [125, 300],
  ])('at %i fps and %i ms it reads 999, and the advice that is given once mends it', (fps, tripMs) => {
    const { highest, advice } = play(tripMs, { fps });
    expect([highest, advice.length]).toEqual([999, 1]);
    const maxPackets = Number(/cl_lanForcePackets 0; cl_maxpackets (\d+)$/.exec(advice[0])![1]);
    const advised = play(tripMs, { fps, maxPackets });
    expect(advised.highest).toBeLessThan(tripMs + 50);
    expect(advised.advice).toEqual([]);
  });

  test('while we insert, it is true with each new playerstate, and then ages until the next', () => {
    const { plain, meshed } = bothWays({ seed: 1 }, (sim) => startDuel(sim).watcher.game.ping.recent);
    expect(Math.min(...meshed)).toBeLessThanOrEqual(Math.min(...plain));
    expect(Math.max(...meshed)).toBeLessThanOrEqual(Math.max(...plain) + SNAPSHOT_MS);
  });

  test('where it is true, nothing is said', () => {
    expect(play(150, {}).advice).toEqual([]);
  });
});
