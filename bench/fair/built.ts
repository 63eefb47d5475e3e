// What runs in every frame comes from the build. Under tsx it is several times slower, and the players fall behind.

import { createRequire } from 'node:module';
import type * as bsp from '../../src/bsp';
import type * as player from '../../src/player';
import type * as seat from '../../src/virtual';
import type * as relay from '../../src/sidecar';

const load = createRequire(__filename);

export const { loadMap, parseMap } = load('../../dist/bsp') as typeof bsp;
export const { ScriptedPlayer } = load('../../dist/player') as typeof player;
export const { Sidecar } = load('../../dist/sidecar') as typeof relay;
export const { VirtualDriver } = load('../../dist/virtual') as typeof seat;
