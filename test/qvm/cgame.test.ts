import { Contents } from '../../src/bsp';
import { Random } from '../../src/common';
import { World } from '../../src/movement';
import { Configstrings, EMPTY_PLAYERSTATE, type Gamestate, type PlayerState } from '../../src/q3proto';
import { boot, type ReadGameFile } from '../../src/qvm/boot';
import { HostedCgame } from '../../src/qvm/cgame';
import { compile } from '../../src/qvm/compile';
import { Call } from '../../src/qvm/engine/calls';
import { EngineStandIn } from '../../src/qvm/engine/stand-in';
import { Fuel } from '../../src/qvm/limits';
import { QvmError } from '../../src/qvm/types';
import { FLOOR, gamestateWith, mapOf, player, snapshotOf, usercmd } from '../movement/boxes';
import { assemble, bitsOf, call, callWith, floatOf } from './assemble';
import { type Toy, toyCgame, toyMove } from './toy-cgame';

const FUZZ = Number(process.env.QVM_FUZZ ?? 1);
const WALL = { mins: [100, -99, 0], maxs: [200, 99, 99] } as const;
const MAP = mapOf([FLOOR, WALL, { mins: [50, -99, 0], maxs: [100, 99, 99], contents: Contents.WATER }], [WALL]);
const WORLD = new World({ collision: MAP, entities: [], time: 0 });
const FORWARD = { forwardmove: 127 };
const noFiles: ReadGameFile = () => Promise.resolve(undefined);

async function running(toy: Toy, gamestate: Gamestate = gamestateWith('')) {
  const cgame = new HostedCgame(await boot(toyCgame(toy), gamestate, noFiles));
  const configstrings = new Configstrings();
  configstrings.reset(gamestate);
  const frame = (...commands: string[]): void => {
    cgame.refuel();
    cgame.runFrame({ snapshot: snapshotOf(0, player()), configstrings, commands, collision: MAP });
  };
  const pace = (): number => cgame.pmove(player(), usercmd(1, FORWARD), WORLD).origin[0];
  return { cgame, configstrings, frame, pace };
}

describe('Pmove', () => {
  test.each([{}, { base: 70_000, traceSlot: 240 }, { traceSlot: 600 }])('is found in a build with %j', async (toy) => {
    const { cgame, frame } = await running(toy);
    expect(cgame.hasPmove).toBe(false);
    frame();
    expect(cgame.hasPmove).toBe(true);
    const moved = cgame.pmove(player(), usercmd(200, FORWARD), WORLD);
    expect(moved).toEqual(toyMove(player(), usercmd(200, FORWARD), MAP, 1));
    expect([moved.origin[0], moved.generic1]).toEqual([84.875, Contents.WATER]);
  });

  test('is not taken for a procedure that traces with another structure that holds a usercmd', async () => {
    const decoy = `CONST 20000 CONST 20100 STORE4 ${callWith('$GETUSERCMD', 0, 20004)} POP`;
    const slots = 'CONST 20216 CONST trace STORE4 CONST 20220 CONST contents STORE4';
    const { frame, pace } = await running({ frame: `${decoy} ${slots} ${callWith('step', 20000)} POP` });
    frame();
    expect(pace()).toBe(1);
  });

  test('is found with its pmove_t on the stack, and a usercmd that was fetched elsewhere', async () => {
    const frame = `LOCAL 16 CONST 4096 BLOCK_COPY 232 ${call('pmove', 'LOCAL 16')} LEAVE 256`;
    const mod = await running({ frame });
    mod.frame('pace 4');
    expect(mod.pace()).toBe(4);
  });

  test('gets and gives back every field of the playerstate', async () => {
    let next = 0;
    const numbered = Object.entries(EMPTY_PLAYERSTATE).map(([key, value]) => [
      key,
      Array.isArray(value) ? value.map(() => ++next) : ++next,
    ]);
    const ps = Object.fromEntries(numbered) as PlayerState;
    const { cgame, frame } = await running({});
    frame();
    expect(cgame.pmove(ps, usercmd(9), WORLD)).toEqual({ ...ps, commandTime: 9, origin: ps.origin, generic1: 0 });
  });

  test("follows the mod's settings as server commands and the systeminfo change them", async () => {
    const { configstrings, frame, pace } = await running({});
    frame('pace 2', 'pace "3"');
    expect(pace()).toBe(3);
    configstrings.apply('cs 1 "\\G_PACE\\0.5"');
    frame();
    expect(pace()).toBe(0.5);
    frame('pace 7');
    expect(pace()).toBe(0.5);
  });

  test.each([
    ['runs too long', 'again: CONST again JUMP'],
    ['crashed', 'CONST 1 CONST 0 DIVI POP'],
    ['points outside its memory', `${callWith('$MEMSET', 0, 0, 1 << 30)} POP`],
    ['gave up: no?way', `${callWith('$ERROR', '"^1no\x1bway"')} POP`],
    ['out of the world', 'LOCAL 264 LOAD4 LOAD4 CONST 32 ADD CONST -1 STORE4'],
  ])('that misbehaves is reported: it %s', async (message, code) => {
    const { frame, pace } = await running({ pmove: `LOCAL 264 LOAD4 CONST 4096 EQ own ${code} own:` });
    frame();
    expect(pace).toThrow(message);
  });

  test('is made to wait once it has used up its allowance', async () => {
    const { cgame, frame, pace } = await running({
      pmove: `${callWith('$MEMSET', 20_000, 0, 40_000)} POP `.repeat(50),
    });
    const callsUntilEmpty = (): number => {
      let calls = 0;
      for (; cgame.hasFuel; calls++) pace();
      return calls;
    };
    frame();
    expect(callsUntilEmpty()).toBeLessThanOrEqual(Fuel.mostSaved / 500_000);
    cgame.refuel();
    expect(callsUntilEmpty() / (Fuel.eachSnapshot / 500_000)).toBeCloseTo(1, 0);
  });
});

describe('starting', () => {
  const opens = (name: string): string => callWith('$FS_FOPENFILE', `"${name}"`, 3000, 0);
  const needs = (name: string, label: string): string =>
    `${opens(name)} CONST 0 GTI ${label} ${callWith('$ERROR', `"${name}"`)} POP ${label}:`;

  async function namesRead(init: string, files: Record<string, string>): Promise<string[]> {
    const names: string[] = [];
    await boot(toyCgame({ init }), gamestateWith(''), (name) => {
      names.push(name);
      return Promise.resolve(name in files ? Buffer.from(files[name]) : undefined);
    });
    return names;
  }

  test('reads the files that the mod asks for, and those that they name', async () => {
    const include = `${call('$FS_READ', 'CONST 3100', 'CONST 64', 'CONST 3000 LOAD4')} POP ${callWith('$FS_FOPENFILE', 3100, 0, 0)} POP`;
    const files = { 'hud/a.cfg': 'hud/b.cfg', 'hud/b.cfg': 'x' };
    expect(await namesRead(`${needs('HUD/a.cfg', 'a')} ${include}`, files)).toEqual(Object.keys(files));
  });

  test('looks for media only if the mod fails without them, and pretends to have player models', async () => {
    const files = { 'gfx/font.tga': 'x' };
    const models = `${needs('models/x/head.skin', 'a')} ${needs('models/x/animation.cfg', 'b')}`;
    expect(await namesRead(`${opens('gfx/font.tga')} POP ${models}`, files)).toEqual([]);
    expect(await namesRead(needs('gfx/font.tga', 'a'), files)).toEqual(['gfx/font.tga']);
    await expect(namesRead(needs('gfx/other.tga', 'a'), files)).rejects.toThrow('it gave up: gfx/other.tga');
  });
});

describe('system calls', () => {
  const DATA = [0, 0, 0, 0, 0.5, 1.5, -2.5, 0, 0, 50, 300, 0, 50, 10, 0, 0].map((value) => String(bitsOf(value)));
  const [HALVES, START, END, SHIFT, OUT] = [16, 28, 40, 52, 4096];

  function hostOf(code: string): EngineStandIn {
    const file = assemble(`ENTER 64 ${code} LEAVE 64`, { data: DATA, bssBytes: 0x10000 });
    const configstrings = Array.from({ length: 1024 }, (_, i) => ({ 1: '\\sv_fps\\40', 700: 'hello' })[i] ?? '');
    const files = new Map([['a.txt', Buffer.from('abcdef')]]);
    const host = new EngineStandIn({ process: compile(file).spawn(), cvars: [], configstrings, files });
    host.collision.map = MAP;
    host.machine.memory.fuel = Fuel.frame;
    return host;
  }

  function after(...calls: string[]) {
    const { machine } = hostOf(calls.join(' POP '));
    return { result: machine.call(0), memory: machine.memory };
  }

  test.each([
    ['SIN', 1, Math.sin(1)],
    ['COS', 1, Math.cos(1)],
    ['ATAN2', 1, Math.atan2(1, 2)],
    ['SQRT', 2, Math.SQRT2],
    ['FLOOR', -1.5, -2],
    ['CEIL', -1.5, -1],
    ['ACOS', 1.001, 0],
  ])('%s', (name, argument, expected) => {
    expect(floatOf(after(callWith(`$${name}`, `${argument}f`, '2f')).result)).toBe(Math.fround(expected));
  });

  test('SNAPVECTOR rounds ties to even', () => {
    expect(after(callWith('$SNAPVECTOR', HALVES)).memory.vector(HALVES)).toEqual([0, 2, -2]);
  });

  test('MEMSET, MEMCPY, and STRNCPY, which pads', () => {
    const { result, memory } = after(
      callWith('$MEMSET', OUT, 0x12e, 8),
      callWith('$MEMCPY', OUT + 6, '"xyz"', 1),
      callWith('$STRNCPY', OUT + 1, '"ab"', 4),
    );
    expect([result, memory.bytes(OUT, 9).toString()]).toEqual([OUT + 1, '.ab\0\0.x.\0']);
  });

  test("cvars keep the server's values and the mod's defaults", () => {
    const { memory } = after(
      callWith('$CVAR_SET', '"SV_fps"', '"20"'),
      callWith('$CVAR_REGISTER', OUT, '"sv_fps"', '"10"', 0),
      callWith('$CVAR_REGISTER', 0, '"own"', '"default"', 0),
      callWith('$CVAR_VARIABLESTRINGBUFFER', '"own"', OUT + 300, 4),
    );
    expect([memory.float(OUT + 8), memory.int(OUT + 12), memory.text(OUT + 16, 9)]).toEqual([40, 40, '40']);
    expect(memory.text(OUT + 300, 9)).toBe('def');
  });

  test('GETGAMESTATE', () => {
    const { memory } = after(callWith('$GETGAMESTATE', OUT));
    expect([2, 700].map((index) => memory.text(OUT + 4096 + memory.int(OUT + 4 * index), 99))).toEqual(['', 'hello']);
  });

  test('files can be read in parts, and not be opened for writing', () => {
    const open = (mode: number): string => callWith('$FS_FOPENFILE', '"a.txt"', OUT, mode);
    const read = (to: number, bytes: number): string => callWith('$FS_READ', to, bytes, 1);
    const { memory } = after(open(0), read(OUT + 4, 2), callWith('$FS_SEEK', 1, 1, 0), read(OUT + 6, 99));
    expect(memory.text(OUT + 4, 99)).toBe('abdef');
    expect([0, 1, 2, 3].map((mode) => after(open(mode)).result)).toEqual([6, -1, -1, -1]);
  });

  test('traces meet the world, placed models and boxes', () => {
    const endOf = (...calls: string[]): number => after(...calls).memory.float(OUT + 12);
    expect(endOf(callWith('$CM_BOXTRACE', OUT, START, END, 0, 0, 0, 1))).toBeCloseTo(99.875);
    expect(endOf(callWith('$CM_TRANSFORMEDBOXTRACE', OUT, START, END, 0, 0, 1, 1, SHIFT, 0))).toBeCloseTo(109.875);
    const box = [-9, -9, 0, 9, 9, 99].map((value, i) => `CONST ${100 + 4 * i} CONST ${value}f STORE4`).join(' ');
    const against = callWith('$CM_TRANSFORMEDBOXTRACE', OUT, START, END, 0, 0, 255, -1, SHIFT, 0);
    expect(endOf(`${box} ${callWith('$CM_TEMPBOXMODEL', 100, 112)}`, against)).toBeCloseTo(0.875);
  });

  test('with any arguments, end in an answer or in a refusal that is no bug of ours', () => {
    const random = new Random('arguments');
    const args = Array.from({ length: 9 }, (_, i) => `LOCAL ${76 + 4 * i} LOAD4`);
    const host = hostOf(call('0', ...args).replace(/CONST 0 CALL$/, 'LOCAL 72 LOAD4 CALL'));
    const { machine } = host;
    const { size } = machine.memory;
    host.collision.clipper = WORLD;
    host.client.beginFrame({
      snapshot: snapshotOf(0, player()),
      configstrings: new Configstrings(),
      commands: ['a b'],
      collision: MAP,
    });
    machine.memory.bytes(OUT, 2000).set(random.bytes(2000));
    const odd = [0, 1, 2, -1, 255, size, size - 1, size - 4, 2 ** 31 - 1, -(2 ** 31), START, END];
    let refused = 0;
    for (let round = 0; round < 60 * FUZZ; round++) {
      for (const number of [...Object.values(Call), random.int(200)]) {
        machine.memory.fuel = Fuel.frame;
        try {
          machine.call(0, -1 - number, ...args.map(() => (random.chance(0.5) ? random.pick(odd) : random.int(8000))));
        } catch (error) {
          expect(error).toBeInstanceOf(QvmError);
          expect((error as Error).cause).toBeUndefined();
          refused++;
        }
      }
    }
    expect(refused).toBeGreaterThan(100);
  });
});
