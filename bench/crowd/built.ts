// What runs in every frame comes from the build. Under tsx it is several times slower, and the players fall behind.

import { createRequire } from 'node:module';
import type { GameMap } from '../../src/bsp';

const load = createRequire(__filename);

const { loadMap } = load('../../dist/bsp') as typeof import('../../src/bsp');
export const { Observer, readDatagrams } = load('../../dist/capture') as typeof import('../../src/capture');
export const player = load('../../dist/lab/player') as typeof import('../../src/lab/player');
export const { Agenda, Alarm } = load('../../dist/lab/sim/agenda') as typeof import('../../src/lab/sim/agenda');
export const { Mesh } = load('../../dist/mesh') as typeof import('../../src/mesh');
export const { Predictor } = load('../../dist/movement') as typeof import('../../src/movement');
export const { Sidecar } = load('../../dist/relay') as typeof import('../../src/relay');
export const { readRoster } = load('../../dist/relay/roster') as typeof import('../../src/relay/roster');
export const { poseOf, sightingsOf } = load('../../dist/relay/sightings') as typeof import('../../src/relay/sightings');
export const snapshots = load('../../dist/relay/snapshots') as typeof import('../../src/relay/snapshots');

export async function openArenaMap(name: string): Promise<GameMap> {
  const request = { name, game: '', baseGame: 'baseoa', paks: [], referencedPaks: [], referencedPakNames: [] };
  return (await loadMap(request, ['/usr/lib/openarena'])).map;
}
