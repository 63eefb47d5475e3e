// What runs in every frame comes from the build. Under tsx it is several times slower, and the players fall behind.

import { type GameMap, loadMap } from '../../dist/bsp';

export { Observer, readDatagrams } from '../../dist/capture';
export * as player from '../../dist/player';
export { EventLoop, Timer } from '../../dist/virtual';
export { Mesh } from '../../dist/mesh';
export { Predictor } from '../../dist/movement';
export { Sidecar } from '../../dist/sidecar';
export { readRoster } from '../../dist/sidecar/roster';
export { poseOf, sightingsOf } from '../../dist/sidecar/overlay/sightings';
export * as snapshots from '../../dist/sidecar/snapshots';

export async function openArenaMap(name: string): Promise<GameMap> {
  const request = { name, game: '', baseGame: 'baseoa', paks: [], referencedPaks: [], referencedPakNames: [] };
  return (await loadMap(request, ['/usr/lib/openarena'])).map;
}
