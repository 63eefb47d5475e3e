import { Arena } from '../../../src/arena';
import { Random } from '../../../src/common';
import { type Cvars, type Game, sleep } from '../../../src/lab/engines';
import {
  drawnPlayer,
  type Experiment,
  eyeOf,
  GameEventNumber,
  ownEvents,
  Persistant,
  runExperiment,
  settle,
  Weapon,
} from '../../../src/lab/match';
import { lookAt, type Script, strafe } from '../../../src/player';
import { Button } from '../../../src/q3proto';
import type { View } from '../../../src/sidecar';
import { type Finding, finding } from '../findings';

interface ServerSetting {
  readonly name: string;
  readonly game: Game;
  readonly cvars?: Cvars;
}

const SETTINGS: readonly ServerSetting[] = [
  { name: 'baseq3', game: 'baseq3' },
  { name: 'OpenArena', game: 'openarena', cvars: { g_delagHitscan: 0 } },
  { name: 'g_delagHitscan 1', game: 'openarena', cvars: { g_delagHitscan: 1 } },
];

/** Who has a sidecar, with which view. Each range has a server to itself. */
interface Range {
  readonly shooters?: View;
  readonly target?: View;
  /** The shooters' `cl_maxpackets`, in place of the stock 30. */
  readonly maxPackets?: number;
}

const PLAIN: Range = {};
const PLAIN_AND_PROMPT: Range = { maxPackets: 125 };
const atPeer = (view: View): Range => ({ shooters: view, target: 'balanced' });
/** The shooters are one another's peers, so their snapshots are inserted here too. */
const AT_PLAIN_PLAYER: Range = { shooters: 'balanced' };

const SHOOTERS_AT = [-32, 32];
const SHOTS_EACH = 25;
/** With haste the railgun reloads in 1154 ms. Shots must fall evenly within the server's frame, which decides many. */
const SHOT_INTERVAL_MS = 1214;
const AIM_VIEW_PERCENT = 90;

interface Score {
  readonly hits: number;
  readonly shots: number;
}

const rate = ({ hits, shots }: Score): number => (100 * hits) / shots;
const show = (score: Score): string => `${rate(score).toFixed(0)} (${score.hits}/${score.shots})`;

/** The default view against the plain game. */
export async function aim(): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const setting of SETTINGS) {
    const [plain, prompt, ...meshed] = await scores(setting, [
      PLAIN,
      PLAIN_AND_PROMPT,
      atPeer('balanced'),
      AT_PLAIN_PLAYER,
    ]);
    findings.push(
      finding(`${setting.name}, cl_maxpackets 125 and no sidecar, % hits`, { plain: show(prompt) }),
      ...['a peer', 'a plain player'].map((whom, n) =>
        finding(
          `${setting.name}, at ${whom}, % hits`,
          { plain: show(plain), meshed: show(meshed[n]) },
          'no lower',
          rate(meshed[n]) >= rate(plain),
        ),
      ),
    );
  }
  return findings;
}

/** The other two views. */
export async function views(): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const setting of SETTINGS) {
    const [aimed, fresh] = await scores(setting, [atPeer('aim'), atPeer('fresh')]);
    findings.push(
      finding(
        `${setting.name}, --view aim, % hits`,
        { meshed: show(aimed) },
        `at least ${AIM_VIEW_PERCENT}`,
        rate(aimed) >= AIM_VIEW_PERCENT,
      ),
      finding(`${setting.name}, --view fresh, % hits`, { meshed: show(fresh) }),
    );
  }
  return findings;
}

function scores(setting: ServerSetting, ranges: readonly Range[]): Promise<Score[]> {
  return runExperiment(async (experiment) => {
    const ready = await Promise.all(ranges.map((range) => setUp(experiment, setting, range)));
    await settle();
    return Promise.all(ready.map((shoot) => shoot()));
  });
}

/** Returns what starts the shooting. On every range the target takes the same steps and the shots fall at the same times. */
async function setUp(
  experiment: Experiment,
  { game, cvars }: ServerSetting,
  range: Range,
): Promise<() => Promise<Score>> {
  // A quad that does no damage: the server still counts the hit, but the target is not pushed and loses one point.
  const match = await experiment.match({ game, cvars: { ...cvars, g_quadfactor: 0 } });
  const [target, ...shooters] = await Promise.all([
    match.scripted('target', { sidecar: range.target && { view: range.target }, unchecked: true }),
    ...SHOOTERS_AT.map((_, n) =>
      match.scripted(`shooter${n}`, {
        sidecar: range.shooters && { view: range.shooters },
        maxPackets: range.maxPackets,
        unchecked: true,
      }),
    ),
  ]);
  const [near, far] = Arena.duel;
  await Promise.all([
    target.place(far.origin, far.yaw),
    ...shooters.map((shooter, n) => shooter.place([SHOOTERS_AT[n], near.origin[1], near.origin[2]], near.yaw)),
  ]);
  if (range.shooters) await match.mesh(...shooters, ...(range.target ? [target] : []));
  for (const shooter of shooters) {
    shooter.command('give all', ...[1, 2].flatMap(() => ['give Quad Damage', 'give Speed']));
    shooter.script = () => ({ weapon: Weapon.RAILGUN });
  }

  return async () => {
    let shots = 0;
    for (const shooter of shooters)
      shooter.onFrame = (frame) => (shots += ownEvents(frame, GameEventNumber.FIRE_WEAPON));
    target.script = strafe(new Random('target'), { yaw: far.yaw });
    shooters.forEach((shooter, n) => (shooter.script = fireAt(target.slot, (SHOT_INTERVAL_MS * (n + 1)) / 2)));
    await sleep(SHOTS_EACH * SHOT_INTERVAL_MS + 500);
    return { shots, hits: shooters.reduce((sum, { game }) => sum + game.frame!.ps.persistant[Persistant.HITS], 0) };
  };
}

/** Keeps the crosshair on the middle of the target as it is drawn, and fires by the clock. */
function fireAt(slot: number, firstAfterMs: number): Script {
  let fireAt: number | undefined;
  let left = SHOTS_EACH;
  return (frame) => {
    const target = drawnPlayer(frame, slot);
    fireAt ??= frame.now + firstAfterMs;
    const fires = left > 0 && frame.now >= fireAt;
    if (fires) [fireAt, left] = [fireAt + SHOT_INTERVAL_MS, left - 1];
    return { ...(target && lookAt(eyeOf(frame.ps), target.origin)), buttons: fires ? Button.ATTACK : 0 };
  };
}
