// What all the experiments share.

import { mean, type Vec3, ZERO } from '../../src/common';
import { Contents } from '../../src/bsp';
import type { Frame } from '../../src/player';
import { EntityType } from '../../src/q3proto';
import { arenaMap, type ParticipantOptions, type SimulationOptions } from '../../src/sim';
import { VIEW_HEIGHT } from '../../src/sim/game/constants';
import { PEER_DELAY_MS, SERVER_DELAY_MS, uncheckedCore } from '../scale/crowd';

export const SETTING = `125 fps, ${SERVER_DELAY_MS} ms from the server, peers ${PEER_DELAY_MS} ms apart`;

export const network = (seed: string): SimulationOptions => ({ seed, peers: { delayMs: PEER_DELAY_MS } });

export const machine = (meshed: boolean): Pick<ParticipantOptions, 'link' | 'sidecar'> => ({
  link: { delayMs: SERVER_DELAY_MS },
  sidecar: meshed && { core: uncheckedCore },
});

export const kind = (meshed: boolean): string => (meshed ? 'meshed' : 'plain');

export const eyeOf = ([x, y, z]: Vec3): Vec3 => [x, y, z + VIEW_HEIGHT];

/** Where the frame draws the other player, unless a wall stands between their eyes. */
export function opponentOnScreen({ ps, entities }: Frame): Vec3 | undefined {
  const origin = entities.find(({ state }) => state.eType === EntityType.PLAYER)?.origin;
  const sight = origin && arenaMap().map.collision.trace(eyeOf(ps.origin), eyeOf(origin), ZERO, ZERO, Contents.SOLID);
  return sight?.fraction === 1 ? origin : undefined;
}

/** The mean of independent runs, and its standard error. */
export function meanAndError(runs: readonly number[], digits = 0): string {
  const middle = mean(runs);
  if (runs.length < 2) return middle.toFixed(digits);
  const error = Math.sqrt(mean(runs.map((value) => (value - middle) ** 2)) / (runs.length - 1));
  return `${middle.toFixed(digits)} ± ${error.toFixed(digits)}`;
}

export const range = (count: number): number[] => [...Array(count).keys()];
