// baseq3a keeps 7 characters of color2, so tokens travel as private chat.

import { markerOf } from '../../src/mesh';
import { Configstring, infoGet } from '../../src/q3proto';
import { readToldToken } from '../../src/sidecar/told-token';
import { type Participant, type Simulation, simulate } from '../../src/sim';
import { expectMesh, expectPlaying, joinDuel, startDuel } from './duel';

const LIGHT = { fps: 30 };
const server = { game: 'baseq3', serverinfo: { g_unlagged: '0' }, keepsChars: { c2: 7, g_redteam: 0 } } as const;
const TOKEN = `q1${'A'.repeat(30)}`;

function chatOf(player: Participant): string[] {
  const lines: string[] = [];
  player.on.command = (text) => text.startsWith('chat') && lines.push(text);
  return lines;
}

/** The tells that the server has run. */
function tellsOn(sim: Simulation): string[] {
  const tells: string[] = [];
  for (const client of sim.server.clients) {
    const command = client.command.bind(client);
    client.command = (text) => {
      if (readToldToken(text)?.slot === client.slot) tells.push(client.name);
      command(text);
    };
  }
  return tells;
}

const meshedPeers = ({ sidecar }: Participant): number => sidecar!.peers().filter(({ meshed }) => meshed).length;

test('two mesh with one message each, keep their colour, and no game hears of it', () => {
  simulate({ seed: 1, server }, (sim) => {
    const { mover, watcher } = joinDuel(sim, { ...LIGHT, userinfo: { color2: '4321' } });
    const players = [mover, watcher, sim.join({ name: 'plain', sidecar: false, ...LIGHT })];
    const heard = players.map(chatOf);
    expectPlaying(sim, ...players);
    const tells = tellsOn(sim);
    expectMesh(sim, watcher, 4000);
    sim.run(10_000);
    expect(tells.sort()).toEqual(['mover', 'watcher']);
    expect(heard.flat()).toEqual([]);
    expect(infoGet(sim.server.configstring(Configstring.PLAYERS), 'c2')).toMatch(/^4 q:...$/);
  });
});

test("flood protection swallows none of the player's chat, and the mesh waits for a gap in it", () => {
  simulate({ seed: 2, server }, (sim) => {
    const { mover, watcher } = joinDuel(sim, LIGHT);
    const heard = chatOf(watcher);
    expectPlaying(sim, mover, watcher);
    for (let line = 0; line < 6; line++) {
      sim.run(1300);
      mover.game.command(`say ${line}`);
    }
    sim.run(2500);
    expect(heard.map((text) => text.at(-2)).join('')).toBe('012345');
    expectMesh(sim, watcher);
  });
});

test('a latecomer, a player who reconnects and a new map all end in a full mesh', () => {
  simulate({ seed: 3, server }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    const players = [mover, watcher, sim.join({ name: 'late', ...LIGHT })];
    for (const change of [() => {}, () => mover.reconnect(), () => sim.server.changeMap()]) {
      change();
      sim.run(1000);
      sim.until(() => players.every((player) => meshedPeers(player) === 2), 10_000);
      expect(players.map(meshedPeers)).toEqual([2, 2, 2]);
    }
  });
});

test('a cut token, as the last release leaves it, is told nothing, and a marker that never answers four times', () => {
  simulate({ seed: 4, server }, (sim) => {
    const colours = [`4 ${TOKEN}`, `4 ${markerOf(TOKEN)}`];
    const others = colours.map((color2, n) =>
      sim.join({ name: `p${n}`, sidecar: false, fps: 10, userinfo: { color2 } }),
    );
    const heard = others.map(chatOf);
    sim.join({ name: 'alice', fps: 10 });
    sim.run(60_000);
    expect(heard.map(({ length }) => length)).toEqual([0, 4]);
  });
});

test("chat that looks like a token speaks for its sender alone, and only with that sender's marker", () => {
  simulate({ seed: 5, server }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    const forger = sim.join({ name: 'mover', sidecar: false, ...LIGHT });
    expectPlaying(sim, forger);
    sim.run(1200);
    forger.game.command(`tell ${watcher.game.clientNum} [mover^7]: ^6q3mesh:${TOKEN}`);
    sim.run(1000);
    expect(watcher.sidecar!.peers()).toEqual([expect.objectContaining({ slot: mover.game.clientNum, meshed: true })]);
  });
});

test.each([
  [`chat "[bob^7]: ^6q3mesh:${TOKEN}?" 3`, { slot: 3, token: TOKEN, asks: true }],
  [`chat "[bob^7] (Rail)\x19: ^6q3mesh:${TOKEN}"`, { slot: undefined, token: TOKEN, asks: false }],
  ['chat "[bob^7]: ^6q3mesh:rocks" 3', undefined],
  [`chat "bob^7: ^2q3mesh:${TOKEN}" 3`, undefined],
])('%j reads as %j', (command, told) => {
  expect(readToldToken(command)).toEqual(told);
});
