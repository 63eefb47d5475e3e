import { dirname, basename, resolve } from 'node:path';
import { GameFiles } from '../../src/bsp';
import type { Script } from '../../src/player';
import { Random } from '../../src/common';
import { Prediction } from '../../src/movement';
import { BUILT_IN } from '../../src/movement/movement';
import { runUsercmd } from '../../src/movement/move';
import { profileOf, ServerSettings } from '../../src/profile';
import { PmType } from '../../src/q3proto';
import { boot } from '../../src/qvm/boot';
import { HostedCgame } from '../../src/qvm/cgame';
import { QvmLimit } from '../../src/qvm/limits';
import { play, recorderOf, type Score, type Tape } from '../movement/tape';
import { FEATURES, loadTerrain, placeBy, type Terrain } from '../movement/terrain';
import { tour, VISIT_MS, withPlayers } from '../movement/tours';
import { type Cvars, type Mod, MODS } from '../../src/lab/engines';

const MAP = 'oa_rpg3dm2';
const FRAME_RATES = [125, 125, 250];
/** Set PREDICTION_VISITS for a longer run that prints its figures. */
const VISITS = Number(process.env.PREDICTION_VISITS ?? 12);

interface Case {
  readonly name: string;
  readonly mod: Mod;
  readonly cvars: Cvars;
  /** Typed on the server halfway through. */
  readonly change?: string;
  /** The built-in physics are right for this one. */
  readonly stock?: true;
}

const CASES: readonly Case[] = [
  { name: 'Ratmod with CPM movement', mod: 'ratmod', cvars: { g_movement: 3 } },
  { name: 'Ratmod with CPM movement and pmove_fixed', mod: 'ratmod', cvars: { g_movement: 1, pmove_fixed: 1 } },
  { name: 'Ratmod with its default movement', mod: 'ratmod', cvars: {} },
  { name: 'Ratmod whose movement changes in play', mod: 'ratmod', cvars: { g_movement: 3 }, change: 'g_movement 2' },
  { name: 'baseq3a', mod: 'baseq3a', cvars: {}, stock: true },
  { name: 'AfterShock', mod: 'aftershock', cvars: {}, stock: true },
];

let terrain: Terrain;
beforeAll(async () => void (terrain = await loadTerrain(MAP)));

/** Some mods seat a newcomer among the spectators. */
function joining(script: Script): Script {
  let askAt = -Infinity;
  return (frame) => {
    if (frame.ps.pm_type !== PmType.SPECTATOR) return script(frame);
    if (frame.now < askAt) return {};
    askAt = frame.now + 1000;
    return { commands: ['team free'] };
  };
}

function record({ name, mod, cvars, change }: Case): Promise<Tape[]> {
  const tours = FRAME_RATES.map((fps, n) => {
    const random = new Random(`${name} ${n}`);
    const places = Array.from({ length: VISITS }, (_, i) =>
      placeBy(FEATURES[(n + i) % FEATURES.length], terrain, random),
    );
    return { fps, random, places, tape: { entries: [] } };
  });
  return withPlayers(async (lab, join) => {
    const server = await lab.server({ mod, map: MAP, cvars: { sv_floodProtect: 0, sv_fps: 40, ...cvars } });
    const { port } = await lab.delays().route(server.port, { delayMs: 35 });
    for (const [n, { fps, random, places, tape }] of tours.entries()) {
      const script = joining(tour(places, random));
      join(
        port,
        { name: `walker${n}`, random, fps, maxPackets: 125, userinfo: { snaps: '40' }, script },
        recorderOf(tape),
      );
    }
    const left = (most: number) => (): boolean => tours.every(({ places }) => places.length <= most);
    await lab.until('half of the tours', left(VISITS / 2), 30_000 + VISITS * VISIT_MS);
    if (change) server.tell(change);
    await lab.until('the tours to end', left(0), 30_000 + VISITS * VISIT_MS);
    return tours.map(({ tape }) => tape);
  });
}

async function predictionFor(tape: Tape, mod: Mod | undefined): Promise<Prediction> {
  const { physics } = profileOf(ServerSettings.ofConfigstrings(tape.gamestate!.configstrings));
  const prediction = new Prediction(tape.gamestate!, physics);
  prediction.setMap(terrain.map.collision);
  if (!mod) return prediction;
  const folder = resolve(MODS[mod]!);
  const files = new GameFiles([dirname(folder), '/usr/lib/openarena']);
  const server = { game: basename(folder), paks: [], referencedPaks: [], referencedPakNames: [] };
  const read = async (name: string) => (await files.read(name, server, QvmLimit.fileBytes))?.bytes;
  prediction.setMod(new HostedCgame(await boot((await read('vm/cgame.qvm'))!, tape.gamestate!, read)));
  return prediction;
}

const COUNTS = ['predictions', 'agreeing', 'sameLegs', 'byMod', 'agreeingByMod', 'published', 'withheld'] as const;

const sum = (scores: readonly Score[], key: (typeof COUNTS)[number]): number =>
  scores.reduce((total, score) => total + score[key], 0);

async function scores(tapes: readonly Tape[], mod: Mod | undefined): Promise<Score[]> {
  const all = [];
  for (const tape of tapes) {
    const prediction = await predictionFor(tape, mod);
    all.push(play(tape, prediction));
    expect(prediction.modFailure).toBeUndefined();
  }
  return all;
}

afterEach(() => jest.restoreAllMocks());

for (const each of CASES) {
  (MODS[each.mod] ? test : test.skip)(
    `on ${each.name}, 99% of the mod's predictions without outside force end within 0.1 unit`,
    async () => {
      const tapes = await record(each);
      const builtInAlone = await scores(tapes, undefined);
      const asShipped = await scores(tapes, each.mod);
      expect(sum(asShipped, 'withheld')).toBe(0);
      expect(sum(asShipped, 'sameLegs') / sum(asShipped, 'agreeing')).toBeGreaterThanOrEqual(0.99);
      expect(new Set(asShipped.map(({ movement }) => movement))).toEqual(new Set([each.stock ? 'built-in' : 'mod']));

      // Where the built-in physics are right, only a fault in them brings the mod's code into play.
      jest
        .spyOn(BUILT_IN, 'run')
        .mockImplementation((ps, usercmd, world, physics) =>
          runUsercmd(ps, usercmd, world, { ...physics, directAcceleration: true }),
        );
      const onMod = each.stock ? await scores(tapes, each.mod) : asShipped;
      if (process.env.PREDICTION_VISITS) {
        const total = (list: Score[]): object => Object.fromEntries(COUNTS.map((key) => [key, sum(list, key)]));
        console.log(
          each.name,
          JSON.stringify({ builtInAlone: total(builtInAlone), asShipped: total(asShipped), onMod: total(onMod) }),
        );
      }
      expect(sum(onMod, 'byMod')).toBeGreaterThan(40 * VISITS);
      expect(sum(onMod, 'agreeingByMod') / sum(onMod, 'byMod')).toBeGreaterThanOrEqual(0.99);
    },
    120_000 + 2 * VISITS * VISIT_MS,
  );
}
