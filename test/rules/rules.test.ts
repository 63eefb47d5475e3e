import { type Rule, RuleChecker, RULES } from '../../src/rules';
import type { Vec3 } from '../../src/common';
import {
  type ClientMessage,
  configstringCommands,
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EMPTY_USERCMD,
  EntityFlag,
  type EntityState,
  EntityType,
  type Gamestate,
  type PlayerState,
  type ServerMessage,
  SnapFlag,
  type Snapshot,
  TrType,
  type Usercmd,
} from '../../src/q3proto';

const SERVER_ID = 7;
const SYSTEMINFO = `\\sv_serverid\\${SERVER_ID}\\timescale\\1\\sv_paks\\${'123 '.repeat(400)}`;
const GAMESTATE: Gamestate = {
  serverCommandSequence: 0,
  configstrings: new Map([[1, SYSTEMINFO]]),
  baselines: new Map(),
  clientNum: 0,
  checksumFeed: 99,
};
const ELSEWHERE: Vec3 = [9, 9, 9];

const entity = (number: number, fields: Partial<EntityState> = {}): EntityState => ({
  ...EMPTY_ENTITY,
  number,
  ...fields,
});
const peer = (fields: Partial<EntityState> = {}): EntityState =>
  entity(1, { eType: EntityType.PLAYER, solid: 123, ...fields });
const moved = (state: EntityState, trBase = ELSEWHERE): EntityState => ({ ...state, pos: { ...state.pos, trBase } });
const usercmd = (serverTime: number, forwardmove = 0): Usercmd => ({ ...EMPTY_USERCMD, serverTime, forwardmove });

function snapshot(serverTime: number, entities: EntityState[] = [], ps: Partial<PlayerState> = {}): Snapshot {
  return { serverTime, snapFlags: 0, areamask: new Uint8Array(1), entities, ps: { ...EMPTY_PLAYERSTATE, ...ps } };
}

/** A checker just after a gamestate. Each leg numbers its commands by itself. */
class Bench {
  private readonly found = new Set<Rule>();
  private readonly checker = new RuleChecker(({ rule }) => this.found.add(rule));
  private readonly numbers = { fromServer: 0, toGame: 0, fromGame: 0, toServer: 0 };

  constructor() {
    this.gamestate();
  }

  gamestate(shown = GAMESTATE): this {
    return this.down('fromServer', { gamestate: GAMESTATE }).down('toGame', { gamestate: shown });
  }

  real(...snapshots: Snapshot[]): this {
    for (const each of snapshots) this.down('fromServer', { snapshot: each });
    return this;
  }

  shown(...snapshots: Snapshot[]): this {
    for (const each of snapshots) this.down('toGame', { snapshot: each });
    return this;
  }

  down(leg: 'fromServer' | 'toGame', content: Partial<ServerMessage>, ...texts: string[]): this {
    const commands = texts.map((text) => ({ number: ++this.numbers[leg], text }));
    this.checker[leg]({ commandAck: 0, commands, downloads: [], voice: [], ...content });
    return this;
  }

  up(leg: 'fromGame' | 'toServer', content: Partial<ClientMessage>, ...texts: string[]): this {
    const commands = texts.map((text) => ({ number: ++this.numbers[leg], text }));
    const header = { serverId: SERVER_ID, messageAck: 0, commandAck: 0, noDelta: false };
    this.checker[leg]({ ...header, commands, usercmds: [], voice: [], ...content });
    return this;
  }

  finish(): Rule[] {
    this.checker.finish();
    return [...this.found].sort();
  }
}

const bench = (): Bench => new Bench();
const shownAs = (real: EntityState, shown: EntityState): Bench =>
  bench()
    .real(snapshot(50, [real]))
    .shown(snapshot(50, [shown]));
const serverSays = (said: string[], passed: string[]): Bench =>
  bench()
    .down('fromServer', {}, ...said)
    .down('toGame', {}, ...passed);
const gameSays = (said: string[], passed: string[]): Bench =>
  bench()
    .up('fromGame', {}, ...said)
    .up('toServer', {}, ...passed);
function gameMoves(made: Usercmd[][], passed: Usercmd[][]): Bench {
  const result = bench();
  for (const usercmds of made) result.up('fromGame', { usercmds });
  for (const usercmds of passed) result.up('toServer', { usercmds });
  return result;
}

const missile = entity(80, { eType: EntityType.MISSILE, pos: { ...EMPTY_ENTITY.pos, trType: TrType.LINEAR } });
const lift = entity(90, { eType: EntityType.MOVER });
const impact = entity(70, { eType: EntityType.EVENTS + 5 });
const animated = (time: number, legsAnim: number): Snapshot => snapshot(time, [peer({ legsAnim })]);
const commanded = (time: number, commandTime: number): Snapshot => snapshot(time, [], { commandTime });
const flagged = (time: number, snapFlags: number): Snapshot => ({ ...snapshot(time), snapFlags });
const systeminfo = (from: string, to: string): string[] => configstringCommands(1, SYSTEMINFO.replace(from, to));
const held = systeminfo('timescale\\1', 'timescale\\1.0001');
const [u1, u2, u3] = [usercmd(8), usercmd(16), usercmd(24)];

const ALLOWED: Record<string, () => Bench> = {
  'copies of a snapshot under later times': () =>
    bench().real(animated(50, 1), animated(100, 2)).shown(animated(50, 1), animated(58, 1), animated(101, 2)),
  'a playerstate and a missile that go ahead of the other entities': () =>
    bench()
      .real(animated(50, 1), snapshot(100, [peer({ legsAnim: 2 }), missile], { commandTime: 60 }))
      .shown(animated(50, 1), snapshot(58, [peer({ legsAnim: 1 }), missile], { commandTime: 60 }))
      .shown(snapshot(100, [peer({ legsAnim: 2 }), missile], { commandTime: 60 })),
  'a late burst of real snapshots': () =>
    bench()
      .real(animated(50, 1))
      .shown(animated(50, 1), animated(400, 1))
      .real(animated(100, 2), animated(150, 3), animated(200, 4))
      .shown(animated(401, 2), animated(402, 3), animated(403, 4)),
  'a peer that is moved, turned and made passable': () =>
    shownAs(peer(), moved(peer({ solid: 0, angles2: [0, 3, 0] }))),
  'a missile that starts elsewhere': () => shownAs(missile, moved(missile)),
  'a player who moves with its lift': () =>
    bench()
      .real(snapshot(50, [lift], { groundEntityNum: 90 }))
      .shown(snapshot(58, [lift], { groundEntityNum: 90, origin: ELSEWHERE })),
  'time that restarts with a gamestate, after an inactive snapshot of the old map': () => {
    const [late, inactive, early] = [snapshot(9000), flagged(9050, SnapFlag.NOT_ACTIVE), snapshot(50)];
    return bench().real(late).shown(late).gamestate().real(inactive, early).shown(inactive, early);
  },
  'an own systeminfo whose first piece could be that of a real one': () => {
    const real = configstringCommands(1, `${SYSTEMINFO}\\fs_game\\mod`);
    return serverSays(['print a', ...real], [...held, 'print a', ...systeminfo('', ''), ...real]);
  },
  'an own userinfo, a goodbye, and a chat line that waits while the engine is answered': () =>
    gameSays(['say hi', 'nextdl 1'], ['userinfo "x"', 'nextdl 1', 'say hi', 'disconnect']),
  'usercmds that are merged and repeated': () =>
    gameMoves(
      [[u1], [u1, u2], [u2, u3]],
      [
        [u1, u2],
        [u1, u2, u3],
      ],
    ),
  'dropping usercmds that the server would ignore': () => bench().up('fromGame', { serverId: 6, usercmds: [u1] }),
};

const BREACHES: [string, Rule[], () => Bench][] = [
  ['an equal time', ['time-not-rising'], () => bench().real(snapshot(50)).shown(snapshot(50), snapshot(50))],
  ['an entity of its own', ['entity-added'], () => bench().real(snapshot(50)).shown(animated(50, 1))],
  [
    'an entity that stays after its removal',
    ['entity-added'],
    () =>
      bench()
        .real(animated(50, 1), snapshot(100))
        .shown(animated(50, 1), animated(100, 1), animated(200, 1), animated(208, 1)),
  ],
  ['an entity that never appears', ['entity-withheld'], () => bench().real(animated(50, 1)).shown(snapshot(50))],
  [
    'an entity that blinks',
    ['entity-withheld'],
    () => bench().real(animated(50, 1)).shown(animated(50, 1), snapshot(58)),
  ],
  [
    'an event entity that is left out',
    ['entity-withheld'],
    () =>
      bench()
        .real(snapshot(50), snapshot(100, [impact]), snapshot(150))
        .shown(snapshot(50), snapshot(150)),
  ],
  [
    'a skipped entity state',
    ['entity-skipped'],
    () => bench().real(animated(50, 1), animated(100, 2), animated(150, 3)).shown(animated(50, 1), animated(150, 3)),
  ],
  [
    'going back and forth between two snapshots',
    ['entity-repeated', 'event-repeated'],
    () => {
      const [a, b] = [[peer()], [peer({ event: 0x101 })]];
      return bench()
        .real(snapshot(50, a), snapshot(100, b))
        .shown(snapshot(50, a), snapshot(100, b), snapshot(108, a), snapshot(116, b));
    },
  ],
  [
    'an event entity that comes twice',
    ['entity-withheld', 'event-repeated'],
    () =>
      bench()
        .real(snapshot(50, [impact]))
        .shown(snapshot(50, [impact]), snapshot(58), snapshot(66, [impact])),
  ],
  ["a change of a peer's weapon", ['entity-altered'], () => shownAs(peer(), peer({ weapon: 3 }))],
  ["a change of a peer's box", ['entity-altered'], () => shownAs(peer(), peer({ solid: 5 }))],
  ['a position that is no number', ['entity-altered'], () => shownAs(peer(), moved(peer(), [NaN, 0, 0]))],
  [
    'a dead player that is turned',
    ['entity-altered'],
    () => shownAs(peer({ eFlags: EntityFlag.DEAD }), peer({ eFlags: EntityFlag.DEAD, angles2: [0, 3, 0] })),
  ],
  ['a moved lift', ['entity-altered'], () => shownAs(lift, moved(lift))],
  [
    'a missile on another course',
    ['entity-altered'],
    () => shownAs(missile, { ...missile, pos: { ...missile.pos, trDelta: ELSEWHERE } }),
  ],
  [
    'another area mask',
    ['header-altered'],
    () =>
      bench()
        .real(snapshot(50))
        .shown({ ...snapshot(50), areamask: Uint8Array.of(1) }),
  ],
  [
    'skipped flags',
    ['header-skipped'],
    () => bench().real(flagged(50, 0), flagged(100, 1), flagged(150, 4)).shown(flagged(50, 0), flagged(150, 4)),
  ],
  [
    'earlier flags',
    ['header-repeated'],
    () => bench().real(flagged(50, 0), flagged(100, 4)).shown(flagged(50, 0), flagged(100, 4), flagged(108, 0)),
  ],
  [
    'a skipped playerstate',
    ['playerstate-skipped'],
    () =>
      bench().real(commanded(50, 1), commanded(100, 2), commanded(150, 3)).shown(commanded(50, 1), commanded(150, 3)),
  ],
  [
    'a playerstate that is still owed at a gamestate',
    ['playerstate-skipped'],
    () => bench().real(commanded(50, 1), commanded(100, 2)).shown(commanded(50, 1)).gamestate(),
  ],
  [
    'an earlier playerstate',
    ['playerstate-repeated'],
    () => bench().real(commanded(50, 1), commanded(100, 2)).shown(commanded(50, 1), commanded(58, 2), commanded(66, 1)),
  ],
  [
    'a moved player who rides no lift',
    ['playerstate-altered'],
    () =>
      bench()
        .real(snapshot(50, [lift]))
        .shown(snapshot(50, [lift], { origin: ELSEWHERE })),
  ],
  ['another gamestate', ['gamestate-altered'], () => bench().gamestate({ ...GAMESTATE, checksumFeed: 1 })],
  [
    'other bytes in a download',
    ['download-altered'],
    () =>
      bench()
        .down('fromServer', { downloads: [{ block: 1, data: Uint8Array.of(1) }] })
        .down('toGame', { downloads: [{ block: 1, data: Uint8Array.of(2) }] }),
  ],
  ['a lost server command', ['server-command-lost'], () => serverSays(['print a', 'print b'], ['print b'])],
  ['a server command twice', ['server-command-added'], () => serverSays(['print a'], ['print a', 'print a'])],
  [
    'swapped server commands',
    ['server-command-added', 'server-command-lost'],
    () => serverSays(['print a', 'print b'], ['print b', 'print a']),
  ],
  ['a systeminfo with another serverId', ['server-command-added'], () => serverSays([], systeminfo('\\7', '\\6'))],
  [
    "an own systeminfo between the pieces of the server's",
    ['server-command-lost'],
    () => {
      const [first, last] = configstringCommands(5, 'x'.repeat(1500));
      return serverSays([first, last], [first, ...held, last]);
    },
  ],
  ['a lost chat line', ['client-command-lost'], () => gameSays(['say a', 'say b'], ['say b'])],
  [
    'a chat line that waits for ever',
    ['client-command-lost'],
    () => gameSays(['say a'], []).real(snapshot(5000)).shown(snapshot(5000)),
  ],
  ['a command of its own', ['client-command-added'], () => gameSays([], ['kill'])],
  ['a lost usercmd', ['usercmd-lost'], () => gameMoves([[u1, u2, u3]], [[u1, u3]])],
  ['a usercmd that comes too late to count', ['usercmd-lost'], () => gameMoves([[u1, u2]], [[u2], [u1, u2]])],
  ['a last usercmd that never leaves', ['usercmd-lost'], () => gameMoves([[u1, u2]], [[u1]])],
  ['a changed usercmd', ['usercmd-added', 'usercmd-lost'], () => gameMoves([[u1]], [[usercmd(8, 127)]])],
];

describe('the rule checker', () => {
  test.each(Object.entries(ALLOWED))('allows %s', (_, run) => expect(run().finish()).toEqual([]));

  test.each(BREACHES)('catches %s', (_, rules, run) => expect(run().finish()).toEqual(rules));

  test('has a case above for every rule', () => {
    expect(new Set(BREACHES.flatMap(([, rules]) => rules))).toEqual(new Set(Object.keys(RULES)));
  });

  test('quotes no argument of a command', () => {
    const details: string[] = [];
    const header = { serverId: 0, messageAck: 0, commandAck: 0, noDelta: false, usercmds: [], voice: [] };
    const checker = new RuleChecker(({ detail }) => details.push(detail));
    checker.toServer({ ...header, commands: [{ number: 1, text: 'login hunter2' }] });
    expect(details).toEqual(['login']);
    expect(checker.violations).toBe(1);
  });
});

test('a peer who is not solid for a moment has not thereby ducked ahead of time', () => {
  const [standing, ducked] = [peer(), peer({ solid: 45 })];
  const play = bench()
    .real(snapshot(50, [standing]), snapshot(100, [ducked]))
    .shown(snapshot(50, [standing]), snapshot(60, [peer({ solid: 0 })]), snapshot(70, [standing]))
    .shown(snapshot(100, [ducked]));
  expect(play.finish()).toEqual([]);
});
