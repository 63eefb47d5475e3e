import { type DriverOptions, type ServerOptions, simulate } from '../../src/sim';
import { lagOver, joinDuel, WARM_UP_MS } from '../sim/duel';
import { watch } from './watch';

const TOLERANCE_MS = 3;

interface Setting {
  readonly toServerMs?: number;
  readonly toPeerMs?: number;
  readonly server?: ServerOptions;
  readonly sidecar?: DriverOptions;
}

const SETTINGS: Record<string, Setting> = {
  'near peers': {},
  'a far server': { toServerMs: 60, toPeerMs: 20 },
  'a LAN, where the view limits the gain': { toServerMs: 1, toPeerMs: 1 },
  'the aim view': { sidecar: { view: 'aim' } },
  'lag compensation': { server: { serverinfo: { g_delagHitscan: '1' } } },
  'a link slower than the server': { toServerMs: 10, toPeerMs: 140 },
  '30 packets a second': { sidecar: { mesh: false, maxPackets: 30 } },
  'no mesh, in baseq3': { server: { game: 'baseq3' }, sidecar: { mesh: false } },
};

test.each(Object.entries(SETTINGS))('the estimate is the measured display lag with %s', (_, setting) => {
  const { toServerMs = 25, toPeerMs = 3, server, sidecar } = setting;
  const { status, measuredMs } = simulate({ seed: 1, server, peers: { delayMs: toPeerMs } }, (sim) => {
    const duel = joinDuel(sim, { link: { delayMs: toServerMs }, sidecar });
    const statuses = watch(sim, duel.watcher);
    sim.run(WARM_UP_MS + 500);
    return { measuredMs: lagOver(sim, duel, 1500).displayLagMs, status: statuses.at(-1)! };
  });
  const { serverMs, meshMs } = status.lag!;
  expect(Math.abs(status.server.pingMs! - 2 * toServerMs)).toBeLessThanOrEqual(2);
  expect(Math.abs((meshMs ?? serverMs) - measuredMs)).toBeLessThanOrEqual(TOLERANCE_MS);
});
