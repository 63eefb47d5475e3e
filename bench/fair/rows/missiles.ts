import { Arena } from '../../../src/arena';
import { distance, mean, Random } from '../../../src/common';
import { type Game, sleep } from '../../../src/lab/engines';
import {
  drawnPlayer,
  type Experiment,
  GameEventNumber,
  raised,
  runExperiment,
  settle,
  sidecarIf,
  VIEW_HEIGHT,
  Weapon,
} from '../../../src/lab/match';
import { type Frame, type Script, strafe } from '../../../src/player';
import { Button, EntityType } from '../../../src/q3proto';
import { bothWays, GAMES, mapBoth } from '../both';
import { type Finding, meanNoHigher, untargeted } from '../findings';

const ROCKETS = { count: 20, intervalMs: 830 };
const RAILS = { count: 5, intervalMs: 1560 };
/** A shot leaves this far in front of the eye. */
const MUZZLE = 14;

export async function missiles(): Promise<Finding[]> {
  const runs = await runExperiment((experiment) =>
    Promise.all(GAMES.map((game) => bothWays((meshed) => watchShots(experiment, game, meshed)))),
  );
  return runs.flatMap((gaps, n) => [
    meanNoHigher(
      `${GAMES[n]}, a rocket's first frame, units from the drawn muzzle`,
      mapBoth(gaps, (it) => it.rockets),
      1,
    ),
    untargeted(
      `${GAMES[n]}, a rail trail's start, units from the drawn muzzle`,
      mapBoth(gaps, (it) => mean(it.rails)),
      1,
    ),
  ]);
}

/** One player strafes and fires at the far wall, and another watches from behind. */
async function watchShots(
  experiment: Experiment,
  game: Game,
  meshed: boolean,
): Promise<Record<'rockets' | 'rails', number[]>> {
  const match = await experiment.match({ game });
  const [shooter, watcher] = await Promise.all(
    ['shooter', 'watcher'].map((name) => match.scripted(name, sidecarIf(meshed))),
  );
  const [{ origin, yaw }] = Arena.duel;
  await Promise.all([shooter.place(origin, yaw), watcher.place([origin[0], origin[1] - 120, origin[2]], yaw)]);
  if (meshed) await match.mesh(shooter, watcher);
  shooter.command('give all');
  await settle();

  const [rockets, rails]: number[][] = [[], []];
  let flying = new Set<number>();
  watcher.onFrame = (frame) => {
    const missiles = frame.entities.filter(({ state }) => state.eType === EntityType.MISSILE);
    for (const { state, origin } of missiles)
      if (!flying.has(state.number)) rockets.push(distance(origin, muzzleIn(frame)));
    flying = new Set(missiles.map(({ state }) => state.number));
    for (const event of frame.events) {
      const isTrail = event.kind === 'entity' && event.event === GameEventNumber.RAIL_TRAIL;
      if (isTrail) rails.push(distance(event.entity.origin2, muzzleIn(frame)));
    }
  };
  const muzzleIn = (frame: Frame) => {
    const [x, y, z] = raised(drawnPlayer(frame, shooter.slot)!.origin, VIEW_HEIGHT);
    return [x, y + MUZZLE, z] as const;
  };

  const steps = strafe(new Random('shooter'), { yaw });
  for (const [weapon, { count, intervalMs }] of [
    [Weapon.ROCKET_LAUNCHER, ROCKETS],
    [Weapon.RAILGUN, RAILS],
  ] as const) {
    shooter.script = firing(steps, weapon, intervalMs);
    await sleep((count + 1) * intervalMs - 100);
  }
  watcher.onFrame = undefined;
  return { rockets, rails };
}

function firing(steps: Script, weapon: number, intervalMs: number): Script {
  let fireAt: number | undefined;
  return (frame) => {
    fireAt ??= frame.now + intervalMs;
    const fires = frame.now >= fireAt;
    if (fires) fireAt += intervalMs;
    return { ...steps(frame), pitch: 0, weapon, buttons: fires ? Button.ATTACK : 0 };
  };
}
