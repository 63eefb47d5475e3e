// The whole product on a mod whose physics we do not have: real clients, and `q3mesh run` beside each.

import { join } from 'node:path';
import { Random } from '../../src/common';
import { type Client, type Cvars, type Mod, MODS, strafeScript, withLab } from '../../src/lab/engines';

const TAKEN_OVER = "The mod's own code predicts your movement";

const CASES: readonly [Mod, Cvars][] = [
  ['ratmod', { g_movement: 3, g_delagHitscan: 0 }],
  ['othermod', {}],
];

async function strafe(client: Client): Promise<void> {
  await client.leaveSpectators();
  await client.script(['wait 100', ...strafeScript(new Random(1), 3000)]);
}

for (const [mod, cvars] of CASES) {
  (MODS[mod] ? test : test.skip)(
    `${mod}, downloaded on joining a pure server, predicts on the first map and on the next`,
    () =>
      withLab(async (lab) => {
        const server = await lab.server({ mod, pure: true, cvars: { sv_allowDownload: 1, sv_dlRate: 0, ...cvars } });
        const sidecar = await lab.sidecar({ name: 'alice', server });
        const options = { name: 'alice', server, via: sidecar, lacksMod: true, cvars: { cl_allowDownload: 1 } };
        const alice = await lab.client(options);
        await sidecar.waitFor(`movement from ${join(alice.home, mod)}`);
        await strafe(alice);
        await sidecar.waitFor(TAKEN_OVER);

        const [since, serverSince] = [sidecar.mark(), server.mark()];
        server.tell('devmap oa_dm1');
        await server.entered('alice', serverSince);
        await strafe(alice);
        await sidecar.waitFor(TAKEN_OVER, since);
        expect(sidecar.log).not.toMatch(/disagrees|failed|bug/);
      }),
    120_000,
  );
}
