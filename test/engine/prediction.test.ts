import { type Collision, Contents } from '../../src/bsp';
import { lookAt, type PlayerObserver, randomInput, respawning, type Script } from '../../src/player';
import { Random } from '../../src/common';
import { type Physics, Predictor, STOCK_RULES } from '../../src/movement';
import { distance } from '../../src/movement/vector';
import {
  Button,
  EntityFlag,
  ENTITYNUM_WORLD,
  EntityType,
  Limit,
  PlayerEvent,
  SnapFlag,
  type Snapshot,
  Weapon,
} from '../../src/q3proto';
import {
  errorOver,
  featuresOf,
  goesOff,
  hasServersLegs,
  Log,
  newEvents,
  shareMisplaced,
  type Stretch,
  wrongFieldsOf,
} from '../movement/log';
import { type Feature, FEATURES, loadTerrain, lowered, placeBy, type Terrain } from '../movement/terrain';
import { tour, VISIT_MS, withPlayers } from '../movement/tours';

const GAMES = ['openarena', 'baseq3'] as const;
const FEATURES_OF: Record<string, readonly Feature[]> = {
  oa_rpg3dm2: FEATURES,
  oa_spirit3: FEATURES,
  oa_dm7: ['water', 'stairs', 'pads'],
};
const MAPS = Object.keys(FEATURES_OF);
/** One player for each. */
const FRAME_RATES = [125, 125, 60, 250];
const HORIZON_MS = 150;
/** Set PREDICTION_VISITS for a longer run that prints its figures. */
const VISITS = Number(process.env.PREDICTION_VISITS ?? 8);

type Fault = (collision: Collision, physics: Physics) => [Collision, Physics];
const FAULTS: Record<string, Fault> = {
  'wrong snapping': (collision, physics) => [collision, { ...physics, snapVelocity: !physics.snapVelocity }],
  'wrong acceleration': (collision, physics) => [collision, { ...physics, directAcceleration: true }],
  'a wrong map': (collision, physics) => [lowered(collision, 4), physics],
};

/** With weapons that push nobody who fires them. */
function shooting(script: Script, random: Random): Script {
  const weapons = [Weapon.GAUNTLET, Weapon.MACHINEGUN, Weapon.SHOTGUN, Weapon.LIGHTNING, Weapon.RAILGUN];
  let hands = { weapon: Weapon.MACHINEGUN, buttons: 0, until: -Infinity };
  return (frame) => {
    const input = script(frame);
    if (frame.time >= hands.until) {
      const buttons = random.pick([0, Button.ATTACK, Button.ATTACK, Button.WALKING]);
      hands = { weapon: random.chance(0.3) ? random.pick(weapons) : hands.weapon, buttons, until: frame.time + 400 };
    }
    const commands = input.commands && [...input.commands, 'give weapons', 'give ammo'];
    return { weapon: hands.weapon, buttons: hands.buttons, ...input, commands };
  };
}

const terrains = new Map<string, Terrain>();
/** For each map, a list of places for each of its features. */
const placesIn = new Map<string, string[][]>();
const report: Record<string, object> = {};

beforeAll(async () => {
  for (const map of MAPS) {
    const terrain = await loadTerrain(map);
    const random = new Random(map);
    terrains.set(map, terrain);
    placesIn.set(
      map,
      FEATURES_OF[map].map((feature) => Array.from({ length: VISITS }, () => placeBy(feature, terrain, random))),
    );
  }
});

afterAll(() => {
  if (process.env.PREDICTION_VISITS)
    console.log(
      Object.entries(report)
        .map(([name, row]) => `${name}: ${JSON.stringify(row)}`)
        .join('\n'),
    );
});

describe.each(GAMES)('with random input on %s', (game) => {
  const cases = MAPS.flatMap((map) => [0, 1].map((fixed) => ({ map, fixed })));
  const runs = new Map<object, { logs: Log[]; physics: Physics }>();

  beforeAll(() =>
    withPlayers(async (lab, join) => {
      const tours = cases.map(({ map, fixed }) =>
        FRAME_RATES.map((fps, n) => {
          const random = new Random(`${game} ${map} ${fixed} ${n}`);
          const lists = placesIn.get(map)!;
          const places = Array.from({ length: VISITS + 1 }, (_, visit) =>
            random.pick(lists[(n + visit) % lists.length]),
          );
          return { fps, random, places };
        }),
      );
      const framing = game === 'baseq3' ? 'checksum' : 'legacy';
      const servers = await Promise.all(
        cases.map(({ map, fixed }) =>
          lab.server({ game, framing, map, cvars: { pmove_fixed: fixed, sv_floodProtect: 0 } }),
        ),
      );
      const joined = servers.map(({ port }, i) =>
        tours[i].map(({ fps, random, places }, n) => {
          const log = new Log();
          const options = {
            name: `walker${n}`,
            random,
            fps,
            framing,
            script: shooting(tour(places, random), random.fork('gun')),
          } as const;
          return { log, player: join(port, options, log.observer).player };
        }),
      );
      await lab.until(
        'the tours to end',
        () => tours.flat().every(({ places }) => places.length === 0),
        40_000 + VISITS * VISIT_MS,
      );
      cases.forEach((each, i) =>
        runs.set(each, { logs: joined[i].map(({ log }) => log), physics: joined[i][0].player.physics }),
      );
    }),
  );

  function unforced(each: (typeof cases)[number], ms: number): Stretch[] {
    const { collision } = terrains.get(each.map)!.map;
    return runs.get(each)!.logs.flatMap((log) => log.stretches(ms, collision).filter(({ force }) => !force));
  }

  test.each([0, 1])('with pmove_fixed %d, 99%% of predictions without outside force end within 0.1 unit', (fixed) => {
    const results = cases
      .filter((each) => each.fixed === fixed)
      .flatMap((each) => {
        const { physics, logs } = runs.get(each)!;
        expect(physics.fixedMs !== undefined).toBe(fixed === 1);
        const terrain = terrains.get(each.map)!;
        const predictions = unforced(each, HORIZON_MS)
          .filter(({ crowded }) => !crowded)
          .map((stretch) => {
            const error = errorOver(stretch, terrain.map.collision, physics);
            return { close: error <= 0.1, ...featuresOf(stretch, terrain, physics, error) };
          });
        const count = (key: keyof (typeof predictions)[number]): number => predictions.filter((one) => one[key]).length;
        report[`${game} ${each.map} ${fixed}`] = {
          snapshots: logs.reduce((sum, log) => sum + log.snapshots.length, 0),
          predictions: predictions.length,
          misses: predictions.length - count('close'),
          ...Object.fromEntries(FEATURES.map((feature) => [feature, count(feature)])),
        };
        expect(predictions.length).toBeGreaterThan(100);
        return predictions;
      });
    expect(FEATURES.filter((feature) => results.filter((result) => result[feature]).length < 10)).toEqual([]);
    expect(results.filter(({ close }) => close).length / results.length).toBeGreaterThanOrEqual(0.99);
  });

  test("99% of predictions without outside force have the server's animation of the legs", () => {
    const same = cases.flatMap((each) =>
      unforced(each, HORIZON_MS)
        .filter(({ crowded }) => !crowded)
        .map((stretch) => hasServersLegs(stretch, terrains.get(each.map)!.map.collision, runs.get(each)!.physics)),
    );
    const share = same.filter(Boolean).length / same.length;
    report[`${game} legs`] = { predictions: same.length, share };
    expect(share).toBeGreaterThanOrEqual(0.99);
  });

  test("99% of whole playerstates have the server's weapon and events", () => {
    const verdicts = cases.flatMap((each) =>
      unforced(each, 1).flatMap((stretch) => {
        const { collision } = terrains.get(each.map)!.map;
        const wrong = wrongFieldsOf(stretch, collision, runs.get(each)!.physics, STOCK_RULES[game]);
        return wrong ? { wrong, events: newEvents(stretch.snapshots[0].ps, stretch.snapshots.at(-1)!.ps) } : [];
      }),
    );
    const wrong = verdicts.flatMap(({ wrong }) => (wrong.length > 0 ? String(wrong) : []));
    const events = [...new Set(verdicts.flatMap(({ events }) => events))].sort((a, b) => a - b);
    report[`${game} whole`] = { predictions: verdicts.length, wrong, events };
    const { FOOTSTEP, JUMP, FALL_SHORT, CHANGE_WEAPON, FIRE_WEAPON } = PlayerEvent;
    expect(events).toEqual(expect.arrayContaining([FOOTSTEP, JUMP, FALL_SHORT, CHANGE_WEAPON, FIRE_WEAPON]));
    expect(wrong.length / verdicts.length).toBeLessThanOrEqual(0.01);
  });

  describe('within a second of running about, the self-check', () => {
    function verdictsWith(name: string, fault: Fault): { off: boolean; misplaced: boolean }[] {
      const verdicts = cases.flatMap((each) => {
        const { collision } = terrains.get(each.map)!.map;
        const model = fault(collision, runs.get(each)!.physics);
        return unforced(each, 900)
          .filter((stretch, i) => i % 3 === 0 && runsAbout(stretch, collision))
          .map((second) => ({ off: goesOff(second, ...model), misplaced: shareMisplaced(second, ...model) >= 0.5 }));
      });
      report[`${game}, self-check with ${name}`] = {
        seconds: verdicts.length,
        off: verdicts.filter(({ off }) => off).length,
        misplaced: verdicts.filter(({ misplaced }) => misplaced).length,
      };
      expect(verdicts.length).toBeGreaterThan(10);
      return verdicts;
    }

    test('never goes off with the right physics and map', () => {
      expect(verdictsWith('no fault', (...model) => model).filter(({ off }) => off)).toEqual([]);
    });

    test.each(Object.entries(FAULTS))('notices %s, and always if it misplaces the player', (name, fault) => {
      const verdicts = verdictsWith(name, fault);
      const unnoticed = verdicts.filter(({ off }) => !off);
      expect(unnoticed.filter(({ misplaced }) => misplaced)).toEqual([]);
      // Wrong physics can predict rightly: any acceleration for one who coasts, any snapping for one who slides along
      // a wall. That is rare, but stretches overlap, so one such second takes up to three of a few dozen.
      expect(unnoticed.length / verdicts.length).toBeLessThan(0.2);
    });
  });
});

/**
 * For half of the time at least. In air or water a lower floor changes nothing, and at rest all physics are alike.
 * Speed goes by the way covered, since a player who is wedged in keeps a velocity.
 */
function runsAbout({ snapshots }: Stretch, collision: Collision): boolean {
  const runs = ({ ps }: Snapshot, i: number): boolean =>
    ps.groundEntityNum === ENTITYNUM_WORLD &&
    distance(snapshots[i].ps.origin, ps.origin) > 0.05 * (ps.commandTime - snapshots[i].ps.commandTime) &&
    !(collision.pointContents(ps.origin) & Contents.WATER);
  return snapshots.slice(1).filter(runs).length >= snapshots.length / 2;
}

/** Predicts a live player, and calls `checked` after each active snapshot. */
function predicting(
  collision: Collision,
  physics: () => Physics,
  checked: (predictor: Predictor, snapshot: Snapshot) => void,
): PlayerObserver {
  let predictor: Predictor | undefined;
  return {
    gamestate: () => (predictor = new Predictor(collision, physics())),
    usercmds: (usercmds) => predictor?.addUsercmds(usercmds),
    snapshot: (snapshot) => {
      if (!predictor || snapshot.snapFlags & SnapFlag.NOT_ACTIVE) return;
      predictor.setSnapshot(snapshot);
      checked(predictor, snapshot);
    },
  };
}

const ROCKET_LAUNCHER = 5;

/** Random input, with rockets at the feet of whoever is in the snapshot. */
function brawl(random: Random): Script {
  const wander = randomInput(random);
  return respawning((frame) => {
    const { ps, entities } = frame;
    const foe = entities.find(
      ({ state }) =>
        state.eType === EntityType.PLAYER && state.number < Limit.clients && !(state.eFlags & EntityFlag.DEAD),
    );
    const unarmed = ps.ammo[ROCKET_LAUNCHER] === 0 && frame.time % 250 < 16;
    return {
      ...wander(frame),
      ...(foe && { ...lookAt([ps.origin[0], ps.origin[1], ps.origin[2] + 50], foe.origin), buttons: Button.ATTACK }),
      weapon: ROCKET_LAUNCHER,
      commands: unarmed ? ['give weapons', 'give ammo'] : [],
    };
  });
}

test('the self-check stays on through a rocket fight with bots and 3% loss', () =>
  withPlayers(async (lab, join) => {
    const [map] = MAPS;
    const { collision } = terrains.get(map)!.map;
    const delays = lab.delays();
    const servers = await Promise.all(
      GAMES.map((game) => lab.server({ game, map, bots: 5, cvars: { sv_floodProtect: 0 } })),
    );
    const fights = [];
    for (const server of servers) {
      const route = await delays.route(server.port, { delayMs: 25, jitterMs: 5, loss: 0.03 });
      const tally = { checks: 0, missed: 0, excused: 0, off: 0, hits: 0, respawns: 0 };
      fights.push(tally);
      // Without cl_packetdup each lost packet is a lost usercmd.
      for (const [n, packetDup] of [0, 0, 1, 1].entries()) {
        const random = new Random(`${server.game} brawler ${n}`);
        const { player } = join(
          route.port,
          {
            name: `brawler${n}`,
            random,
            script: brawl(random),
            maxPackets: 125,
            packetDup,
            collision: () => collision,
          },
          {
            ...predicting(
              collision,
              () => player.physics,
              (predictor) => {
                const check = predictor.lastCheck;
                if (check) tally.checks++;
                if (check && check.error > 0.1) tally[check.outsideForce ? 'excused' : 'missed']++;
                if (!predictor.agrees) tally.off++;
              },
            ),
            frame: ({ events }) => {
              tally.hits += events.filter(({ kind }) => kind === 'damage').length;
              tally.respawns += events.filter(({ kind }) => kind === 'respawn').length;
            },
          },
        );
      }
    }
    const fought = ({ checks, excused, hits, respawns }: (typeof fights)[number]): boolean =>
      checks >= 80 * VISITS && excused >= 20 && hits >= 8 && respawns >= 1;
    await lab.until('a real fight', () => fights.every(fought), 60_000 + VISITS * VISIT_MS);
    GAMES.forEach((game, i) => (report[`${game} fight`] = fights[i]));
    expect(fights.map(({ off }) => off)).toEqual([0, 0]);
  }));

/** On the first map, between a diagonal wall and a sloping overhang, where rounding decides at every usercmd. */
const TIGHT_CORNER = [-207, 1541, 280] as const;

/** Runs into the corner every 1.5 s, and keeps pushing. */
function intoTightCorner(): Script {
  let placedAt = -Infinity;
  return ({ time }) => {
    const again = time >= placedAt + 1500;
    if (again) placedAt = time;
    const yaw = 190 + (time - placedAt) / 50;
    return { forward: 127, yaw, commands: again ? ['setviewpos -195 1545 281 190'] : [] };
  };
}

test('the self-check stays on for a player who pushes into a tight corner', () =>
  withPlayers(async (lab, join) => {
    const [map] = MAPS;
    const { collision } = terrains.get(map)!.map;
    const servers = await Promise.all(GAMES.map((game) => lab.server({ game, map, cvars: { sv_floodProtect: 0 } })));
    const tallies = servers.map(({ port }) => {
      const tally = { cornered: 0, off: 0 };
      const { player } = join(
        port,
        { name: 'pusher', random: new Random(1), script: intoTightCorner() },
        predicting(
          collision,
          () => player.physics,
          (predictor, snapshot) => {
            if (predictor.lastCheck && distance(snapshot.ps.origin, TIGHT_CORNER) < 8) tally.cornered++;
            if (!predictor.agrees) tally.off++;
          },
        ),
      );
      return tally;
    });
    await lab.until('four seconds in the corner', () => tallies.every(({ cornered }) => cornered >= 80), 40_000);
    expect(tallies.map(({ off }) => off)).toEqual([0, 0]);
  }));
