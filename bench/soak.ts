// A long match with the real engines: two meshed clients, bots, loss, and a new map every two minutes.

import { Command } from 'commander';
import { Random } from '../src/common';
import { type Client, type Lab, withLab } from '../src/lab/engines';

const MAPS = ['oa_dm1', 'aggressor', 'oa_dm6', 'oa_dm3', 'oa_shouse'];
const MAP_MINUTES = 2;
const SETTLED_MINUTES = 5;
const MAX_GROWTH = 1.1;
const ROUGH = { delayMs: 25, jitterMs: 5, loss: 0.03 };
const KEYS = ['forward', 'forward', 'forward', 'moveleft', 'moveright', 'left', 'right', 'moveup', 'attack'];

/** A few seconds of running, turning, jumping and shooting. */
function antics(random: Random): string[] {
  return Array.from({ length: 10 }, () => {
    const keys = [random.pick(KEYS), random.pick(KEYS)];
    return [...keys.map((key) => `+${key}`), `wait ${20 + random.int(120)}`, ...keys.map((key) => `-${key}`)];
  }).flat();
}

async function playUntil(end: number, client: Client, random: Random): Promise<void> {
  while (Date.now() < end) await client.script(antics(random), 120_000);
}

const count = (log: string, pattern: RegExp): number => log.match(pattern)?.length ?? 0;

async function soak(lab: Lab, minutes: number): Promise<boolean> {
  const delays = lab.delays();
  const server = await lab.server({ map: MAPS[0], bots: 4 });
  const via = await delays.route(server.port, ROUGH);
  const players = await Promise.all(
    ['alice', 'bob'].map(async (name) => {
      const meshPort = lab.freePort();
      const advertise = await delays.route(meshPort, { ...ROUGH, delayMs: 8 });
      const sidecar = await lab.sidecar({ name, server, via, meshPort, advertise });
      const client = await lab.client({ name, server, via: sidecar });
      return { name, sidecar, client, random: new Random(name), residentMiB: [] as number[] };
    }),
  );

  const start = Date.now();
  for (let minute = 1; minute <= minutes; minute++) {
    await Promise.all(players.map(({ client, random }) => playUntil(start + minute * 60_000, client, random)));
    for (const player of players) player.residentMiB[minute] = player.sidecar.residentBytes() / 2 ** 20;
    console.error(
      `minute ${minute}: ${players.map(({ residentMiB }) => residentMiB[minute].toFixed(1)).join(' and ')} MiB`,
    );
    if (minute % MAP_MINUTES !== 0 || minute === minutes) continue;
    const since = server.mark();
    server.tell(`devmap ${MAPS[(minute / MAP_MINUTES) % MAPS.length]}`);
    await Promise.all(players.map(({ name }) => server.entered(name, since)));
  }

  const rows = players.map(({ name, sidecar, client, residentMiB }) => ({
    name,
    maps: count(sidecar.log, /Loaded the map/g),
    meshed: count(sidecar.log, / is meshed/g),
    drops: count(server.log, new RegExp(`ClientDisconnect: ${client.slot}\\n`, 'g')) + count(client.log, /ERROR: /g),
    distrusted: count(sidecar.log, /through the server: its positions/g),
    faults: count(sidecar.log, /bug in q3mesh/g),
    disagreements: count(sidecar.log, /prediction disagrees/g),
    growth: Number((residentMiB[minutes] / residentMiB[Math.min(SETTLED_MINUTES, minutes)]).toFixed(3)),
  }));
  console.table(rows);
  return rows.every(
    (row) => row.drops + row.distrusted + row.faults === 0 && row.meshed >= row.maps && row.growth <= MAX_GROWTH,
  );
}

void new Command('bench:soak')
  .option('--minutes <n>', 'how long to play', (text) => Math.max(1, parseInt(text) || 1), 30)
  .option('--keep <folder>', 'keep the logs there')
  .action(async ({ minutes, keep }) => {
    const held = await withLab((lab) => soak(lab, minutes), keep);
    console.log(held ? 'No client was dropped, no peer distrusted, and memory held.' : 'MISSED: see the table.');
    process.exitCode = held ? 0 : 1;
  })
  .parseAsync();
