import { Arena } from '../../arena';
import type { Vec3 } from '../../common';
import type { Frame, Script } from '../../player';
import { EntityType } from '../../q3proto';
import { type Game, sleep } from '../engines';
import { drawnPlayer, type Experiment, KEY, raised, settle, sidecarIf } from '../match';

/** A standing player's origin above that of the lift's model. */
const STANDING = 64 + 24;
/** The server cuts others' positions to whole units, and a step is 18. */
export const ON_THE_PLATFORM = 2;

/** How far above or below the platform each frame draws the two players. */
export interface Gaps {
  readonly own: number[];
  readonly other: number[];
  /** How many of the frames had a snapshot of their own. */
  readonly snapshotsPerFrame: number;
}

/** Two players shuffle from side to side on the lift, and one of them watches. */
export async function ride(experiment: Experiment, game: Game, meshed: boolean, ms: number): Promise<Gaps> {
  const match = await experiment.match({ game });
  const players = await Promise.all(
    ['watcher', 'peer'].map((name) => match.scripted(name, { ...sidecarIf(meshed), predicts: name === 'watcher' })),
  );
  const [watcher, peer] = players;
  if (meshed) await match.mesh(...players);
  const [x, y, z] = Arena.lift;
  // Thrown against the wall to the north, they drop onto the lift wherever it is.
  players.forEach((client, n) => client.command(`setviewpos ${x + (n ? 45 : -45)} ${y + 60} ${z + 140} 90`));
  const hasLanded = ({ ps, entities }: Frame): boolean =>
    entities.some(({ state }) => state.eType === EntityType.MOVER && state.number === ps.groundEntityNum);
  await match.lab.until('both to stand on the lift', () => players.every(({ game }) => hasLanded(game.frame!)));
  players.forEach((client, n) => (client.script = shuffle(x + (n ? 45 : -45))));
  await settle();

  const [own, other]: number[][] = [[], []];
  const { snapshots } = watcher.recording.levels[0];
  const before = snapshots.length;
  watcher.onFrame = (frame) => {
    const lift = frame.entities.find(({ state }) => state.eType === EntityType.MOVER)!;
    const gapOf = (origin: Vec3): number => origin[2] - raised(lift.origin, STANDING)[2];
    own.push(gapOf(frame.ps.origin));
    other.push(gapOf(drawnPlayer(frame, peer.slot)!.origin));
  };
  await sleep(ms);
  watcher.onFrame = undefined;
  return { own, other, snapshotsPerFrame: (snapshots.length - before) / own.length };
}

/** Small steps, by the clock, so that a late picture of ourselves cannot lead us off the lift. */
function shuffle(x: number): Script {
  return ({ now, ps }) => (now % 400 < 48 ? { right: ps.origin[0] < x ? KEY : -KEY } : {});
}
