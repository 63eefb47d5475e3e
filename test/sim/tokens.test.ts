// Where the token goes, and when there must be none.

import { simulate } from '../../src/lab/sim';
import { Configstring, infoGet } from '../../src/q3proto';
import { carriesToken, expectPlaying, joinDuel, said, startDuel } from './duel';

const LIGHT = { fps: 30 };

test('in team instagib, where the game overwrites the colours, peers meet through g_redteam', () => {
  simulate({ seed: 1, server: { serverinfo: { g_instantgib: '1', g_gametype: '4' } } }, (sim) => {
    const { watcher } = startDuel(sim, LIGHT);
    const info = sim.server.configstring(Configstring.PLAYERS + watcher.game.clientNum!);
    expect([infoGet(info, 'c2'), infoGet(info, 'g_redteam')]).toEqual(['5', expect.stringMatching(/ \S{24,}$/)]);
  });
});

test('a password that a userinfo command would spoil stays whole, and out of the log', () => {
  simulate({ seed: 2 }, (sim) => {
    const { mover, watcher } = joinDuel(sim, LIGHT, { userinfo: { password: 'sword%fish' } });
    expectPlaying(sim, mover, watcher);
    sim.run(1000);
    expect([carriesToken(sim, mover), carriesToken(sim, watcher)]).toEqual([true, false]);
    const { userinfo } = sim.server.clients.find(({ name }) => name === 'watcher')!;
    expect(infoGet(userinfo, 'password')).toBe('sword%fish');
    expect(said(watcher, 'token')).toEqual([expect.stringMatching(/has a password/)]);
    expect(JSON.stringify(watcher.events)).not.toContain('fish');
  });
});
