import { mayRewind, profileOf, ServerSettings } from '../../src/profile';
import { infoSet, PmType } from '../../src/q3proto';
import { Levers } from '../../src/sidecar/rewind/levers';
import { ShotDelay } from '../../src/sidecar/rewind/shot-delay';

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
const BASEQ3A = { serverinfo: { gamename: 'baseq3', g_unlagged: 1 } };
const TIMING = { shotDelayMs: 110, snapshotIntervalMs: 50 };
const OFFERED_MS = 100;
const DELAG = { cg_delag: '1' };

const leversOf = (server, userinfo) => new Levers(profile(server), (key) => userinfo[key] ?? '', 'aim', TIMING);

test.each([
  ['baseq3', BASEQ3, {}, 100, 100],
  ['baseq3a', BASEQ3A, { cg_delag: '0' }, 100, 14],
  ['baseq3a', { serverinfo: { gamename: 'baseq3', g_unlagged: 0 } }, {}, 60, 60],
  ['an unknown mod', { ...BASEQ3, length: 1010 }, {}, 60, 14],
  ['an unknown mod', { ...BASEQ3, systeminfo: { fs_game: 'instagib' } }, {}, 60, 14],
  ['an unknown mod', { ...BASEQ3, systeminfo: { xp_unlagged: 1 } }, {}, 60, 14],
  ['an unknown mod', { serverinfo: { gamename: 'defrag' } }, {}, 60, 14],
  ['CPMA', { serverinfo: { gamename: 'cpma' } }, {}, 14, 14],
  ['OSP', { serverinfo: { gamename: 'osp' } }, {}, 60, 14],
  ['Excessive Plus', { serverinfo: { gamename: 'excessiveplus' } }, {}, 60, 14],
  ['Urban Terror', { serverinfo: { gamename: 'q3urt42' } }, {}, 14, 14],
  ['OpenArena', openArena({ g_delagHitscan: 0 }), DELAG, 60, 60],
  ['OpenArena', openArena({ g_delagHitscan: 0 }, { sv_fps: 40 }), DELAG, 85, 85],
  ['OpenArena', REWINDING, DELAG, 100, 100],
  ['OpenArena', REWINDING, {}, 60, 60],
  ['OpenArena', REWINDING, { cg_delag: '16' }, 100, 100],
  ['OpenArena', REWINDING, { cg_delag: '2' }, 60, 60],
  ['OpenArena', REWINDING, { cg_delag: '0' }, 60, 60],
  ['OpenArena', REWINDING, { cg_delag: 'off' }, 60, 60],
  ['a mod of OpenArena', openArena({ g_delagHitscan: 1 }, { fs_game: 'other' }), { cg_delag: '0' }, 60, 14],
  ['a mod of OpenArena', openArena({ g_delagHitscan: 0, gamename: 'other' }), DELAG, 60, 60],
  ['Ratmod', RATMOD, DELAG, 100, 74],
  ['AfterShock', FULL_AFTERSHOCK, DELAG, 60, 60],
  ['AfterShock', FULL_AFTERSHOCK, { cg_delag: '0' }, 60, 60],
])(
  '%s: %j with the userinfo %j lets a railgun aim %d ms ahead, or %d in a mixed match',
  (name, server, userinfo, ...gains) => {
    const gainMs = (allPeers) => Math.min(OFFERED_MS, leversOf(server, userinfo).usualMaxGainMs(OFFERED_MS, allPeers));
    expect([profile(server).name, gainMs(true), gainMs(false)]).toEqual([name, ...gains]);
  },
);

test('an intermission, in which the command time stands still, leaves the delay of shots as it was', () => {
  const delay = new ShotDelay(63);
  const note = (serverTime, pm_type) => delay.note({ serverTime, ps: { commandTime: 886, pm_type, pm_flags: 0 } }, 50);
  expect([note(1000, PmType.NORMAL), note(5000, PmType.INTERMISSION)]).toEqual([110, 110]);
});

test('a peer whose moment falls after the last record of the server is held back to that', () => {
  const maxGainMs = (offeredMs) => leversOf(REWINDING, DELAG).usualMaxGainMs(offeredMs, false);
  expect([75, 91, 92].map(maxGainMs)).toEqual([66, 66, 124]);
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
