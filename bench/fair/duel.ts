import { Arena } from '../../src/arena';
import type { Vec3 } from '../../src/common';
import type { Client, ClientOptions, Cvars } from '../../src/lab/engines';
import type { Actor } from './actor';
import { type RealPlayer, type Session, type Venue, type VenueOptions, viewIf } from './venue';

export interface Duel extends RealPlayer {
  readonly venue: Venue;
  readonly rival: Actor;
}

export interface DuelOptions extends VenueOptions {
  readonly clientEngine?: ClientOptions['engine'];
}

/** The real client and a scripted rival, face to face in the hall. Both have a sidecar, or neither. */
export async function duel(session: Session, meshed: boolean, options: DuelOptions, cvars: Cvars = {}): Promise<Duel> {
  const venue = await session.venue(options);
  const [player, rival] = await Promise.all([
    venue.realPlayer(meshed ? 'meshed' : 'plain', meshed, { cg_showmiss: 1, ...cvars }, options.clientEngine),
    venue.actor('rival', viewIf(meshed)),
  ]);
  const match = { ...player, venue, rival };
  if (options.cheats !== false) await faceToFace(match);
  if (meshed) await venue.mesh(rival, player.client);
  return match;
}

export async function faceToFace({ client, rival }: Duel): Promise<void> {
  const [near, far] = Arena.duel;
  // The real client is thrown forwards from there.
  const behind: Vec3 = [near.origin[0], near.origin[1] - 110, near.origin[2] + 2];
  await rival.place(far.origin, far.yaw);
  await client.place(behind, near.yaw);
}

/** Keeps keys of the real client down. */
export async function hold(client: Client, keys: readonly string[], meanwhile: () => Promise<unknown>): Promise<void> {
  client.tell(keys.map((key) => `+${key}`).join('; '));
  await meanwhile();
  client.tell(keys.map((key) => `-${key}`).join('; '));
}

/** How often `cg_showmiss` reports that the client's prediction was corrected. */
export async function missesDuring(client: Client, steps: () => Promise<unknown>): Promise<number> {
  const since = client.mark();
  await steps();
  return client.log.slice(since).match(/Prediction miss/g)?.length ?? 0;
}
