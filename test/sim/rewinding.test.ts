import { measureLag } from '../../src/lag';
import type { Script } from '../../src/player';
import { type Participant, simulate, type Simulation, type SimulationOptions } from '../../src/sim';
import { FAULTS } from '../../src/sim/faults';
import { ENTITYNUM_NONE, infoGet, Weapon } from '../../src/q3proto';
import { expectPlaying, framesOver } from './duel';
import { GAMES, hitRate, joinRunner, type RewindingGame, Shooter } from './rewinder';

/** To connect, to learn the game's clock, and for a shift to rise. */
const WARM_UP_MS = 4500;
const { OpenArena, Ratmod, baseq3a } = GAMES;

function duel<T>(
  game: RewindingGame,
  options: Partial<SimulationOptions>,
  play: (sim: Simulation, shooter: Shooter, peer: Participant) => T,
  ofShooter = {},
): T {
  return simulate({ seed: 1, server: game.server, ...options }, (sim) => {
    const shooter = new Shooter(sim, game, ofShooter);
    return play(sim, shooter, joinRunner(sim, 'peer', -200));
  });
}

function lagOver(sim: Simulation, { player }: Shooter, mover: Participant, ms: number): number {
  const window = { fromMs: sim.now, toMs: sim.now + ms };
  sim.run(ms + 200);
  return measureLag(player.recording, mover.recording, window)!.displayLagMs;
}

function cutMesh(sim: Simulation, a: Participant, b: Participant): void {
  for (const route of [sim.route(a, b), sim.route(b, a)]) route.change({ cut: true });
}

const shiftOf = ({ shots }: Shooter): number => shots.at(-1)!.leadMs;

/** Left and right, with a jump every second. */
const hop: Script = ({ time }) => ({ right: time % 700 < 350 ? 127 : -127, up: time % 1000 < 100 ? 127 : 0 });

test.each(Object.entries(GAMES))('on %s a peer is drawn fresh and hit, and hit again a second after a cut', (_, game) =>
  duel(game, {}, (sim, shooter, peer) => {
    sim.run(WARM_UP_MS);
    shooter.mark = () => peer;
    shooter.feet = hop;
    expect(lagOver(sim, shooter, peer, 2500)).toBeLessThan(15);
    expect(hitRate(shooter.shots)).toBe(100);

    cutMesh(sim, shooter.player, peer);
    sim.run(1000);
    const later = shooter.over(2000);
    expect(Math.max(...later.map(({ leadMs }) => leadMs))).toBeLessThanOrEqual(14);
    if (game.askedTime(0, () => '1', 0) < Infinity) expect(hitRate(later)).toBe(100);
  }),
);

test.each([
  ['OpenArena', OpenArena, 6, 15],
  ['OpenArena', OpenArena, 1, 125],
  ['Ratmod', Ratmod, 6, 15],
  // It has only the shift, which holds for all targets.
  ['baseq3a', baseq3a, 6, 110],
])('on %s a shooter who turns between a peer and a plain player hits both', (_, game, shotsEach, mostLagMs) =>
  duel(game, {}, (sim, shooter, peer) => {
    const stranger = joinRunner(sim, 'stranger', 200, { sidecar: false });
    sim.run(WARM_UP_MS);
    shooter.mark = (shot) => (Math.floor(shot / shotsEach) % 2 ? peer : stranger);
    // One who turns too fast for the userinfo loses the gain, and a shot while the picture falls back.
    expect(shooter.over(2000).filter(({ hit }) => !hit).length).toBeLessThanOrEqual(shotsEach === 1 ? 2 : 0);
    const before = shooter.shots.length;
    expect(lagOver(sim, shooter, peer, 5000)).toBeLessThan(mostLagMs);
    expect(hitRate(shooter.shots.slice(before))).toBe(100);
  }),
);

test('with a weapon that is not rewound a peer is fresh in any company, and is back in place for the next', () =>
  duel(baseq3a, {}, (sim, shooter, peer) => {
    joinRunner(sim, 'stranger', 200, { sidecar: false });
    shooter.weapon = Weapon.ROCKET_LAUNCHER;
    sim.run(WARM_UP_MS);
    expect(lagOver(sim, shooter, peer, 1500)).toBeLessThan(15);
    shooter.weapon = Weapon.RAILGUN;
    // As long as the game takes to change weapons.
    sim.run(450);
    shooter.mark = () => peer;
    expect(hitRate(shooter.over(2000))).toBe(100);
  }));

test('on Ratmod the lightning gun, which cannot do without rewinding, still hits a peer', () =>
  duel(Ratmod, {}, (sim, shooter, peer) => {
    shooter.weapon = Weapon.LIGHTNING;
    sim.run(WARM_UP_MS);
    shooter.mark = () => peer;
    expect(hitRate(shooter.over(3000))).toBe(100);
  }));

test('on Ratmod at its usual rate, no usercmd is shifted', () =>
  duel(Ratmod, {}, (sim, shooter, peer) => {
    shooter.weapon = Weapon.ROCKET_LAUNCHER;
    sim.run(WARM_UP_MS);
    shooter.mark = () => peer;
    expect(lagOver(sim, shooter, peer, 1500)).toBeLessThan(15);
    expect(shiftOf(shooter)).toBe(0);
  }));

test('at a lower rate they are, until the player takes up the rocket launcher', () =>
  duel(GAMES['Ratmod at sv_fps 20'], {}, (sim, shooter, peer) => {
    const shiftWith = (weapon) => {
      shooter.weapon = weapon;
      shooter.mark = () => undefined;
      sim.run(WARM_UP_MS);
      shooter.mark = () => peer;
      shooter.over(300);
      return shiftOf(shooter);
    };
    expect(shiftWith(Weapon.RAILGUN)).toBeGreaterThan(80);
    expect(shiftWith(Weapon.ROCKET_LAUNCHER)).toBe(0);
  }));

test('no usercmd is shifted where no snapshot can be inserted', () =>
  duel(baseq3a, { server: { ...baseq3a.server, systeminfo: { timescale: '1.01' } } }, (sim, shooter, peer) => {
    shooter.mark = () => (sim.now % 1000 < 100 ? peer : undefined);
    expect(new Set(shooter.over(7000).map(({ leadMs }) => leadMs))).toEqual(new Set([0]));
  }));

test('a userinfo that the server refuses is sent again, and the picture does without more', () =>
  duel(Ratmod, {}, (sim, shooter, peer) => {
    const stranger = joinRunner(sim, 'stranger', 200, { sidecar: false });
    sim.run(WARM_UP_MS);
    shooter.mark = () => peer;
    sim.run(1000);
    const client = sim.server.clients.find(({ name }) => name === 'shooter')!;
    const declining = client.userinfo;
    shooter.mark = () => stranger;
    sim.run(400);
    client.userinfo = declining;
    sim.server.broadcast('print "^1You are flooding: please wait 1 second(s) before trying again\n"');
    sim.run(3000);
    shooter.mark = (shot) => (shot % 2 ? peer : stranger);
    const shots = shooter.over(3000);
    expect([hitRate(shots), Math.max(...shots.map(({ leadMs }) => leadMs))]).toEqual([100, 0]);
  }));

test("a chat line survives the changes of userinfo, and the player's own nudge stays on top", () =>
  duel(
    OpenArena,
    {},
    (sim, shooter, peer) => {
      const stranger = joinRunner(sim, 'stranger', 200, { sidecar: false });
      sim.run(WARM_UP_MS);
      shooter.mark = (shot) => (Math.floor(shot / 6) % 2 ? stranger : peer);
      const client = sim.server.clients.find(({ name }) => name === 'shooter')!;
      const nudges = new Set<number>();
      for (const line of [1, 2, 3]) {
        sim.after(500, () => shooter.player.game.command(`say line${line}`));
        sim.until(() => !nudges.add(Number(infoGet(client.userinfo, 'cg_cmdTimeNudge'))), 1700);
      }
      sim.run(2000);
      expect(peer.commands.filter((text) => text.includes('line'))).toHaveLength(3);
      expect([Math.min(...nudges), Math.max(...nudges) > 90]).toEqual([7, true]);
    },
    { userinfo: { cg_cmdTimeNudge: '7' } },
  ));

describe.each([
  ['free moves', {}],
  ['pmove_fixed', { pmove_fixed: '1', pmove_msec: '11' }],
])('with %s', (_, systeminfo) => {
  const server = { ...baseq3a.server, systeminfo };
  const play = <T>(steps: (sim: Simulation, shooter: Shooter, peer: Participant) => T): T =>
    duel(baseq3a, { server }, steps, { predicts: true });
  const missesOver = (sim: Simulation, { player }: Shooter, ms: number): number =>
    framesOver(sim, player, ms).filter(({ predictionError }) => predictionError > 0.1).length;
  /** Runs for a second and stands for the next. */
  const stopAndGo: Script = (frame) =>
    frame.time % 2000 < 1000 ? { right: frame.time % 4000 < 2000 ? 127 : -127 } : {};
  const fireOnce = (shooter: Shooter, peer: Participant): number => {
    shooter.mark = () => peer;
    shooter.over(150);
    shooter.mark = () => undefined;
    return shiftOf(shooter);
  };

  test('the shift rises and falls while the player rests, without a prediction miss', () =>
    play((sim, shooter, peer) => {
      shooter.feet = stopAndGo;
      sim.run(2000);
      let misses = missesOver(sim, shooter, 8000);
      expect(fireOnce(shooter, peer)).toBeGreaterThan(80);
      sim.server.addBot('bot', () => ({}));
      sim.server.level.avatars[2]!.put({ origin: [0, 0, -4000], yaw: 0 });
      misses += missesOver(sim, shooter, 4000);
      expect([fireOnce(shooter, peer), misses]).toEqual([0, 0]);
    }));

  test('a shift that has to fall on the run leaves jumps as high as they were', () =>
    play((sim, shooter, peer) => {
      sim.run(WARM_UP_MS);
      shooter.feet = ({ ps }) => ({ up: ps.groundEntityNum === ENTITYNUM_NONE ? 0 : 127 });
      const topOver = (ms: number): number => {
        let top = -Infinity;
        sim.until(
          () => !(top = Math.max(top, sim.server.level.avatars[shooter.player.game.clientNum!]!.ps.origin[2])),
          ms,
        );
        return top;
      };
      const before = topOver(1500);
      cutMesh(sim, shooter.player, peer);
      sim.run(200);
      expect(topOver(700)).toBeCloseTo(before, 0);
      expect(fireOnce(shooter, peer)).toBeLessThanOrEqual(14);
    }));
});

// The rules checker holds every usercmd's angles, buttons and time against the game's own meanwhile.
test.each(Object.entries(GAMES).slice(0, 5))(
  'whatever befalls a match on %s, no shot meets an older world',
  (name, game) =>
    duel(game, { seed: name }, (sim, shooter, peer) => {
      const { random } = sim;
      const faults = ['link cut', 'bad link', 'mesh cut', 'bad mesh', 'stall', 'spectating', 'chat', 'userinfo'];
      shooter.mark = () => (sim.now % 3000 < 1500 && peer.playing ? peer : undefined);
      shooter.feet = (frame) => (sim.now % 3000 < 1500 ? hop(frame) : {});
      sim.run(WARM_UP_MS);
      for (let round = 0; round < 6; round++) {
        FAULTS[random.pick(faults)](sim, random.pick(sim.players), random.fork(String(round)));
        sim.run(random.between(500, 2000));
      }
      for (const fault of ['map restart', 'map change']) {
        FAULTS[fault](sim, peer, random);
        shooter.watchLevel();
        sim.run(2000);
      }
      expectPlaying(sim, shooter.player, peer);
      const leads = shooter.shots.map(({ leadMs }) => leadMs);
      expect([Math.min(...leads), Math.max(...leads) > 40]).toEqual([0, true]);
    }),
);
