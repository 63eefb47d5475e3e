// What the player is told: in the game's console, in the log and in the status, which all show one report.

import { type Participant, type ServerOptions, type Simulation, simulate } from '../../src/sim';
import { Configstring, isConnectionless, writeConnectionless } from '../../src/q3proto';
import { Room } from '../../src/mesh';
import { watch } from '../status/watch';
import { carriesToken, consoleOf, expectMesh, joinDuel, meshFrames, said, type Settings } from './duel';

const LIGHT = { fps: 30 };
/** To connect, link, measure, and let the news settle. */
const SETTLED_MS = 5500;

function follow(sim: Simulation, player: Participant) {
  const statuses = watch(sim, player);
  const printed = consoleOf(player);
  const after = (ms: number) => (sim.run(ms), statuses.at(-1)!);
  const type = (command: string) => {
    const before = printed.length;
    player.game.command(command);
    sim.run(100);
    return printed.slice(before);
  };
  return { statuses, printed, after, type };
}

function followDuel(sim: Simulation, both: Settings = {}, ofWatcher: Settings = {}) {
  const duel = joinDuel(sim, { ...LIGHT, ...both }, ofWatcher);
  const followed = follow(sim, duel.watcher);
  sim.run(SETTLED_MS);
  return { ...duel, ...followed };
}

test('a friend gets one line, which a change of map does not repeat, and the end has a summary', () => {
  simulate({ seed: 1 }, (sim) => {
    const { watcher, printed, statuses, after } = followDuel(sim);
    expect(printed).toEqual([expect.stringMatching(/^mover: about 1\d\d ms sooner$/)]);
    sim.server.intermission();
    expect(after(5000)).toMatchObject({ state: { cause: 'intermission' }, formerPeers: [{ state: { gain: null } }] });
    sim.server.changeMap();
    expect(after(SETTLED_MS).state.gain).toBe(true);
    expect(printed).toHaveLength(1);
    expect(statuses.map(({ state }) => state.gain)).not.toContain(false);

    watcher.disconnect();
    expect(after(1000)).toMatchObject({ connected: false, state: { cause: 'left' } });
    expect(said(watcher, 'summary')).toEqual([
      expect.stringMatching(/^You played 1\d s on "simulated"\. mover: about 1\d\d ms sooner for \d s\.$/),
    ]);
  });
});

test('the first round trip, taken while a machine is busy, is never shown', () => {
  simulate({ seed: 1, peers: { delayMs: 80 } }, (sim) => {
    const { mover, watcher } = joinDuel(sim, LIGHT);
    const { statuses } = follow(sim, watcher);
    sim.until(() => watcher.isMeshedWith(mover));
    sim.route(mover, watcher).change({ delayMs: 3 });
    sim.route(watcher, mover).change({ delayMs: 3 });
    sim.run(5000);
    const gains = statuses.flatMap(({ state }) => state.gainMs ?? []);
    expect(statuses.map(({ state }) => state.cause)).toContain('measuring');
    expect([gains.length > 0, gains.filter((ms) => ms < 95)]).toEqual([true, []]);
  });
});

test.each<[string, ServerOptions, (sim: Simulation, duel: ReturnType<typeof followDuel>) => unknown]>([
  ['peer-spectating', {}, (_, { mover }) => mover.game.command('team spectator')],
  ['spectating', {}, (_, { watcher }) => watcher.game.command('team spectator')],
  ['synchronous', {}, (sim) => sim.server.setSysteminfo({ g_synchronousClients: '1' })],
  ['rewinds', { game: 'baseq3' }, (sim) => sim.server.setServerinfo({ gamename: 'cpma' })],
  ['rewinds-mixed', { game: 'baseq3', serverinfo: { g_unlagged: '1' } }, (sim) => sim.server.addBot('bot', () => ({}))],
  ['turned-off', {}, (sim) => sim.server.setServerinfo({ q3mesh: '0' })],
  ['peer-silent', {}, (_, { mover }) => mover.stopSidecar('kill')],
  ['server-silent', {}, (_, { watcher }) => watcher.routes.down.change({ cut: true })],
])('when the gain ends for the cause %s, console, log and status say the same', (cause, server, act) => {
  simulate({ seed: 2, server }, (sim) => {
    const duel = followDuel(sim);
    expect(duel.statuses.at(-1)!.state.gain).toBe(true);
    act(sim, duel);
    const { state, peers, formerPeers, lag } = duel.after(7000);
    expect(state).toMatchObject({ gain: false, gainMs: 0, cause });
    expect(lag?.gainMs ?? 0).toBe(0);
    const { reason, advice } = [...peers, ...formerPeers][0].state;
    expect(duel.printed.slice(1)).toEqual([expect.stringContaining(`${reason}. ${advice}`)]);
    expect(duel.watcher.events.at(-1)!.message.toLowerCase()).toContain(`${reason}. ${advice}`.toLowerCase());
  });
});

test('a game that has died is named within seconds, and its friend is not blamed, nor promised a gain', () => {
  simulate({ seed: 3 }, (sim) => {
    const { mover, watcher, after } = followDuel(sim);
    const ofFriend = watch(sim, mover);
    watcher.stall(Infinity);
    expect(after(6000)).toMatchObject({ connected: false, state: { cause: 'game-silent' } });
    sim.run(5000);
    expect(watcher.events.at(-1)!.message).toMatch(/^The game does not answer/);
    expect(ofFriend.at(-1)!.state.gain).toBe(false);
  });
});

test('the reason for a kick stays in the status', () => {
  simulate({ seed: 4 }, (sim) => {
    const { after } = followDuel(sim);
    sim.server.clients.find(({ name }) => name === 'watcher')!.drop('was kicked');
    expect(after(3000).state).toMatchObject({ cause: 'dropped', reason: expect.stringMatching(/was kicked$/) });
  });
});

test('a friend who leaves the mesh or the server keeps a row that says so', () => {
  simulate({ seed: 5 }, (sim) => {
    const { mover, after, printed } = followDuel(sim);
    mover.game.command('q3mesh off');
    expect(after(3000)).toMatchObject({
      peers: [],
      formerPeers: [{ name: { text: 'mover' }, state: { cause: 'peer-left' } }],
    });
    mover.stopSidecar('close');
    expect(after(3000).formerPeers).toMatchObject([{ state: { cause: 'peer-gone' } }]);
    expect(printed.slice(1)).toEqual([
      expect.stringMatching(/^mover: .*left the mesh/),
      'mover: they have left the server.',
    ]);
  });
});

test('another room comes with advice', async () => {
  const room = await Room.fromSecret('one');
  simulate({ seed: 6 }, (sim) => {
    expect(followDuel(sim, {}, { sidecar: { room } }).printed).toEqual([
      expect.stringMatching(/^mover: .*same --room/),
    ]);
  });
});

test("the server's name and the snapshot rate are followed within a map", () => {
  simulate({ seed: 7 }, (sim) => {
    const { watcher, after } = followDuel(sim);
    sim.server.setServerinfo({ sv_hostname: 'new' });
    watcher.game.setUserinfo('snaps', '10');
    expect(after(4000).server).toMatchObject({ name: { text: 'new' }, snapshotIntervalMs: 100 });
    sim.server.setServerinfo({ sv_hostname: '^1  ' });
    watcher.game.setUserinfo('snaps', '20');
    expect(after(2000).server).toMatchObject({ name: null, snapshotIntervalMs: 50 });
  });
});

test('a busy server gets a summary', () => {
  simulate({ seed: 8 }, (sim) => {
    const { printed } = follow(sim, sim.join({ name: 'us', ...LIGHT }));
    for (let n = 0; n < 6; n++) sim.after(100 * n, () => sim.join({ name: `p${n}`, fps: 20 }));
    sim.run(8000);
    expect(printed).toEqual([expect.stringMatching(/^6 of 6 players with q3mesh: about \d+ ms sooner/)]);
  });
});

describe('/q3mesh', () => {
  test('lists everyone, acts at once, and never reaches the server', () => {
    simulate({ seed: 9, server: { game: 'baseq3', serverinfo: { gamename: 'cpma' } } }, (sim) => {
      sim.join({ name: '^1plain', sidecar: false, ...LIGHT });
      const { mover, watcher, type, after } = followDuel(sim);
      expect(type('Q3MESH')).toEqual([
        expect.stringMatching(/^no gain: mover: the server rewinds/),
        expect.stringMatching(/^ {2}\(meshed, direct\) mover: the server rewinds.*view fresh/),
        '  without q3mesh: plain',
      ]);
      expect(type('q3mesh view best')).toEqual([expect.stringMatching(/balanced\|aim\|fresh/)]);

      expect(type('q3mesh view FRESH')).toEqual(['the view is now fresh.']);
      expectMesh(sim, watcher, 500);
      expect(after(1000).state).toMatchObject({ gain: true, advice: null });

      type('q3mesh off');
      sim.run(300);
      const before = meshFrames(watcher);
      expect(after(1000).state.cause).toBe('off');
      expect([carriesToken(sim, watcher), meshFrames(watcher), mover.isMeshedWith(watcher)]).toEqual([
        false,
        before,
        false,
      ]);
      type('q3mesh on');
      expectMesh(sim, watcher, 2000);
    });
  });

  test('cannot undo --no-mesh', () => {
    simulate({ seed: 10 }, (sim) => {
      const { watcher, type, after, printed } = followDuel(sim, {}, { sidecar: { mesh: false } });
      expect(printed).toEqual([]);
      expect(type('q3mesh on')).toEqual([expect.stringMatching(/--no-mesh/)]);
      expect([after(2000).state.cause, carriesToken(sim, watcher)]).toEqual(['no-mesh', false]);
    });
  });
});

test.each<[string, ServerOptions, boolean]>([
  ['color2', {}, true],
  ['g_redteam', { keepsChars: { c2: 7 } }, true],
  ['color2, without a mesh of its own', {}, false],
])('the game gets no token from %s, in a gamestate or later', (_, server, mesh) => {
  simulate({ seed: 11, server }, (sim) => {
    const { watcher } = followDuel(sim);
    const late = sim.join({ name: 'late', ...LIGHT, sidecar: { mesh } });
    sim.run(2000);
    const players = (of: (index: number) => string) => [0, 1, 2].map((slot) => of(Configstring.PLAYERS + slot)).join();
    const token = /q1[\w-]{22}/;
    expect(players((index) => sim.server.configstring(index))).toMatch(token);
    for (const { game, commands } of [watcher, late]) {
      expect(players((index) => game.configstrings.get(index)) + commands.join()).not.toMatch(token);
    }
  });
});

test('sets q3mesh all allows the mesh only while every human in play has a sidecar', () => {
  simulate({ seed: 12, server: { serverinfo: { q3mesh: 'all' } } }, (sim) => {
    sim.server.addBot('bot', () => ({}));
    const { mover, watcher, after } = followDuel(sim);
    expectMesh(sim, watcher);
    const plain = sim.join({ name: 'plain', sidecar: false, ...LIGHT });
    expect(after(2000).state).toMatchObject({ cause: 'not-all', reason: expect.stringMatching(/plain has none/) });
    const sent = () => [mover, watcher].map(({ sidecar }) => sidecar!.counters.meshPacketsSent);
    const before = sent();
    sim.run(2000);
    expect(sent()).toEqual(before);
    plain.game.command('team spectator');
    expectMesh(sim, watcher, 3000);
  });
});

describe('while the game connects', () => {
  /** Puts `answer` in place of the server's connectionless packets. */
  function connect(sim: Simulation, answer: (text: string) => string | undefined) {
    const player = sim.join({ name: 'us', ...LIGHT });
    player.routes.down.hook = (datagram) => {
      const text = isConnectionless(datagram) && answer(datagram.toString('latin1', 4));
      return text === false ? datagram : text === undefined ? undefined : writeConnectionless(text);
    };
    return { player, ...follow(sim, player) };
  }

  test('a password is asked for once in the log, and on the screen', () => {
    simulate({ seed: 13 }, (sim) => {
      const { player, after } = connect(sim, (text) =>
        text.startsWith('connectR') ? 'print\nInvalid password\n' : text,
      );
      expect(after(8000).state.cause).toBe('password');
      expect(said(player, 'password')).toEqual([expect.stringMatching(/\/password PASSWORD/)]);
      expect(player.game.refusal).toMatch(/Invalid password.*\/password PASSWORD/);
    });
  });

  test('a server that holds its challenge back for 5 s is not called silent, and one that stays silent is', () => {
    simulate({ seed: 14 }, (sim) => {
      const { player, after } = connect(sim, (text) => (sim.now < 5000 ? undefined : text));
      expect(after(9000).connected).toBe(true);
      expect(said(player, 'server-silent')).toEqual([]);
    });
    simulate({ seed: 14 }, (sim) => {
      const { player, after } = connect(sim, () => undefined);
      expect(after(20_000).state.cause).toBe('no-answer');
      expect(said(player, 'server-silent')).toHaveLength(1);
    });
  });
});
