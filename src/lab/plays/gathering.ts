import { Arena, buildArena } from '../../arena';
import { Weapon } from '../../q3proto';
import { type Experiment, timed } from '../match';
import { type Duel, type DuelOptions, startDuel } from './duel';

/** From where the real client starts. Each is taken once in a leg. */
const ITEM_OFFSETS = [-70, 70];
/** In frames at 125 fps. */
const FRAMES = { leg: 130, rest: 110 };
const HEARS = { s_initsound: 1, s_useOpenAL: 0 };

export interface Gathered {
  readonly pickups: { readonly atServer: number; readonly heard: number };
  readonly criesOfPain: number;
  /** As the game played them. */
  readonly shotsPerSecond: number;
}

/** A duel in which the real client strafes through health that comes back each second. */
export function startGathering(experiment: Experiment, meshed: boolean, options: DuelOptions): Promise<Duel> {
  const [x, y, z] = Arena.duel[0].origin;
  const items = ITEM_OFFSETS.map((dx) => ({
    classname: 'item_health_small',
    origin: [x + dx, y, z] as const,
    wait: 1,
  }));
  return startDuel(experiment, meshed, { ...options, arena: buildArena(items) }, HEARS);
}

/** It fires the lightning gun at the sky meanwhile, which has the most events in flight. Nothing hurts it. */
export async function gather({ client, match }: Duel, rounds: number): Promise<Gathered> {
  const [halfLeg, leg, rest] = [FRAMES.leg / 2, FRAMES.leg, FRAMES.rest].map((frames) => client.wait(frames));
  await client.script(['give weapons', 'give ammo', '+lookup', rest, '-lookup', `weapon ${Weapon.LIGHTNING}`, rest]);
  await client.script(['+moveleft', halfLeg, '-moveleft', rest, 's_show 1', 'cg_debugEvents 1']);
  const [since, serverSince] = [client.mark(), match.server.mark()];
  const round = ['+moveright', leg, '-moveright', '+moveleft', leg, '-moveleft'];
  const { fromMs, toMs } = await timed(() =>
    client.script(['+attack', ...Array.from({ length: rounds }, () => round).flat(), '-attack']),
  );
  await client.script([rest]);
  const count = (line: RegExp, log = client.log.slice(since)): number => log.match(line)?.length ?? 0;
  return {
    pickups: { atServer: count(/Item: /g, match.server.log.slice(serverSince)), heard: count(/s_health/g) },
    criesOfPain: count(/\/pain\d/g),
    shotsPerSecond: (1000 * count(/EV_FIRE_WEAPON/g)) / (toMs - fromMs),
  };
}
