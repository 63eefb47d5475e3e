import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { ARENA_NAME } from '../arena';
import { Limit } from '../q3proto';
import { DEFAULT_PEER_DELAY_MS } from '../replay';
import { arenaMap, MeasuredMatch, type NamedMap, Simulation } from '../sim';
import { boolean, check, finite, functionOr, listOf, numberIn, objectOf, text } from './checks';
import { pairLagOf } from './figures';
import { openMap } from './maps';
import { faultsOf, filterOf, MESH_CHECKS } from './mesh-options';
import { SCRIPT_NAMES, scriptOf } from './scripts';
import type { SimulatedPlayerOptions, SimulationOptions, SimulationResult } from './types';

const DEFAULT_SECONDS = 20;
const MAX_SERVER_DELAY_MS = 250;
const MAX_SECONDS = 86_400;
/** The caller's timers get their turn after this much of the match. */
const STRIDE_MS = 250;

const checkPlayer = objectOf<SimulatedPlayerOptions>({
  name: check(
    'up to 31 letters, digits, and _ . - or single spaces between them',
    (name) => typeof name === 'string' && name.length < 32 && /^[\w.-]+( [\w.-]+)*$/.test(name),
  ),
  sidecar: boolean,
  serverDelayMs: numberIn(0, MAX_SERVER_DELAY_MS),
  fps: numberIn(20, 500),
  start: objectOf<{ origin: unknown; yaw: unknown }>({ origin: listOf(finite, 3, 3), yaw: finite }, ['origin', 'yaw']),
  script: functionOr(SCRIPT_NAMES),
});

const checkOptions = objectOf<SimulationOptions>(
  { ...MESH_CHECKS, players: listOf(checkPlayer, 1, Limit.clients), seconds: numberIn(0, MAX_SECONDS), map: text },
  ['players'],
);

export async function runSimulation(options: SimulationOptions): Promise<SimulationResult> {
  checkOptions(options, 'options');
  const { seed = 1, seconds = DEFAULT_SECONDS, peerDelayMs = DEFAULT_PEER_DELAY_MS, view, maxUploadKbit } = options;
  const names = options.players.map(({ name }, i) => name ?? `player${i}`);
  const twin = names.find((name, i) => names.indexOf(name) !== i);
  if (twin !== undefined) throw new Error(`two players are named ${twin}`);

  const map = await mapOf(options);
  const sim = new Simulation({ seed, maps: [map], peers: { delayMs: peerDelayMs, ...faultsOf(options) } });
  const match = new MeasuredMatch(sim, filterOf(options));
  const onArena = map.map.hash.equals(arenaMap().map.hash);
  for (const [i, player] of options.players.entries()) {
    const { sidecar = true, serverDelayMs, fps, start, script } = player;
    if (start && map.map.visibility.clusterAt(start.origin) < 0) {
      throw new Error(`options.players[${i}].start.origin is in solid or outside the map`);
    }
    match.join({
      name: names[i],
      fps,
      start,
      link: serverDelayMs === undefined ? undefined : { delayMs: serverDelayMs },
      sidecar: sidecar && { view, maxUpload: maxUploadKbit },
      script: scriptOf(player, { random: sim.random.fork(`script ${i}`), onArena, now: () => sim.now }),
      predicts: typeof script === 'function',
    });
    await yieldToOthers();
  }

  match.settle();
  for (let leftMs = 1000 * seconds; leftMs > 0; leftMs -= STRIDE_MS) {
    match.play(Math.min(leftMs, STRIDE_MS));
    await yieldToOthers();
  }
  const { players, pairs } = match.finish();
  return { connections: players, pairs: pairs.map(pairLagOf) };
}

async function mapOf({ map, gamePaths }: SimulationOptions): Promise<NamedMap> {
  if (map === undefined || map === ARENA_NAME) return arenaMap();
  // The name only passes from the model of the server to the sidecars, and a path would not do for that.
  return { name: 'simulated', map: (await openMap(map, gamePaths)).map };
}
