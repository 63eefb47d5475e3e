import { Arena } from '../../../src/arena';
import type { Frame, Script } from '../../../src/player';
import type { Vec3 } from '../../../src/common';
import { EntityType } from '../../../src/q3proto';
import { sleep } from '../../../src/lab/engines';
import { type Finding, finding, mapBoth } from '../findings';
import { drawnPlayer, KEY, raised } from '../game';
import { bothWays, type Game, GAMES, inSession, type Session, settle, viewIf } from '../venue';

/** The lift's round trip. */
const RIDE_MS = 4000;
/** A standing player's origin above that of the lift's model. */
const STANDING = 64 + 24;
/** The server cuts others' positions to whole units, and a step is 18. */
export const ON_THE_PLATFORM = 2;

/** How far above or below the platform each frame draws the two riders. */
export interface Gaps {
  readonly own: number[];
  readonly other: number[];
  /** How many of the frames had a snapshot of their own. */
  readonly snapshotsPerFrame: number;
}

export async function lifts(): Promise<Finding[]> {
  const rides = [];
  for (const game of GAMES) rides.push(await inSession((it) => bothWays((meshed) => ride(it, game, meshed, RIDE_MS))));
  return rides.flatMap((gaps, n) =>
    (['own', 'other'] as const).map((who) => {
      const worst = mapBoth(gaps, (it) => (it[who].length > 0 ? Math.max(...it[who].map(Math.abs)) : NaN));
      const what = `${GAMES[n]}, ${who === 'own' ? 'we ride' : 'a peer rides'}, widest gap to the platform, units`;
      return finding(
        what,
        mapBoth(worst, (gap) => gap.toFixed(2)),
        `under ${ON_THE_PLATFORM}`,
        worst.meshed < ON_THE_PLATFORM,
      );
    }),
  );
}

/** Two players shuffle from side to side on the lift, and one of them watches. */
export async function ride(session: Session, game: Game, meshed: boolean, ms: number): Promise<Gaps> {
  const venue = await session.venue({ game });
  const riders = await Promise.all(
    ['watcher', 'rider'].map((name) => venue.actor(name, { ...viewIf(meshed), predicts: name === 'watcher' })),
  );
  const [watcher, rider] = riders;
  if (meshed) await venue.mesh(...riders);
  const [x, y, z] = Arena.lift;
  // Thrown against the wall to the north, they drop onto the lift wherever it is.
  riders.forEach((actor, n) => actor.command(`setviewpos ${x + (n ? 45 : -45)} ${y + 60} ${z + 140} 90`));
  const hasLanded = ({ ps, entities }: Frame): boolean =>
    entities.some(({ state }) => state.eType === EntityType.MOVER && state.number === ps.groundEntityNum);
  await venue.lab.until('both to stand on the lift', () => riders.every(({ game }) => hasLanded(game.frame!)));
  riders.forEach((actor, n) => (actor.script = shuffle(x + (n ? 45 : -45))));
  await settle();

  const [own, other]: number[][] = [[], []];
  const { snapshots } = watcher.recording.levels[0];
  const before = snapshots.length;
  watcher.onFrame = (frame) => {
    const lift = frame.entities.find(({ state }) => state.eType === EntityType.MOVER)!;
    const gapOf = (origin: Vec3): number => origin[2] - raised(lift.origin, STANDING)[2];
    own.push(gapOf(frame.ps.origin));
    other.push(gapOf(drawnPlayer(frame, rider.slot)!.origin));
  };
  await sleep(ms);
  watcher.onFrame = undefined;
  return { own, other, snapshotsPerFrame: (snapshots.length - before) / own.length };
}

/** Small steps, by the clock, so that a late picture of ourselves cannot lead us off the lift. */
function shuffle(x: number): Script {
  return ({ now, ps }) => (now % 400 < 48 ? { right: ps.origin[0] < x ? KEY : -KEY } : {});
}
