import { move, Prediction } from '../../src/movement';
import { ServerNews } from '../../src/movement/server-news';
import type { PlayerState, Usercmd } from '../../src/q3proto';
import { boot } from '../../src/qvm/boot';
import { HostedCgame } from '../../src/qvm/cgame';
import { type Toy, toyCgame, toyMove } from '../qvm/toy-cgame';
import { BASEQ3, FLOOR, gamestateWith, mapOf, player, snapshotOf, usercmd } from './boxes';

const FLAT = mapOf([FLOOR]);
const GAMESTATE = gamestateWith('');
const USERCMDS_UNDER_WAY = 12;

type Rule = (ps: PlayerState, usercmd: Usercmd) => PlayerState;
const stock: Rule = (ps, cmd) => move(ps, cmd, { collision: FLAT, entities: [], time: 0 }, BASEQ3);
const toy =
  (pace: number): Rule =>
  (ps, cmd) =>
    toyMove(ps, cmd, FLAT, pace);
/** Stock movement in a wind of so many units a second. */
const windy =
  (speed: number): Rule =>
  (ps, cmd) => {
    const { origin, ...rest } = stock(ps, cmd);
    return { ...rest, origin: [origin[0], origin[1] + (speed * (cmd.serverTime - ps.commandTime)) / 1000, origin[2]] };
  };

/** A player who runs forwards, 100 ms from the server. */
class Run {
  readonly prediction = new Prediction(GAMESTATE, BASEQ3);
  private time = 0;
  private ps = player({ origin: [-8000, -4000, 24.125] });
  private readonly underWay: Usercmd[] = [];

  constructor(public rule: Rule) {
    this.prediction.setMap(FLAT);
  }

  async load(mod: Toy = {}): Promise<HostedCgame> {
    const cgame = new HostedCgame(await boot(toyCgame(mod), GAMESTATE, () => Promise.resolve(undefined)));
    this.prediction.setMod(cgame);
    return cgame;
  }

  /** Returns each `movement` and `quality` that there was, in order. */
  play(ms: number): string[] {
    const { prediction, underWay } = this;
    const seen: string[] = [];
    for (const end = this.time + ms; this.time < end;) {
      if (++this.time % 8 === 0) {
        underWay.push(usercmd(this.time, { forwardmove: 127 }));
        prediction.addUsercmds(underWay.slice(-1));
        if (underWay.length > USERCMDS_UNDER_WAY) this.ps = this.rule(this.ps, underWay.shift()!);
      }
      if (this.time % 50 === 0) prediction.setSnapshot(snapshotOf(this.time, this.ps));
      const now = `${prediction.movement} ${prediction.quality}`;
      if (now !== seen.at(-1)) seen.push(now);
    }
    return seen;
  }

  /** Units between the prediction and where the usercmds under way will lead. */
  get error(): number {
    return Math.abs(this.underWay.reduce(this.rule, this.ps).origin[0] - this.prediction.state!.origin[0]);
  }
}

describe("a mod's code", () => {
  test('never runs while the built-in physics agree', async () => {
    const run = new Run(stock);
    const cgame = await run.load();
    expect(run.play(3000)).toEqual(['built-in exact']);
    expect(cgame.hasPmove).toBe(false);
  });

  test('takes over before the self-check goes off', async () => {
    const run = new Run(toy(1));
    await run.load();
    expect(run.play(3000)).toEqual(['built-in exact', 'mod exact']);
    expect(run.error).toBe(0);
  });

  test('that loads late hears what the server has said, and takes over at once', async () => {
    const run = new Run(toy(0.5));
    for (const command of ['pace 0.5', ...Array<string>(200).fill('chat a b')])
      run.prediction.addServerCommand(command);
    expect(run.play(2000)).toEqual(['built-in exact', 'built-in wrong']);
    await run.load();
    expect(run.play(100)).toEqual(['built-in wrong', 'mod exact']);
  });

  test('follows a change of the systeminfo', async () => {
    const run = new Run(toy(1));
    await run.load();
    run.play(1000);
    run.rule = toy(2);
    run.prediction.addServerCommand('cs 1 "\\g_pace\\2"');
    expect(run.play(300)).toEqual(['mod exact']);
    expect(run.error).toBe(0);
  });

  test("that is not the server's does not take over, and makes way if it has", async () => {
    const run = new Run(toy(3));
    await run.load();
    expect(run.play(1000)).toEqual(['built-in exact', 'built-in wrong']);
    run.rule = toy(1);
    expect(run.play(4500).at(-1)).toBe('mod exact');
    run.rule = stock;
    expect(run.play(6000).at(-1)).toBe('built-in exact');
  });

  test.each<[string, Toy]>([
    ['it runs too long', { frame: 'LOCAL 268 LOAD4 CONST 1000 LTI on again: CONST again JUMP on:' }],
    ['it crashed', { pmove: 'LOCAL 264 LOAD4 CONST 4 ADD LOAD4 CONST 1000 LTI on UNDEF on:' }],
  ])('is dropped when %s', async (why, mod) => {
    const run = new Run(toy(1));
    await run.load(mod);
    expect(run.play(3000)).toEqual(['built-in exact', 'mod exact', 'built-in exact', 'built-in wrong']);
    expect(run.prediction.modFailure).toContain(why);
  });

  test('is dropped when it never shows its Pmove', async () => {
    const run = new Run(toy(1));
    await run.load({ frame: 'PUSH LEAVE 256' });
    run.play(11_000);
    expect(run.prediction.modFailure).toBe('its Pmove was not found');
  });
});

describe('physics that we do not have', () => {
  test('are nearly right while our error is small', () => {
    const run = new Run(stock);
    run.play(1000);
    run.rule = windy(20);
    expect(run.play(5000)).toEqual(['built-in exact', 'built-in nearly-right']);
  });

  test('are wrong as soon as peers could take the error for a lie, and for seconds afterwards', () => {
    const run = new Run(windy(20));
    expect(run.play(3000).at(-1)).toBe('built-in nearly-right');
    run.rule = windy(130);
    expect(run.play(250).at(-1)).toBe('built-in wrong');
    run.rule = windy(20);
    expect(run.play(4000)).toEqual(['built-in wrong']);
    expect(run.play(4000).at(-1)).toBe('built-in nearly-right');
  });

  test("are wrong when the plain game's error is not much larger", () => {
    const run = new Run((ps, cmd) => windy(60)({ ...ps, speed: 100 }, cmd));
    expect(run.play(5000).at(-1)).toBe('built-in wrong');
  });
});

test("the server's news keeps no more commands than a client does, and no configstring among them", () => {
  const news = new ServerNews(GAMESTATE);
  for (let n = 0; n < 100; n++) for (const command of [`kind${n}`, `cs 5 "${n}"`]) news.add(command);
  expect(news.takeCommands()).toEqual(Array.from({ length: 64 }, (_, n) => `kind${36 + n}`));
  expect([news.takeCommands(), news.configstrings.get(5)]).toEqual([[], '99']);
});
