import { Arena } from '../../../src/arena';
import type { Vec3 } from '../../../src/common';
import { sleep } from '../../../src/lab/engines';
import { drawnPlayer, KEY, runExperiment, settle, timed } from '../../../src/lab/match';
import { type Duel, hold, lineUp, missesDuring, sprint, SPRINT_MS, startDuel, touchesIn } from '../../../src/lab/plays';
import type { Window } from '../../../src/lag';
import { lookAt, type Script } from '../../../src/player';
import { bothWays, GAMES, mapBoth } from '../both';
import { type Finding, finding } from '../findings';

const CHARGES = 10;
const [CHARGE_MS, RETREAT_MS] = [750, 450];
const SPRINTS = 3;
const CIRCLE_MS = 8000;
/** About how much sooner the mesh shows the client, by the row `clients`. */
const GAIN_MS = 110;
/** Each of two runners heads this many degrees towards the other. */
const VEER = 10;

interface Outcome {
  readonly misses: number;
  readonly window: Window;
}

/** In this order, since the rival keeps its haste. */
const PLAYS = {
  [`${CHARGES} times head-on`]: charge,
  [`${SPRINTS} times shoulder to shoulder`]: jostle,
  [`${SPRINTS} times chased in a line`]: (duel: Duel) => sprint(duel, SPRINTS),
  // A chaser who sees us sooner gets in our way on the server more often. The first of these takes that gain from it.
  'chased in circles by an equally old picture': (duel: Duel) => circle(duel, duel.sidecar ? GAIN_MS : 0),
  'chased in circles by the drawn picture': (duel: Duel) => circle(duel, 0),
};

export async function contact(): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const game of GAMES) {
    const runs = await runExperiment(async (experiment) => {
      const duels = await bothWays((meshed) => startDuel(experiment, meshed, { game }));
      await settle();
      return bothWays((meshed) => playAll(duels[meshed ? 'meshed' : 'plain']));
    });
    Object.keys(PLAYS).forEach((name, n) => {
      const shown = mapBoth(
        runs,
        ({ duel, outcomes }) => `${outcomes[n].misses} (${touchesIn(duel, outcomes[n].window)})`,
      );
      const { plain, meshed } = mapBoth(runs, ({ outcomes }) => outcomes[n].misses);
      findings.push(finding(`${game}, ${name}, misses (touches)`, shown, 'no higher', meshed <= plain));
    });
  }
  return findings;
}

async function playAll(duel: Duel): Promise<{ duel: Duel; outcomes: Outcome[] }> {
  const outcomes: Outcome[] = [];
  for (const play of Object.values(PLAYS)) {
    let misses = 0;
    const window = await timed(async () => (misses = await play(duel)));
    outcomes.push({ misses, window });
  }
  return { duel, outcomes };
}

/** The two run into each other, and back away. Like the other plays, it returns the client's prediction misses. */
function charge({ client, rival }: Duel): Promise<number> {
  return missesDuring(client, async () => {
    for (let n = 0; n < CHARGES; n++) {
      rival.script = () => ({ forward: KEY });
      await hold(client, ['forward'], () => sleep(CHARGE_MS));
      rival.script = () => ({ forward: -KEY });
      await hold(client, ['back'], () => sleep(RETREAT_MS));
    }
    rival.script = () => ({});
    await sleep(500);
  });
}

/** The two run across the hall side by side, and press against each other. */
async function jostle({ client, rival }: Duel): Promise<number> {
  const [x, y, z] = Arena.rooms.hall;
  let misses = 0;
  for (let n = 0; n < SPRINTS; n++) {
    await Promise.all([rival.place([x - 290, y - 55, z], -VEER), client.place([x - 398, y - 119, z + 2], VEER)]);
    rival.script = () => ({ forward: KEY });
    misses += await missesDuring(client, () => hold(client, ['forward'], () => sleep(SPRINT_MS)));
  }
  return misses;
}

/** The client runs in circles, and the rival, who has haste, runs after the picture that it had `delayMs` ago. */
async function circle(duel: Duel, delayMs: number): Promise<number> {
  const { client, rival } = duel;
  await lineUp(duel);
  rival.script = chase(client.slot, delayMs);
  return missesDuring(client, () => hold(client, ['forward', 'left'], () => sleep(CIRCLE_MS)));
}

function chase(slot: number, delayMs: number): Script {
  const seen: { at: number; origin: Vec3 }[] = [];
  return (frame) => {
    const quarry = drawnPlayer(frame, slot);
    if (quarry) seen.push({ at: frame.now, origin: quarry.origin });
    while (seen[1]?.at <= frame.now - delayMs) seen.shift();
    return seen.length > 0 ? { forward: KEY, yaw: lookAt(frame.ps.origin, seen[0].origin).yaw } : {};
  };
}
