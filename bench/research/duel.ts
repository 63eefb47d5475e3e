// Hit rates. The shots are real usercmds that pass the sidecar, and the server judges them. Nobody is hurt or pushed.

import { Arena } from '../../src/arena';
import { traceBox } from '../../src/bsp';
import { distance, mean, sum, travel, ZERO } from '../../src/common';
import { Button, infoGet, type Usercmd, Weapon } from '../../src/q3proto';
import { type AskedTime, History, openArenaAsks, type ServerOptions, simulate, type Simulation } from '../../src/sim';
import type { Avatar } from '../../src/sim/game/avatar';
import { PLAYER_MAXS, PLAYER_MINS } from '../../src/sim/game/constants';
import { Rocket } from '../../src/sim/game/effects';
import { forwardOf } from '../../src/sim/game/vector';
import { align } from '../table';
import { AIM_ERROR_DEGREES, bestGuessMs, Duellist, type Lesson } from './duellist';
import { kind, machine, meanAndError, network, range, SETTING } from './setting';

const SETTLING_MS = 4000;
/** For the last rockets to land. */
const AFTERMATH_MS = 1500;
const PRACTICE_RUNS = 3;
const RAIL_RANGE = 8192;

export interface Contest {
  readonly name: string;
  readonly weapon: number;
  /** A shot that is off by this much does no good at all. */
  readonly reach: number;
  readonly server: ServerOptions;
  readonly askedTime: AskedTime;
}

const BASEQ3 = { server: { game: 'baseq3' }, askedTime: () => Infinity } as const;
const RAIL = { weapon: Weapon.RAILGUN, reach: 2 * PLAYER_MAXS[0] };

export const CONTESTS = {
  rail: { name: 'Rail', ...RAIL, ...BASEQ3 },
  rewoundRail: {
    name: 'Rail, rewound',
    ...RAIL,
    server: { serverinfo: { g_delagHitscan: '1' } },
    askedTime: openArenaAsks,
  },
  rocket: { name: 'Rocket', weapon: Weapon.ROCKET_LAUNCHER, reach: Rocket.radius + PLAYER_MAXS[0], ...BASEQ3 },
} satisfies Record<string, Contest>;

export interface Sizes {
  readonly runs: number;
  readonly seconds: number;
  readonly reactionMs: number;
}

export class Score {
  shots = 0;
  hits = 0;
  damage = 0;
  readonly lessons: Lesson[] = [];
}

type Side = { readonly meshed: boolean; readonly guessMs: number };

/** One run. The scores are in the order of the sides. */
export function duel(contest: Contest, sides: readonly Side[], seed: string, sizes: Omit<Sizes, 'runs'>): Score[] {
  return simulate({ ...network(seed), server: contest.server }, (sim) => {
    const history = new History(sim);
    history.watchLevel();
    const players = sides.map(({ meshed, guessMs }, i) => {
      // So that their frames and the server's meet at another phase in each run.
      sim.run(sim.random.between(0, 100));
      const habits = { weapon: contest.weapon, reactionMs: sizes.reactionMs, guessMs };
      const duellist = new Duellist(habits, Arena.duel[i].yaw, sim.random.fork(`duellist ${i}`));
      const options = { name: `duellist${i}`, start: Arena.duel[i], script: duellist.script, predicts: true };
      return { duellist, score: new Score(), player: sim.join({ ...options, ...machine(meshed) }) };
    });
    sim.run(SETTLING_MS);

    const { level } = sim.server;
    const avatars = players.map(({ player }) => level.avatars[player.game.clientNum!]!);
    for (const [i, { score }] of players.entries()) {
      avatars[1 - i].hurt = (damage) => {
        score.hits++;
        score.damage += damage;
      };
    }
    const runUsercmd = level.runUsercmd.bind(level);
    level.runUsercmd = (avatar, usercmd) => {
      avatar.ps.weapon = usercmd.weapon;
      avatar.ps.weaponTime = 0;
      runUsercmd(avatar, contest.weapon === Weapon.RAILGUN ? { ...usercmd, buttons: 0 } : usercmd);
      if (!(usercmd.buttons & Button.ATTACK)) return;
      const i = avatars.indexOf(avatar);
      const { duellist, score } = players[i];
      const impression = duellist.underWay.shift()!;
      const learn = (found: Lesson['found']): unknown => score.lessons.push({ ...impression, found });
      score.shots++;
      const target = avatars[1 - i];
      if (contest.weapon !== Weapon.RAILGUN) return sim.after(flightMs(avatar, target), () => learn(target.ps.origin));
      const found = history.originAt(target.slot, askedTime(sim, contest, avatar, usercmd, history));
      learn(found);
      if (railMeets(avatar, found)) score.hits++;
    };

    for (const { duellist } of players) duellist.firing = true;
    sim.run(1000 * sizes.seconds);
    for (const { duellist } of players) duellist.firing = false;
    sim.run(AFTERMATH_MS);
    if (players.some(({ duellist }) => duellist.underWay.length > 0))
      throw new Error('a shot never reached the server');
    return players.map(({ score }) => score);
  });
}

function askedTime(sim: Simulation, contest: Contest, shooter: Avatar, usercmd: Usercmd, history: History): number {
  const { userinfo } = sim.server.clients.find(({ slot }) => slot === shooter.slot)!;
  return contest.askedTime(usercmd.serverTime, (key) => infoGet(userinfo, key), history.lastFrame);
}

function railMeets({ eye, ps }: Avatar, origin: Lesson['found']): boolean {
  const end = travel(eye, forwardOf(ps.viewangles), 1000 * RAIL_RANGE);
  return traceBox({ origin, mins: PLAYER_MINS, maxs: PLAYER_MAXS }, eye, end, ZERO, ZERO).fraction < 1;
}

const flightMs = (shooter: Avatar, target: Avatar): number =>
  (1000 * distance(shooter.eye, target.ps.origin)) / Rocket.speed - Rocket.headStartMs;

/** Each side first practises against the other, in runs that do not count. Two of a kind share what they learn. */
function matchUp(contest: Contest, meshed: readonly boolean[], sizes: Sizes): string[][] {
  const play = (label: string, runs: number, guessOf: (isMeshed: boolean) => number): Score[][] => {
    const sides = meshed.map((each) => ({ meshed: each, guessMs: guessOf(each) }));
    return range(runs).map((run) => duel(contest, sides, `${label} ${run}`, sizes));
  };
  const of = (isMeshed: boolean, scores: readonly Score[]): Score[] => scores.filter((_, i) => meshed[i] === isMeshed);

  const practice = play('practice', PRACTICE_RUNS, () => sizes.reactionMs);
  const kinds = [...new Set(meshed)];
  const lessonsOf = (isMeshed: boolean): Lesson[] =>
    practice.flatMap((run) => of(isMeshed, run)).flatMap((it) => it.lessons);
  const guesses = new Map(kinds.map((each) => [each, bestGuessMs(lessonsOf(each), contest.reach)]));
  const runs = play('match', sizes.runs, (each) => guesses.get(each)!);

  return kinds.map((isMeshed) => {
    const scores = runs.map((run) => of(isMeshed, run));
    const perShot = (count: 'hits' | 'damage'): number[] =>
      scores.map((run) => mean(run.map((it) => it[count] / it.shots)));
    return [
      contest.name,
      kind(isMeshed),
      kind(meshed[1 - meshed.indexOf(isMeshed)]),
      String(sum(scores.flat().map(({ shots }) => shots))),
      meanAndError(
        perShot('hits').map((share) => 100 * share),
        1,
      ),
      contest.weapon === Weapon.RAILGUN ? '' : meanAndError(perShot('damage'), 1),
      String(guesses.get(isMeshed)),
    ];
  });
}

export function hitRates(sizes: Sizes): string {
  const rows = Object.values(CONTESTS).flatMap((contest) =>
    [
      [false, false],
      [true, true],
      [true, false],
    ].flatMap((meshed) => {
      console.error(`${contest.name}: ${meshed.map(kind).join(' against ')}`);
      return matchUp(contest, meshed, sizes);
    }),
  );
  return [
    `Scripted duellists, simulated: ${SETTING}.`,
    `They react in ${sizes.reactionMs} ms and err by ${AIM_ERROR_DEGREES}°. ${sizes.runs} runs of ${sizes.seconds} s; ± is the standard error.`,
    align([['Weapon', 'Shooter', 'Target', 'Shots', 'Hits, %', 'Damage a shot', 'Learnt guess, ms'], ...rows], 3),
  ].join('\n');
}
