import { Random } from '../../../src/common';
import { sleep } from '../../../src/lab/engines';
import { DELAY_MS, runExperiment, settle } from '../../../src/lab/match';
import { type Duel, hold, missesDuring, startDuel } from '../../../src/lab/plays';
import { bothWays } from '../both';
import { type Finding, noHigher } from '../findings';

const OUTAGES = 50;
const PLAYS = [
  { name: 'running in circles', keys: ['forward', 'left'], outageMs: 40 },
  { name: 'and firing', keys: ['forward', 'left', 'attack'], outageMs: 40 },
  { name: 'running in circles', keys: ['forward', 'left'], outageMs: 60 },
];

/** The real client's uplink fails again and again. A usercmd that is lost for good shows as a prediction miss. */
export function outages(): Promise<Finding[]> {
  return runExperiment(async (experiment) => {
    const duels = await bothWays((meshed) => startDuel(experiment, meshed, { game: 'baseq3' }));
    await settle();
    const findings: Finding[] = [];
    for (const { name, keys, outageMs } of PLAYS) {
      const misses = await bothWays((meshed) => {
        const duel = duels[meshed ? 'meshed' : 'plain'];
        return missesDuring(duel.client, () => hold(duel.client, keys, () => cutUplink(duel, outageMs)));
      });
      findings.push(noHigher(`${name}, ${OUTAGES} outages of ${outageMs} ms, prediction misses`, misses));
    }
    return findings;
  });
}

async function cutUplink({ route }: Duel, outageMs: number): Promise<void> {
  const random = new Random('outages');
  const usual = { delayMs: DELAY_MS.server };
  for (let outage = 0; outage < OUTAGES; outage++) {
    await sleep(random.between(150, 200));
    // The relay's answer comes too late to time the outage by.
    const cut = route.set({ ...usual, cut: true }, usual);
    await sleep(outageMs);
    await Promise.all([cut, route.set(usual)]);
  }
}
