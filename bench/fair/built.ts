// What runs in every frame comes from the build. Under tsx it is several times slower, and the players fall behind.

import { createRequire } from 'node:module';

const load = createRequire(__filename);

export const { loadMap, parseMap } = load('../../dist/bsp') as typeof import('../../src/bsp');
export const { ScriptedPlayer } = load('../../dist/lab/player') as typeof import('../../src/lab/player');
export const { Sidecar } = load('../../dist/relay') as typeof import('../../src/relay');
export const { Seat } = load('../../dist/lab/sim/seat') as typeof import('../../src/lab/sim/seat');
