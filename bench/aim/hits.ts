import { distance, type Vec3 } from '../../src/common';
import { sleep } from '../../src/lab/engines';
import { runExperiment, type ScriptedClient, timed } from '../../src/lab/match';
import { type Gunner, MACHINEGUN, type Orders, RAILGUN, Range, ROCKETS } from '../../src/lab/plays';
import { measureLag, type Window } from '../../src/lag';
import type { DrawnEntity, Frame } from '../../src/player';
import { atoi, Configstring, infoGet } from '../../src/q3proto';
import { type Both, mapBoth } from '../fair/both';
import { type Finding, untargeted } from '../fair/findings';
import { MESHED, PLAIN, type Row } from './row';
import { hitsAsWell } from './score';

const APART_MS = [3, 25, 60];
const ROUGH = { loss: 0.03, jitterMs: 5 };
/** Two targets strafe side by side, and never before one another. */
const SIDE = { x: 200, reach: 100 };
/** At 200 units a rocket flies for less time than a target keeps its direction. */
const ROCKETS_NEARER = 200;
/** A rocket without any damage would not count as a hit. */
const ONE_POINT_ROCKETS = { g_quadfactor: 0.011, g_knockback: 0 };

const shotsAt = (gunners: Both<Gunner>, { slot }: ScriptedClient) =>
  mapBoth(gunners, ({ shots }) => shots.filter((shot) => shot.slot === slot));

const displayLag = (what: string, gunners: Both<Gunner>, target: ScriptedClient, window: Window): Finding =>
  untargeted(
    `${what}, display lag, ms`,
    mapBoth(gunners, ({ client }) => measureLag(client.recording, target.recording, window)?.displayLagMs ?? NaN),
  );

const scoreAndLag = (what: string, gunners: Both<Gunner>, target: ScriptedClient, window: Window): Finding[] => [
  hitsAsWell(what, shotsAt(gunners, target)),
  displayLag(what, gunners, target, window),
];

async function pair(range: Range, name: string, orders: Orders, options = PLAIN, nearer = 0): Promise<Both<Gunner>> {
  const [plain, meshed] = await Promise.all([
    range.gunner(`plain-${name}`, options, orders, nearer),
    range.gunner(`meshed-${name}`, { ...MESHED, ...options }, orders, nearer),
  ]);
  return { plain, meshed };
}

/** The only opponent is a peer. */
export const hits: Row = async (server, ms) => {
  const clean = await runExperiment(async (experiment) => {
    const range = await Range.open(experiment, server);
    const target = await range.target('target', MESHED);
    const orders = { gun: MACHINEGUN, mark: () => target.slot };
    const [plain, ...meshed] = await Promise.all([
      range.gunner('plain', PLAIN, orders),
      ...APART_MS.map((delayMs) => range.gunner(`meshed-${delayMs}`, { ...MESHED, peers: { delayMs } }, orders)),
    ]);
    await range.start();
    return { target, plain, meshed, window: await timed(() => sleep(ms)) };
  });
  const rough = await runExperiment(async (experiment) => {
    const range = await Range.open(experiment, server);
    const links = { link: ROUGH, peers: ROUGH };
    const target = await range.target('target', { ...MESHED, ...links });
    const mark = (): number => target.slot;
    const bullets = await pair(range, 'gun', { gun: MACHINEGUN, mark }, links);
    const rails = await pair(range, 'rail', { gun: RAILGUN, mark }, links);
    await range.start();
    return { target, bullets, rails, window: await timed(() => sleep(ms)) };
  });
  return [
    ...clean.meshed.flatMap((meshed, n) =>
      scoreAndLag(`peers ${APART_MS[n]} ms apart`, { plain: clean.plain, meshed }, clean.target, clean.window),
    ),
    ...scoreAndLag('3% loss and 5 ms jitter', rough.bullets, rough.target, rough.window),
    hitsAsWell('the same with the railgun', shotsAt(rough.rails, rough.target)),
  ];
};

/** One opponent is a peer and one is not. Gunners turn from one to the other. */
export const mixed: Row = async (server, ms) => {
  const { peer, stranger, calm, hurried, window } = await runExperiment(async (experiment) => {
    const range = await Range.open(experiment, server);
    const peer = await range.target('peer', MESHED, -SIDE.x, SIDE.reach);
    const stranger = await range.target('stranger', PLAIN, SIDE.x, SIDE.reach);
    const turning = (shots: number): Orders => ({
      gun: MACHINEGUN,
      mark: (shot) => (Math.floor(shot / shots) % 2 ? peer : stranger).slot,
    });
    const calm = await pair(range, 'calm', turning(6));
    const hurried = await pair(range, 'hurried', turning(1));
    await range.start();
    return { peer, stranger, calm, hurried, window: await timed(() => sleep(ms)) };
  });
  return Object.entries({ 'turning every 1.5 s': calm, 'turning with each shot': hurried }).flatMap(
    ([how, gunners]) => [
      hitsAsWell(`${how}, at the plain player`, shotsAt(gunners, stranger)),
      ...scoreAndLag(`${how}, at the peer`, gunners, peer, window),
    ],
  );
};

/** Straight at a peer, and with the lead that is right in the plain game if the peer runs on. */
export const rockets: Row = async (server, ms) => {
  if (server.mod !== 'ratmod') return [];
  const { target, straight, leading, window } = await runExperiment(async (experiment) => {
    const range = await Range.open(experiment, server, { cvars: ONE_POINT_ROCKETS });
    const target = await range.target('target', MESHED, 0, SIDE.reach);
    const speed = atoi(infoGet(target.game.configstrings.get(Configstring.SERVERINFO), 'g_rocketSpeed'));
    const ahead = ({ origin, state }: DrawnEntity, { ps }: Frame): Vec3 => {
      const seconds = distance(origin, ps.origin) / speed;
      return [origin[0] + state.pos.trDelta[0] * seconds, origin[1] + state.pos.trDelta[1] * seconds, origin[2]];
    };
    const orders = { gun: ROCKETS, mark: () => target.slot };
    const straight = await pair(range, 'straight', orders, PLAIN, ROCKETS_NEARER);
    const leading = await pair(range, 'leading', { ...orders, aimPoint: ahead }, PLAIN, ROCKETS_NEARER);
    await range.start();
    return { target, straight, leading, window: await timed(() => sleep(ms)) };
  });
  return [
    hitsAsWell('aimed at the picture', shotsAt(straight, target)),
    ...scoreAndLag('with lead', leading, target, window),
  ];
};
