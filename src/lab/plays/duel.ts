import { Arena, buildArena } from '../../arena';
import type { Vec3 } from '../../common';
import { type Client, type ClientOptions, type Cvars, THROW } from '../engines';
import {
  type Experiment,
  type Match,
  type MatchOptions,
  type RealPlayer,
  type ScriptedClient,
  sidecarIf,
} from '../match';

/** Without cheats the client really draws, in software. */
const TINY_WINDOW = { r_customwidth: 32, r_customheight: 24, cg_draw2D: 0, cg_drawGun: 0 };

export interface Duel extends RealPlayer {
  readonly match: Match;
  readonly rival: ScriptedClient;
}

export interface DuelOptions extends MatchOptions {
  readonly clientEngine?: ClientOptions['engine'];
}

/** The real client and a scripted rival, face to face in the hall. Both have a sidecar, or neither. */
export async function startDuel(
  experiment: Experiment,
  meshed: boolean,
  options: DuelOptions,
  cvars: Cvars = {},
): Promise<Duel> {
  const match = await experiment.match(options);
  const [player, rival] = await Promise.all([
    match.realPlayer(meshed ? 'meshed' : 'plain', meshed, {
      cvars: { cg_showmiss: 1, ...cvars },
      engine: options.clientEngine,
    }),
    match.scripted('rival', sidecarIf(meshed)),
  ]);
  const duel = { ...player, match, rival };
  if (options.cheats !== false) await faceToFace(duel);
  if (meshed) await match.mesh(rival, player.client);
  return duel;
}

async function faceToFace({ client, rival }: Duel): Promise<void> {
  const [near, far] = Arena.duel;
  // The real client is thrown forwards from there.
  const behind: Vec3 = [near.origin[0], near.origin[1] - THROW, near.origin[2] + 2];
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

export function dropsOf({ client, match }: Duel): number {
  const atServer = match.server.log.match(/ClientDisconnect/g) ?? [];
  return Math.max(atServer.length, client.log.match(/ERROR:/g)?.length ?? 0);
}

export const duelWithoutCheats = (experiment: Experiment, meshed: boolean): Promise<Duel> =>
  startDuel(experiment, meshed, { game: 'baseq3', cheats: false, arena: arenaWithHallSpawns() }, TINY_WINDOW);

export async function reenter({ client, rival, match }: Duel, command: string): Promise<void> {
  const since = match.server.mark();
  match.server.tell(command);
  await Promise.all([client, rival].map(({ name }) => match.server.entered(name, since)));
}

/** Nobody can be teleported here, so all must start in one room. The hall's four corners come first. */
function arenaWithHallSpawns(): Buffer {
  const spawn = '"info_player_deathmatch"';
  let seen = 0;
  const text = buildArena().toString('latin1');
  return Buffer.from(
    text.replaceAll(spawn, () => (seen++ < 4 ? spawn : '"info_null"'.padEnd(spawn.length))),
    'latin1',
  );
}
