import { Arena, arenaRoute } from '../../../src/arena';
import { distance, Random, type Vec3 } from '../../../src/common';
import { type Game, sleep } from '../../../src/lab/engines';
import {
  drawnPlayer,
  type Experiment,
  eyeOf,
  GameEventNumber,
  KEY,
  ownEvents,
  Persistant,
  raised,
  runExperiment,
  type ScriptedClient,
  settle,
  Weapon,
} from '../../../src/lab/match';
import type { Level } from '../../../src/lag';
import { type Frame, lookAt, type Script } from '../../../src/player';
import { Button, type EntityState, EntityType, Limit, type Snapshot, Stat } from '../../../src/q3proto';
import { percent } from '../../statistics';
import { GAMES } from '../both';
import { type Finding, finding } from '../findings';

const FIGHTERS = 4;
const FIGHT_MS = 35_000;
const FROM_MESH_PERCENT = 90;
const FIRING_RANGE = 500;
/** Not a whole number of degrees, so that `drawnFromMesh` can tell the sources apart. */
const LEVEL_PITCH = 0.5;

interface Fighter {
  readonly client: ScriptedClient;
  /** Each living peer that a frame showed, with that frame's time. */
  readonly shown: { readonly time: number; readonly slot: number }[];
  readonly tally: { rockets: number; deaths: number; 'jump pads': number; teleports: number };
}

export async function fight(): Promise<Finding[]> {
  const fights: Fighter[][] = [];
  for (const game of GAMES) fights.push(await runExperiment((experiment) => brawl(experiment, game)));
  return fights.flatMap((fighters, n) => {
    const game = GAMES[n];
    const sources = fighters.flatMap(drawnFromMesh);
    const share = percent(sources);
    const totals = (['rockets', 'deaths', 'jump pads', 'teleports'] as const).map((name) => ({
      name,
      count: fighters.reduce((sum, { tally }) => sum + tally[name], 0),
    }));
    const complaints = fighters
      .flatMap(({ client }) => client.events.map(({ message }) => message))
      .filter((line) => /through the server/.test(line));
    for (const line of complaints) console.error(`${game}: ${line}`);
    return [
      finding(
        `${game}, ${totals.map(({ name }) => name).join(', ')}`,
        { meshed: totals.map(({ count }) => count).join(', ') },
        'some of each',
        totals.every(({ count }) => count > 0),
      ),
      finding(
        `${game}, peers drawn from the mesh, % of frames`,
        { meshed: `${share.toFixed(1)} of ${sources.length}` },
        `at least ${FROM_MESH_PERCENT}`,
        share >= FROM_MESH_PERCENT,
      ),
      finding(
        `${game}, peers distrusted or self-checks failed`,
        { meshed: `${complaints.length}` },
        'none',
        complaints.length === 0,
      ),
    ];
  });
}

async function brawl(experiment: Experiment, game: Game): Promise<Fighter[]> {
  const match = await experiment.match({ game });
  const clients = await Promise.all(
    Array.from({ length: FIGHTERS }, (_, n) => match.scripted(`fighter${n}`, { sidecar: {} })),
  );
  await match.mesh(...clients);
  await settle();
  const fighters = clients.map((client): Fighter => {
    const tally = { rockets: 0, deaths: 0, 'jump pads': 0, teleports: 0 };
    const shown: Fighter['shown'] = [];
    const enemies = clients.filter((other) => other !== client).map(({ slot }) => slot);
    let last = client.game.frame!;
    client.events.length = 0;
    client.script = fighting(new Random(client.name), enemies);
    client.onFrame = (frame) => {
      for (const slot of enemies) if (drawnPlayer(frame, slot)) shown.push({ time: frame.time, slot });
      const [before, after] = [last.ps, frame.ps];
      if (after.weapon === Weapon.ROCKET_LAUNCHER) tally.rockets += ownEvents(frame, GameEventNumber.FIRE_WEAPON);
      tally.deaths += after.persistant[Persistant.KILLED] - before.persistant[Persistant.KILLED];
      tally['jump pads'] += ownEvents(frame, GameEventNumber.JUMP_PAD);
      if (distance(before.origin, Arena.teleporter) < 100 && distance(after.origin, before.origin) > 300)
        tally.teleports++;
      last = frame;
    };
    return { client, shown, tally };
  });
  await sleep(FIGHT_MS);
  return fighters;
}

const { yard } = Arena.rooms;
const inYard = (dx: number, dy: number): Vec3 => [yard[0] + dx, yard[1] + dy, yard[2]];
/** Over the jump pad to the ledge, down again, and through the teleporter to another room. */
const LAP: readonly Vec3[] = [Arena.jumpPad, Arena.ledge, inYard(-100, 100), inYard(-384, -192), Arena.teleporter];
const WAY_BACK = arenaRoute(Arena.teleporterExit.origin, yard);
/** Knocked off its way, a fighter goes on to the next point after this long. */
const PATIENCE_MS = 3000;

/** Runs laps, and fires rockets at the feet of whoever is near. Each life begins in the yard, to keep the fight close. */
function fighting(random: Random, enemies: readonly number[]): Script {
  let way: Vec3[] = [];
  let giveUpAt = 0;
  let life: number | undefined;
  let last: Vec3 | undefined;

  return (frame) => {
    const { now, ps } = frame;
    if (ps.stats[Stat.HEALTH] <= 0) return { buttons: now % 200 < 100 ? Button.ATTACK : 0 };
    if (life !== ps.persistant[Persistant.KILLED]) {
      life = ps.persistant[Persistant.KILLED];
      [way, giveUpAt] = [[...LAP], now + PATIENCE_MS];
      const start = inYard(random.between(-250, 0), random.between(-200, 200)).map(Math.round);
      return { commands: ['give weapons', 'give ammo', 'give armor', `setviewpos ${start.join(' ')} 0`] };
    }
    const arrived = last && distance(last, ps.origin) > 300 && distance(ps.origin, Arena.teleporterExit.origin) < 150;
    last = ps.origin;
    if (arrived) [way, giveUpAt] = [[...WAY_BACK], now + PATIENCE_MS];
    if (now > giveUpAt || (way[0] !== Arena.teleporter && distance(way[0], ps.origin) < 48)) {
      way = way.length > 1 ? way.slice(1) : [...LAP];
      giveUpAt = now + PATIENCE_MS;
    }

    const heading = lookAt(ps.origin, way[0]).yaw;
    const enemy = nearest(frame, enemies);
    const view = enemy ? lookAt(eyeOf(ps), raised(enemy, -20)) : { pitch: LEVEL_PITCH, yaw: heading };
    const off = ((heading - view.yaw) * Math.PI) / 180;
    return {
      ...view,
      forward: Math.round(KEY * Math.cos(off)),
      right: Math.round(-KEY * Math.sin(off)),
      weapon: Weapon.ROCKET_LAUNCHER,
      buttons: enemy && ps.weapon === Weapon.ROCKET_LAUNCHER ? Button.ATTACK : 0,
    };
  };
}

function nearest(frame: Frame, slots: readonly number[]): Vec3 | undefined {
  const away = (origin: Vec3): number => distance(origin, frame.ps.origin);
  const origins = slots.map((slot) => drawnPlayer(frame, slot)?.origin).filter((origin) => origin !== undefined);
  return origins.filter((origin) => away(origin) < FIRING_RANGE).sort((a, b) => away(a) - away(b))[0];
}

/**
 * The server cuts view angles to whole degrees. So a peer comes from the mesh if the game's snapshot gives it angles that
 * are neither those of the server's snapshot for that time, nor on the way from those to the next.
 */
function drawnFromMesh({ client, shown }: Fighter): boolean[] {
  const [given, real] = [snapshotsOf(client.recording.levels[0]), snapshotsOf(client.fromServer())];
  let [g, r] = [0, 0];
  return shown.map(({ time, slot }) => {
    while (given[g + 1]?.serverTime <= time) g++;
    const stamp = given[g].serverTime;
    while (real[r + 1]?.serverTime <= stamp) r++;
    const [drawn, from, to = from] = [given[g], real[r], real[r + 1]].map(
      (it) => it && playerIn(it, slot)?.apos.trBase,
    );
    if (!drawn || !from || !to) return false;
    const share = (stamp - real[r].serverTime) / ((real[r + 1]?.serverTime ?? Infinity) - real[r].serverTime);
    const isAt = (part: number): boolean =>
      [0, 1].every((axis) => Math.abs(turn(from[axis] + part * turn(from[axis], to[axis]), drawn[axis])) < 0.001);
    return !isAt(0) && !isAt(share);
  });
}

const snapshotsOf = ({ snapshots }: Level): Snapshot[] => snapshots.map(({ snapshot }) => snapshot);

const playerIn = ({ entities }: Snapshot, slot: number): EntityState | undefined =>
  entities.find(({ number, eType }) => number === slot && number < Limit.clients && eType === EntityType.PLAYER);

/** In degrees, the short way round. */
const turn = (from: number, to: number): number => to - from - 360 * Math.round((to - from) / 360);
