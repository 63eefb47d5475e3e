import { mayRewind, profileOf, ServerSettings, testedLeadMs } from '../../src/profile';
import { infoSet } from '../../src/q3proto';

const info = (keys) => Object.entries(keys).reduce((text, [key, value]) => infoSet(text, key, String(value)), '');

/** `length` pads the serverinfo. */
function profile({ serverinfo = {}, systeminfo = {}, motd = '', length = 0 }) {
  const text = info(serverinfo);
  const padded = length ? `${text}\\x\\`.padEnd(length, 'x') : text;
  return profileOf(new ServerSettings(padded, info(systeminfo), motd));
}

const openArena = (serverinfo, systeminfo = {}) => ({
  serverinfo: { gamename: 'baseoa', ...serverinfo },
  systeminfo: { pmove_float: 1, sv_fps: 20, ...systeminfo },
});
const BASEQ3 = { serverinfo: { gamename: 'baseq3' } };
const REWINDING = openArena({ g_delagHitscan: 1 });
const RATMOD = openArena({ g_delagHitscan: 1, g_ratFlags: 23969595, g_movement: 0 });
const FULL_AFTERSHOCK = { ...openArena({}, { g_delagprojectiles: 100 }), length: 1016 };
const SHOT_DELAY_MS = 110;

test.each([
  ['baseq3', BASEQ3, {}, 110],
  ['baseq3a', { serverinfo: { gamename: 'baseq3', g_unlagged: 1 } }, { cg_delag: '0' }, 0],
  ['baseq3a', { serverinfo: { gamename: 'baseq3', g_unlagged: 0 } }, {}, 60],
  ['an unknown mod', { ...BASEQ3, length: 1010 }, {}, 0],
  ['an unknown mod', { ...BASEQ3, systeminfo: { fs_game: 'instagib' } }, {}, 0],
  ['an unknown mod', { ...BASEQ3, systeminfo: { xp_unlagged: 1 } }, {}, 0],
  ['an unknown mod', { serverinfo: { gamename: 'defrag' } }, {}, 0],
  ['CPMA', { serverinfo: { gamename: 'cpma' } }, {}, 0],
  ['OSP', { serverinfo: { gamename: 'osp' } }, {}, 0],
  ['Excessive Plus', { serverinfo: { gamename: 'excessiveplus' } }, {}, 0],
  ['Urban Terror', { serverinfo: { gamename: 'q3urt42' } }, {}, 0],
  ['OpenArena', openArena({ g_delagHitscan: 0 }), { cg_delag: '1' }, 60],
  ['OpenArena', openArena({ g_delagHitscan: 0 }, { sv_fps: 40 }), { cg_delag: '1' }, 85],
  ['OpenArena', REWINDING, { cg_delag: '1' }, 0],
  ['OpenArena', REWINDING, {}, 0],
  ['OpenArena', REWINDING, { cg_delag: '16' }, 0],
  ['OpenArena', REWINDING, { cg_delag: '0' }, 60],
  ['OpenArena', REWINDING, { cg_delag: '128' }, 60],
  ['OpenArena', REWINDING, { cg_delag: 'off' }, 60],
  ['OpenArena', REWINDING, { cg_delag: '1', cg_cmdTimeNudge: '30' }, 30],
  ['OpenArena', REWINDING, { cg_delag: '1', cg_cmdTimeNudge: '-30' }, 0],
  ['OpenArena', REWINDING, { cg_delag: '1', cg_cmdTimeNudge: '999' }, 60],
  ['Ratmod', RATMOD, { cg_delag: '1', cg_cmdTimeNudge: '30' }, 0],
  ['Ratmod', RATMOD, { cg_delag: '0' }, 0],
  ['AfterShock', FULL_AFTERSHOCK, { cg_delag: '1' }, 0],
  ['AfterShock', FULL_AFTERSHOCK, { cg_delag: '0' }, 60],
])('%s: %j with the userinfo %j tests shots %d ms ahead of the picture', (name, server, userinfo, leadMs) => {
  const it = profile(server);
  expect([it.name, testedLeadMs(it, (key) => userinfo[key] ?? '', SHOT_DELAY_MS)]).toEqual([name, leadMs]);
});

test('only a server that is known not to rewind counts as such', () => {
  const rewinds = (server) => mayRewind(profile(server), () => '1');
  expect([BASEQ3, openArena({ g_delagHitscan: 0 }), openArena({}), {}].map(rewinds)).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test.each([
  [{}, undefined],
  [{ length: 995 }, undefined],
  [{ serverinfo: { q3mesh: 1 } }, undefined],
  [{ serverinfo: { Q3MESH: 'On' }, length: 1023 }, undefined],
  [{ serverinfo: { q3mesh: 0 } }, 'turned-off'],
  [{ serverinfo: { q3mesh: ' off' } }, 'turned-off'],
  [{ serverinfo: { q3mesh: 'disabled' } }, 'unknown-value'],
  [{ serverinfo: { q3mesh: -1 } }, 'unknown-value'],
  [{ length: 1016 }, 'serverinfo-full'],
  [{ length: 1016, motd: 'We like q3mesh' }, 'serverinfo-full'],
  [{ length: 1016, motd: '^3Welcome. ^7q3mesh=1' }, undefined],
  [{ motd: 'q3mesh=0' }, 'turned-off'],
  [{ serverinfo: { q3mesh: 0 }, motd: 'q3mesh=1' }, 'turned-off'],
])('%j bans the mesh for the cause %s', (server, cause) => {
  expect(profile(server).ban?.cause).toBe(cause);
});
