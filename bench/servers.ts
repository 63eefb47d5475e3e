// What a change of server costs: a real client goes round real servers behind one sidecar.

import { Command } from 'commander';
import { mean } from '../src/common';
import { withLab } from '../src/lab/engines';
import { type Change, Tour } from '../src/lab/plays';
import { count } from './arguments';
import { align } from './table';
import { conclude, fail } from './verdicts';

const MAX_MESHED_MS = 3000;
const MAX_GROWTH = 1.1;
/** The compiler and the heap have settled by then. */
const WARM_UP_CHANGES = 6;
const MIB = 2 ** 20;

const WAYS = ["the game's browser", '/q3mesh connect'] as const;

async function bench({ changes }: { changes: number }): Promise<void> {
  await withLab(async (lab) => {
    const tour = await Tour.start(lab, [{}, {}, { cvars: { g_delagHitscan: 1 } }]);
    const { stops, sidecar, client } = tour;
    const plainMs: number[] = [];
    for (const { server, address } of [...stops, ...stops]) {
      const [since, start] = [server.mark(), performance.now()];
      client.tell(`connect ${address}`);
      await server.entered('alice', since);
      plainMs.push(performance.now() - start);
    }

    const aliases = await tour.aliases();
    const made: (Change & { way: number; sockets: number; mib: number })[] = [];
    for (let n = 0; n < WARM_UP_CHANGES + changes; n++) {
      const [at, way] = [n % stops.length, n % WAYS.length];
      const change = await tour.go(
        stops[at],
        way === 0 ? `connect ${aliases[at]}` : `q3mesh connect ${stops[at].address}`,
      );
      await sidecar.waitFor(`${stops[at].peer}: about`, sidecar.log.lastIndexOf('is meshed'));
      made.push({ ...change, way, sockets: tour.openSockets, mib: sidecar.residentBytes() / MIB });
    }
    await tour.close();

    const counted = made.slice(WARM_UP_CHANGES);
    const spread = (values: number[]): string => `${mean(values).toFixed(0)}, ${Math.max(...values).toFixed(0)}`;
    const rows = WAYS.map((name, way) => {
      const ours = counted.filter((it) => it.way === way);
      return [name, spread(ours.map((it) => it.enteredMs)), spread(ours.map((it) => it.meshedMs))];
    });
    const table = align(
      [
        ['mean and worst, ms', 'until in the game', 'then until meshed'],
        ['the plain game', spread(plainMs.slice(1)), ''],
        ...rows,
      ],
      1,
    );
    const [first, last] = [counted.slice(0, WARM_UP_CHANGES), counted.slice(-WARM_UP_CHANGES)];
    const most = (of: typeof counted, key: 'sockets' | 'mib' | 'meshedMs'): number =>
      Math.round(Math.max(...of.map((it) => it[key])));
    conclude(
      [`${changes} changes among three servers, each 25 ms away and with a peer.`, table],
      [
        {
          met: most(counted, 'meshedMs') <= MAX_MESHED_MS,
          text: `the mesh is back within ${most(counted, 'meshedMs')} ms (at most ${MAX_MESHED_MS})`,
        },
        {
          met: most(last, 'sockets') <= most(first, 'sockets'),
          text: `open sockets: ${most(first, 'sockets')} at first, ${most(last, 'sockets')} at the end`,
        },
        {
          met: most(last, 'mib') <= MAX_GROWTH * most(first, 'mib'),
          text: `resident MiB: ${most(first, 'mib')} at first, ${most(last, 'mib')} at the end (at most ${MAX_GROWTH} times)`,
        },
      ],
    );
  });
}

new Command('bench:servers')
  .option('--changes <n>', 'changes of server that count', count, 20)
  .action(bench)
  .parseAsync()
  .catch(fail);
