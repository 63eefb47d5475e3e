import { Arena } from '../../arena';
import type { Window } from '../../lag';
import { sleep } from '../engines';
import { KEY } from '../match';
import { type Duel, hold, missesDuring } from './duel';

export const SPRINT_MS = 1500;
const APPROACH_MS = 700;
/** Two boxes, and the server's rounding. */
const TOUCHING = 31.5;

/** The client runs across the hall. The rival has haste, and keeps bumping into its back. Gives the client's prediction misses. */
export async function sprint(duel: Duel, times: number): Promise<number> {
  const { client, rival } = duel;
  let misses = 0;
  for (let n = 0; n < times; n++) {
    await lineUp(duel);
    rival.script = () => ({ forward: KEY });
    await sleep(APPROACH_MS);
    misses += await missesDuring(client, () => hold(client, ['forward'], () => sleep(SPRINT_MS)));
  }
  return misses;
}

/** One behind the other, with the length of the hall ahead. */
export async function lineUp({ client, rival }: Duel): Promise<void> {
  const [x, y, z] = Arena.rooms.hall;
  rival.command('give Speed');
  await rival.place([x - 300, y - 100, z], 0);
  await client.place([x - 240, y - 100, z + 2], 0);
}

/** How many of the server's snapshots show the two in touch. */
export function touchesIn({ client, rival }: Duel, { fromMs, toMs }: Window): number {
  return rival.fromServer().snapshots.filter(({ timeMs, snapshot: { ps, entities } }) => {
    const other = entities.find(({ number }) => number === client.slot)?.pos.trBase;
    const touch = other && [0, 1].every((axis) => Math.abs(other[axis] - ps.origin[axis]) < TOUCHING);
    return touch && timeMs > fromMs && timeMs < toMs;
  }).length;
}
