// Shots on real servers that rewind. `npm run bench:aim` has the figures.

import { MODS } from '../../src/lab/engines';
import { runExperiment, timed } from '../../src/lab/match';
import { hitRate, MACHINEGUN, Range, REWINDING_SERVERS } from '../../src/lab/plays';
import { measureLag } from '../../src/lag';

const MESHED = { sidecar: {} };
const SHOTS = 20;
/** With the rewinding left as it is, about a quarter hit. A machine that stalls costs a few in any game. */
const MOST_PERCENT = 80;

for (const [name, server] of Object.entries(REWINDING_SERVERS)) {
  (!server.mod || MODS[server.mod] ? test : test.skip)(
    `on ${name} a peer is drawn fresh and hit, and is hit again after the mesh is cut`,
    async () => {
      const { lag, fresh, afterCut } = await runExperiment(async (experiment) => {
        const range = await Range.open(experiment, server);
        const target = await range.target('target', MESHED);
        const { client, shots } = await range.gunner('gunner', MESHED, { gun: MACHINEGUN, mark: () => target.slot });
        const next = async (count) => {
          const before = shots.length;
          await experiment.lab.until('more shots', () => shots.length >= before + count);
          return shots.slice(before);
        };
        await range.start();
        let fresh;
        const window = await timed(async () => (fresh = await next(SHOTS)));
        client.toPeers.change({ cut: true });
        await next(1000 / MACHINEGUN.intervalMs + 1);
        return { fresh, afterCut: await next(SHOTS), lag: measureLag(client.recording, target.recording, window) };
      });
      expect(lag.displayLagMs).toBeLessThan(40);
      expect(Math.min(hitRate(fresh), hitRate(afterCut))).toBeGreaterThanOrEqual(MOST_PERCENT);
    },
  );
}
