import {
  drawEntities,
  followWaypoints,
  type Frame,
  type Game,
  type PlayerOptions,
  randomInput,
  RenderClock,
  ScriptedPlayer,
  strafe,
} from '../../src/player';
import { Random } from '../../src/common';
import { move } from '../../src/movement';
import {
  type ClientMessage,
  configstringCommands,
  type Download,
  EMPTY_ENTITY,
  EntityFlag,
  type EntityState,
  EntityType,
  type Framing,
  infoGet,
  isConnectionless,
  readConnectionless,
  ServerEnd,
  SnapFlag,
  type Snapshot,
  TrType,
  type Usercmd,
  writeConnectionless,
} from '../../src/q3proto';
import { BASEQ3, FLOOR, mapOf, otherPlayer, player as standingPlayer } from '../movement/boxes';

const FLAT = mapOf([FLOOR]);
const CHALLENGE = -123456;

const snapshotAt = (serverTime: number, entities: EntityState[] = []): Snapshot => ({
  serverTime,
  snapFlags: 0,
  areamask: new Uint8Array(),
  ps: standingPlayer(),
  entities,
});

/** A player and the least server that will hold it, in virtual time, with no delay between them. */
class Table {
  readonly player: ScriptedPlayer;
  readonly frames: Frame[] = [];
  readonly questions: { at: number; command: string; args: string[] }[] = [];
  readonly messages: ClientMessage[] = [];
  now = 0;
  ps = standingPlayer({ commandTime: 10_000 });
  systeminfo = '\\sv_serverid\\7';
  frameMs = 50;
  /** Server time less `now`. */
  offset = 10_000;
  deaf = false;
  entities: (serverTime: number) => EntityState[] = () => [];
  end!: ServerEnd;
  downloaded: Buffer | undefined;

  private readonly framing: Framing;
  private readonly inbound: Buffer[] = [];
  private gamestateSent = false;
  private active = false;

  constructor(options: Partial<PlayerOptions> = {}) {
    this.framing = options.framing ?? 'legacy';
    const out = {
      send: (datagram: Buffer) => this.inbound.push(datagram),
      frame: (frame: Frame) => this.frames.push(frame),
      downloaded: (file: Buffer) => (this.downloaded = file),
    };
    this.player = new ScriptedPlayer({ name: 'ann', random: new Random(1), ...options }, out, 0);
  }

  run(ms: number): this {
    for (const stop = this.now + ms; this.now < stop; this.now++) {
      if (this.now >= (this.player.deadline ?? Infinity)) this.player.tick(this.now);
      for (const datagram of this.inbound.splice(0)) this.hear(datagram);
      if (this.end && !this.deaf && this.now % this.frameMs === 0) this.sendSnapshot();
    }
    return this;
  }

  /** Runs, and gives the frames and the client's messages of that time alone. */
  watch(ms: number): { frames: Frame[]; messages: ClientMessage[] } {
    this.frames.length = this.messages.length = 0;
    this.run(ms);
    return { frames: [...this.frames], messages: [...this.messages] };
  }

  changeMap(): void {
    this.gamestateSent = this.active = false;
  }

  private hear(datagram: Buffer): void {
    if (isConnectionless(datagram)) return this.answer(datagram);
    const received = this.deaf ? undefined : this.end.receive(datagram);
    if (received?.kind !== 'message') return;
    this.messages.push(received.message);
    if (!this.gamestateSent) return this.sendGamestate();
    for (const usercmd of received.message.usercmds) {
      this.active = true;
      this.ps = move(this.ps, usercmd, { collision: FLAT, entities: [], time: 0 }, BASEQ3);
    }
  }

  private answer(datagram: Buffer): void {
    const { command, args } = readConnectionless(datagram);
    this.questions.push({ at: this.now, command, args });
    if (this.deaf) return;
    if (command === 'getchallenge')
      return this.deliver([writeConnectionless(`challengeResponse ${CHALLENGE} ${args[0]} 71`)]);
    this.end = new ServerEnd({ framing: this.framing, challenge: CHALLENGE, qport: Number(infoGet(args[0], 'qport')) });
    this.deliver([writeConnectionless(`connectResponse ${CHALLENGE}`)]);
  }

  private sendGamestate(): void {
    this.gamestateSent = true;
    const configstrings = new Map([[1, this.systeminfo]]);
    const gamestate = { serverCommandSequence: 0, configstrings, baselines: new Map(), clientNum: 3, checksumFeed: 99 };
    this.deliver(this.end.send({ gamestate }));
  }

  private sendSnapshot(): void {
    const time = this.now + this.offset;
    const snapFlags = this.active ? 0 : SnapFlag.NOT_ACTIVE;
    this.deliver(this.end.send({ snapshot: { ...snapshotAt(time, this.entities(time)), ps: this.ps, snapFlags } }));
  }

  deliver(datagrams: Buffer[]): void {
    for (const datagram of datagrams) this.player.receive(datagram, this.now);
  }
}

const playing = (options?: Partial<PlayerOptions>): Table => new Table(options).run(2000);

function usercmdsOf(messages: readonly ClientMessage[]): Usercmd[] {
  return [
    ...new Map(messages.flatMap(({ usercmds }) => usercmds).map((usercmd) => [usercmd.serverTime, usercmd])).values(),
  ];
}

const steps = (times: readonly number[]): number[] => times.slice(1).map((time, i) => time - times[i]);

describe('the connection', () => {
  test.each(['legacy', 'checksum'] as const)('is made, used and ended in %s framing', (framing) => {
    const table = new Table({ framing, loadMs: 500, userinfo: { color2: '3' } });
    const statuses = new Set<string>();
    while (table.now < 1000) statuses.add(table.run(1).player.status);
    expect([...statuses]).toEqual(['connecting', 'connected', 'loading', 'primed', 'active']);
    expect(table.frames[0].now).toBeGreaterThan(500);
    const userinfo = table.questions[1].args[0];
    expect(infoGet(userinfo, 'cl_guid')).toMatch(/^[0-9A-F]{32}$/);
    expect(infoGet(userinfo, 'color2')).toBe('3');

    table.player.script = () => ({ commands: table.frames.length === 1 ? ['say hi'] : [] });
    expect(table.watch(200).messages.flatMap(({ commands }) => commands)).toEqual([{ number: 1, text: 'say hi' }]);
    table.player.disconnect(table.now);
    const { messages } = table.watch(200);
    expect(messages.map(({ commands }) => commands.map(({ text }) => text))).toEqual([['disconnect'], [], []]);
    expect(table.player.deadline).toBeUndefined();
  });

  test('is asked for every three seconds', () => {
    const table = Object.assign(new Table(), { deaf: true }).run(7000);
    table.player.receive(writeConnectionless('print\nServer is full.\n'), table.now);
    expect(table.player.refusal).toBe('Server is full.');
    table.deaf = false;
    expect(table.run(3000).player.status).toBe('active');
    expect(steps(table.questions.map(({ at }) => at)).map((ms) => Math.round(ms / 100))).toEqual([30, 30, 30, 0]);
  });

  test('takes on a new serverId only when the snapshot after the command is reached', () => {
    const table = playing({ maxPackets: 'every frame' });
    table.end.queueCommand('cs 1 "\\sv_serverid\\8"');
    const ids = table.watch(100).messages.map(({ commandAck, serverId }) => `${commandAck} ${serverId}`);
    expect([...new Set(ids)].slice(-2)).toEqual(['1 7', '1 8']);
  });

  test('fetches a file block by block, and loads the map only afterwards', () => {
    const table = new Table({ download: 'baseoa/map.pk3' });
    const answersTo = (...downloads: Download[]): string[] => {
      table.deliver(table.end.send({ downloads }));
      return table.watch(60).messages.flatMap(({ commands }) => commands.map(({ text }) => text));
    };
    expect(table.run(100).messages.at(-1)).toMatchObject({
      serverId: 7,
      commands: [{ text: 'download baseoa/map.pk3' }],
    });
    expect(table.player.status).toBe('downloading');
    const data = Buffer.from('abc');
    expect(answersTo({ block: 0, fileSize: 6, data }, { block: 2, data: Buffer.alloc(0) })).toEqual(['nextdl 0']);
    expect(answersTo({ block: 1, data }, { block: 2, data: Buffer.alloc(0) })).toEqual([
      'nextdl 1',
      'nextdl 2',
      'donedl',
    ]);
    expect(table.downloaded?.toString()).toBe('abcabc');
    table.changeMap();
    expect(table.run(2000).player.status).toBe('active');
  });

  test('survives a map whose time starts again', () => {
    const table = playing();
    table.changeMap();
    table.run(45).offset = -table.now;
    table.ps = standingPlayer();
    expect(table.run(1000).player.status).toBe('active');
    expect(table.player.frame?.time).toBeLessThan(1000);
  });
});

describe('frames and packets', () => {
  test("a usercmd bears the previous frame's time, and the answer to that frame", () => {
    const table = playing({ maxPackets: 'every frame', script: ({ time }) => ({ forward: time % 100 }) });
    const { frames, messages } = table.watch(500);
    const newest = messages.slice(1).map(({ usercmds }) => usercmds.at(-1)!);
    expect(newest.map(({ serverTime }) => serverTime)).toEqual(frames.slice(0, -1).map(({ time }) => time));
    expect(newest.filter(({ serverTime, forwardmove }) => forwardmove !== serverTime % 100)).toEqual([]);
  });

  test.each([
    [{}, 25, 10],
    [{ packetDup: 0 }, 25, 5],
    [{ maxPackets: 125 }, 125, 2],
    [{ fps: 250, maxPackets: 'every frame' }, 250, 2],
    [{ fps: 60, maxPackets: 125, packetDup: 2 }, 62.5, 3],
  ] as const)('%j sends %d packets a second, of %d usercmds', (options, rate, size) => {
    const { messages } = playing(options).watch(2000);
    expect(messages).toHaveLength(2 * rate);
    expect(new Set(messages.map(({ usercmds }) => usercmds.length))).toEqual(new Set([size]));
  });

  test('a stall loses the snapshots that the ring of 32 cannot hold', () => {
    const table = Object.assign(new Table(), { frameMs: 8 }).run(1000);
    table.player.stall(200, table.now);
    expect(table.watch(200)).toEqual({ frames: [], messages: [] });
    expect(table.run(200).player.snapshotsLost).toBe(0);
    table.player.stall(400, table.now);
    // Fifty came during the stall, and one just before it.
    expect(table.run(600).player.snapshotsLost).toBe(51 - 32);
  });
});

describe('the clock', () => {
  const evenShare = (table: Table): number => {
    const lengths = steps(usercmdsOf(table.watch(2000).messages).map(({ serverTime }) => serverTime));
    return lengths.filter((ms) => ms === 8).length / lengths.length;
  };

  test('is nudged once for each snapshot, and stays just behind the newest', () => {
    const table = playing().run(2000);
    expect(evenShare(table)).toBeCloseTo(1 - 20 / 125, 1);
    const behind = table.frames.map(({ now, time }) => now + table.offset - time);
    expect(Math.min(...behind)).toBeGreaterThan(45);
    expect(Math.max(...behind)).toBeLessThan(60);
  });

  test('is not nudged under a timescale, which without cheats holds only from the next change of systeminfo', () => {
    const systeminfo = '\\sv_serverid\\7\\timescale\\1.0001';
    const table = Object.assign(new Table(), { frameMs: 8, systeminfo }).run(1000);
    expect(evenShare(table)).toBe(0);
    table.end.queueCommand(`cs 1 "${systeminfo}\\x\\1"`);
    expect(evenShare(table.run(200))).toBe(1);
    const cheating = Object.assign(new Table(), { frameMs: 8, systeminfo: `${systeminfo}\\sv_cheats\\1` });
    expect(evenShare(cheating.run(1000))).toBe(1);
  });

  test('halves an error over 100 ms and resets one over 500, also near 2^31', () => {
    const start = 2 ** 31 - 5000;
    const clock = new RenderClock(start, 0);
    clock.advance(8, start + 208, true);
    expect(clock.advance(16, start + 208, false)).toBe(start + 116);
    expect(clock.advance(24, start + 2000, true)).toBe(start + 2000);
    expect(new RenderClock(start, 0, -99).advance(8, start, false)).toBe(start + 38);
  });
});

describe('drawing', () => {
  const runner = (x: number, changes: Partial<EntityState> = {}): EntityState => {
    const entity = otherPlayer([x, 0, 0]);
    return { ...entity, pos: { ...entity.pos, trDelta: [100, 0, 0] }, ...changes };
  };
  const xAt = (game: Game, time: number, current: EntityState[], next?: EntityState[]): number[] =>
    drawEntities({
      game,
      time,
      serverFrameMs: 50,
      current: snapshotAt(0, current),
      next: next && snapshotAt(50, next),
    }).map(({ origin }) => Math.round(origin[0]));

  test('a player is interpolated, but not across a teleport', () => {
    expect(xAt('baseq3', 10, [runner(0)], [runner(50)])).toEqual([10]);
    expect(xAt('baseq3', 10, [runner(0)], [runner(50, { eFlags: EntityFlag.TELEPORT_BIT })])).toEqual([0]);
    expect(xAt('baseq3', 10, [], [runner(50)])).toEqual([]);
  });

  test('without a next snapshot baseq3 freezes a player, and OpenArena runs it on for one frame', () => {
    expect(xAt('baseq3', 30, [runner(0)])).toEqual([0]);
    expect([30, 200].flatMap((time) => xAt('openarena', time, [runner(0)]))).toEqual([3, 5]);
  });

  test('OpenArena shows a missile one frame ahead, and from the next snapshot', () => {
    const pos = { ...EMPTY_ENTITY.pos, trType: TrType.LINEAR, trDelta: [1000, 0, 0] } as const;
    const rocket = { ...EMPTY_ENTITY, number: 100, eType: EntityType.MISSILE, pos };
    expect(xAt('baseq3', 10, [rocket], [rocket])).toEqual([10]);
    expect(xAt('openarena', 10, [rocket], [rocket])).toEqual([60]);
    expect(xAt('openarena', 10, [], [rocket])).toEqual([60]);
  });

  test('a whole run is drawn at the render time', () => {
    const table = Object.assign(new Table(), { entities: (time: number) => [runner(time / 10)] }).run(3000);
    const { frames } = table.watch(500);
    for (const { entities, time } of frames.filter(({ starved }) => !starved))
      expect(entities[0].origin[0]).toBeCloseTo(time / 10, 3);
    expect(frames.filter(({ starved }) => starved).length).toBeLessThan(frames.length / 10);
  });
});

describe('events', () => {
  /** The events that fire when snapshots hold one entity in these states. */
  function fired(states: readonly (Partial<EntityState> | undefined)[]): number[] {
    const table = playing();
    const waiting = [...states];
    table.entities = () => [waiting.shift() ?? []].flat().map((changes) => ({ ...otherPlayer([0, 0, 0]), ...changes }));
    const events = table.watch(50 * states.length + 200).frames.flatMap((frame) => frame.events);
    return events.flatMap((event) => (event.kind === 'entity' ? event.event : []));
  }
  const absent = (count: number): undefined[] => new Array<undefined>(count).fill(undefined);
  const [shot, nextShot] = [{ event: 23 }, { event: 23 | 0x100 }];
  const blast = { number: 200, eType: EntityType.EVENTS + 50 };

  test.each([
    ['once while repeated', [shot, shot, shot], [23]],
    ['again with a new counter', [shot, nextShot], [23, 23]],
    ['again if an older state comes back', [shot, {}, shot], [23, 23]],
    ['not again after a short absence', [shot, ...absent(2), shot], [23]],
    ['again after a long absence', [shot, ...absent(7), shot], [23, 23]],
    ['once for an event entity', [blast, blast, blast], [50]],
  ])('fire %s', (_, states, events) => {
    expect(fired(states)).toEqual(events);
  });

  test("the player's own fire once", () => {
    const table = playing();
    table.ps = {
      ...table.ps,
      eventSequence: 2,
      events: [14, 1],
      externalEvent: 19,
      externalEventParm: 5,
      damageEvent: 1,
      damageCount: 9,
    };
    expect(table.watch(300).frames.flatMap(({ events }) => events)).toEqual([
      { kind: 'damage' },
      { kind: 'own', event: 19, parm: 5 },
      { kind: 'own', event: 14, parm: 0 },
      { kind: 'own', event: 1, parm: 0 },
    ]);
  });
});

describe('the real client would be dropped by', () => {
  const showing = (changes: Partial<EntityState>) => (table: Table) =>
    (table.entities = () => [{ ...otherPlayer([0, 0, 0]), ...changes }]);
  const commanding = (commands: string[]) => (table: Table) => commands.forEach((text) => table.end.queueCommand(text));

  test.each<[string, (table: Table) => unknown]>([
    ['time went back', (table) => (table.offset -= 100)],
    ['disconnected: kicked', commanding(['disconnect "kicked"'])],
    [
      'configstrings overflowed',
      commanding([40, 41, 42].flatMap((index) => configstringCommands(index, 'x'.repeat(6000)))),
    ],
    ['configstring 40', commanding(configstringCommands(40, 'x'.repeat(9000)))],
    ['configstring 2000', commanding(['cs 2000 "x"'])],
    ['movement direction 8', showing({ angles2: [0, 8, 0] })],
    ['client number 64', showing({ clientNum: 64 })],
    ['animation 99', showing({ legsAnim: 99 })],
    ['weapon 30', showing({ weapon: 30 })],
    ['unknown event 200', showing({ event: 200 })],
    ['trajectory type', showing({ pos: { ...EMPTY_ENTITY.pos, trType: 6 } })],
    ['not a number', showing({ pos: { ...EMPTY_ENTITY.pos, trBase: [NaN, 0, 0] } })],
    ['client commands overflowed', ({ player }) => Array.from({ length: 65 }, () => player.command('score'))],
    [
      'cycled out',
      (table) => {
        table.offset += 90; // the commands then wait for their snapshot while more arrive
        table.frameMs = 10;
        commanding(new Array<string>(200).fill('print "x"'))(table);
      },
    ],
  ])('%s', (reason, provoke) => {
    const table = playing({ maxPackets: 125 });
    provoke(table);
    expect(table.run(1000).player).toMatchObject({ status: 'dropped', dropReason: expect.stringContaining(reason) });
  });

  test('200 seconds of silence', () => {
    const table = Object.assign(playing({ fps: 10 }), { deaf: true });
    expect(table.run(199_000).player.status).toBe('active');
    expect(table.run(2000).player.dropReason).toContain('timed out');
  });
});

describe('scripts', () => {
  const collision = (): typeof FLAT => FLAT;

  test('random input repeats from its seed, and the own prediction is corrected only by outside force', () => {
    const [table, twin] = [1, 2].map(() => playing({ collision, script: randomInput(new Random(5)) }));
    expect(table.ps).toEqual(twin.ps);
    expect(Math.hypot(table.ps.origin[0], table.ps.origin[1])).toBeGreaterThan(20);
    expect(table.frames.filter(({ predictionError }) => predictionError > 0)).toEqual([]);
    expect(table.player.frame?.ps.commandTime).toBe(table.frames.at(-2)?.time);

    table.ps = { ...table.ps, origin: [table.ps.origin[0] + 10, table.ps.origin[1], table.ps.origin[2]] };
    const errors = table.watch(300).frames.map(({ predictionError }) => Math.round(predictionError));
    expect(errors.filter(Boolean)).toEqual([10]);
  });

  test('a strafer reverses often, and keeps to its line', () => {
    const table = playing({ collision, script: strafe(new Random(5), { yaw: 90, range: 100 }) });
    const states = table.watch(6000).frames.map(({ ps }) => ps);
    expect(steps(states.map(({ velocity }) => (velocity[0] > 0 ? 1 : 0))).filter(Boolean).length).toBeGreaterThan(10);
    expect(Math.max(...states.map(({ origin }) => Math.abs(origin[0])))).toBeLessThan(130);
    expect(Math.max(...states.map(({ origin }) => Math.abs(origin[1])))).toBeLessThan(1);
  });

  test('waypoints are followed whatever delta_angles the server sets', () => {
    const table = new Table({
      collision,
      script: followWaypoints([
        [300, 0, 0],
        [300, 300, 0],
      ]),
    });
    table.ps = { ...table.ps, delta_angles: [0, 12345, 0] };
    const { origin, velocity } = table.run(4000).ps;
    expect(Math.hypot(origin[0] - 300, origin[1] - 300)).toBeLessThan(32);
    expect(velocity).toEqual([0, 0, 0]);
  });
});

test('a forked generator does not depend on what was drawn before', () => {
  const [used, fresh] = [new Random(1), new Random(1)];
  const draws = Array.from({ length: 2000 }, () => used.int(4));
  for (const value of [0, 1, 2, 3]) expect(draws.filter((draw) => draw === value).length / 2000).toBeCloseTo(0.25, 1);
  expect(used.fork('a').bytes(8)).toEqual(fresh.fork('a').bytes(8));
  expect(used.fork('a').bytes(8)).not.toEqual(used.fork('b').bytes(8));
});
