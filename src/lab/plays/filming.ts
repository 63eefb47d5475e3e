import { steppingShare } from '../../lag';
import { type Snapshot, Weapon } from '../../q3proto';
import type { Client } from '../engines';
import { type Duel, missesDuring } from './duel';

export const DEMO_NAME = 'film';
const WEAPONS = [Weapon.MACHINEGUN, Weapon.LIGHTNING, Weapon.SHOTGUN, Weapon.RAILGUN];
/** In frames at 125 fps. A jump ends within its leg, and a rest outlasts a jump and the server's word of it. */
const FRAMES = { runUp: 20, jump: 90, rest: 110 };

export interface Film {
  readonly snapshotsPerSecond: number;
  /** For each second in which the player runs. */
  readonly steppingShares: readonly number[];
  /** The player's own: footsteps, jumps, landings, shots and changes of weapon. */
  readonly events: { readonly atServer: number; readonly played: number };
  readonly misses: number;
}

/** The real client records a demo, in which it strafes, jumps and fires into the air with one weapon after another. */
export async function film({ client }: Duel, rounds: number): Promise<Film> {
  const rest = client.wait(FRAMES.rest);
  // The first shot stalls the game while it loads what that needs.
  await client.script([
    'give weapons',
    'give ammo',
    ...['+lookup', rest, '-lookup', '+attack', rest, '-attack', rest],
    'cg_debugEvents 1',
  ]);
  const since = client.mark();
  let misses = NaN;
  const messages = await client.record(DEMO_NAME, async () => {
    misses = await missesDuring(client, () => client.script(romp(client, rounds)));
  });
  const played = client.log.slice(since).match(new RegExp(`ent: *${client.slot} +event:`, 'g'))?.length ?? 0;

  const snapshots = messages.flatMap(({ snapshot }) => snapshot ?? []);
  const [first, last] = [snapshots[0], snapshots.at(-1)!];
  const secondOf = ({ serverTime }: Snapshot): number => Math.floor((serverTime - first.serverTime) / 1000);
  const seconds = Array.from({ length: secondOf(last) }, (_, n) => snapshots.filter((it) => secondOf(it) === n));
  return {
    snapshotsPerSecond: (1000 * snapshots.length) / (last.serverTime - first.serverTime),
    steppingShares: seconds.map(steppingShare).filter(Number.isFinite),
    events: { atServer: last.ps.eventSequence - first.ps.eventSequence, played },
    misses,
  };
}

/** A jump to either side, so that the player stays where there is room. */
function romp(client: Client, rounds: number): string[] {
  const [runUp, jump, rest] = [FRAMES.runUp, FRAMES.jump, FRAMES.rest].map((frames) => client.wait(frames));
  const leg = (key: string): string[] => [`+${key}`, runUp, '+moveup', jump, '-moveup', runUp, `-${key}`];
  const round = (_: unknown, n: number): string[] => [
    ...[`weapon ${WEAPONS[n % WEAPONS.length]}`, '+attack'],
    ...[...leg('moveleft'), '-attack', ...leg('moveright')],
  ];
  return [runUp, ...Array.from({ length: rounds }, round).flat(), rest];
}
