// Finding peers: how long a newcomer waits for positions over the mesh, and what is sent to get there.

import { Arena } from '../../src/arena';
import { Observer, type ObservedConnection } from '../../src/capture';
import { mean, sum, type Vec3 } from '../../src/common';
import type { Study } from '../../src/mesh';
import { type Participant, type ParticipantOptions, simulate, type Simulation } from '../../src/sim';
import { PEER_DELAY_MS } from '../scale/crowd';
import { percentile } from '../statistics';
import { align } from '../table';
import { machine, network, range, SETTING } from './setting';

const PEERS = [1, 7, 15];
const SETTLING_MS = 4000;
/** Each newcomer stays this long. */
const VISIT_MS = 3000;
const PAUSE_MS = [300, 400] as const;
const SERVER = { address: '0.0.0.0', port: 1 };

/** Times count from the newcomer's first packet. */
interface Visit {
  readonly firstFrameMs: number;
  /** When the first position of each peer arrives. */
  readonly positionsMs: readonly number[];
  readonly drawnMs: number;
  /** With headers, both ways on each link until that position. */
  readonly meshBytes: number;
  /** Of commands and gamestates, between the server and all players. */
  readonly serverBytes: number;
}

/** All stand in the arena's hall, in sight of each other. */
const placeOf = (index: number): ParticipantOptions['start'] => {
  const [x, y, z] = Arena.rooms.hall;
  return { origin: [x + 128 * ((index % 4) - 1.5), y + 128 * ((index >> 2) - 1.5), z] as Vec3, yaw: 0 };
};

/** Decodes the players' traffic with the server, to tell the bytes that can hold tokens from the rest. */
class TextMeter {
  private readonly observer = new Observer();
  private readonly connections = new Set<ObservedConnection>();

  get bytes(): number {
    const directions = [...this.connections].flatMap(({ traffic }) => [traffic.toClient, traffic.toServer]);
    return sum(directions.map(({ bits }) => bits.commands + (bits.gamestates ?? 0))) / 8;
  }

  watch(sim: Simulation, { routes, endpoint }: Participant): void {
    for (const [route, from, to] of [
      [routes.up, endpoint, SERVER],
      [routes.down, SERVER, endpoint],
    ] as const) {
      route.hook = (payload) => {
        const seen = this.observer.see({ timeMs: sim.now, from, to, payload });
        if (seen) this.connections.add(seen.connection);
        return payload;
      };
    }
  }
}

/** One server with `peers` players, which `count` newcomers visit one after another. */
export function visits(peers: number, count: number, meshed: boolean): Visit[] {
  return simulate(network(`joining ${peers}`), (sim) => {
    const meter = new TextMeter();
    let onPosition: (peer: Participant, slot: number) => void = () => {};
    const join = (name: string, index: number): Participant => {
      const study: Study = {
        filters: false,
        noteFrame: () => {},
        sendsTo: (slot, allowed) => {
          if (allowed) onPosition(player, slot);
          return allowed;
        },
      };
      const { link, sidecar } = machine(meshed);
      const player = sim.join({ name, start: placeOf(index), link, sidecar: sidecar && { ...sidecar, study } });
      meter.watch(sim, player);
      return player;
    };
    for (const index of range(peers)) {
      join(`player${index}`, index);
      sim.run(sim.random.between(30, 80));
    }
    sim.run(SETTLING_MS);

    return range(count).map((visit) => {
      const [startMs, bytesBefore] = [sim.now, meter.bytes];
      const newcomer = join(`newcomer${visit}`, peers);
      const heard = new Map<Participant, { ms: number; bytes: number }>();
      let [firstFrameMs, drawnMs] = [Infinity, Infinity];
      onPosition = (peer, slot) => {
        if (slot !== newcomer.game.clientNum || heard.has(peer)) return;
        const bytes = sim.route(peer, newcomer).sent.bytes + sim.route(newcomer, peer).sent.bytes;
        heard.set(peer, { ms: sim.now + PEER_DELAY_MS - startMs, bytes });
      };
      newcomer.on.frame = () => {
        firstFrameMs = Math.min(firstFrameMs, sim.now - startMs);
        if (newcomer.sidecar?.counters.peerFramesFromMesh) drawnMs = Math.min(drawnMs, sim.now - startMs);
      };
      sim.run(VISIT_MS);
      if (meshed && (heard.size < peers || drawnMs === Infinity))
        throw new Error(`${newcomer.name} did not mesh in time`);
      const serverBytes = meter.bytes - bytesBefore;
      newcomer.disconnect();
      sim.run(sim.random.between(...PAUSE_MS));
      newcomer.stopSidecar('close');
      const links = [...heard.values()];
      const meshBytes = sum(links.map(({ bytes }) => bytes));
      return { firstFrameMs, positionsMs: links.map(({ ms }) => ms), drawnMs, meshBytes, serverBytes };
    });
  });
}

export function findingPeers({ count }: { count: number }): string {
  const columns = PEERS.map((peers) => {
    console.error(`Finding peers: ${peers} on the server`);
    return { meshed: visits(peers, count, true), plain: visits(peers, count, false) };
  });
  const times = (name: string, ms: (visit: Visit) => number): string[] => [
    name,
    ...columns.map(({ meshed }) => [50, 100].map((rank) => percentile(meshed.map(ms), rank).toFixed(0)).join(', ')),
  ];
  const meanOf = (each: readonly Visit[], bytes: 'meshBytes' | 'serverBytes'): number =>
    mean(each.map((it) => it[bytes]));
  const rows = [
    ['Peers on the server', ...PEERS.map(String)],
    times("The game's first frame, ms", ({ firstFrameMs }) => firstFrameMs),
    times('The first position over the mesh, ms', ({ positionsMs }) => Math.min(...positionsMs)),
    times('One from every peer, ms', ({ positionsMs }) => Math.max(...positionsMs)),
    times('A peer is drawn from the mesh, ms', ({ drawnMs }) => drawnMs),
    ['Bytes between peers until then', ...columns.map(({ meshed }) => meanOf(meshed, 'meshBytes').toFixed(0))],
    [
      'Bytes through the server, over the plain game',
      ...columns.map(({ meshed, plain }) => (meanOf(meshed, 'serverBytes') - meanOf(plain, 'serverBytes')).toFixed(0)),
    ],
  ];
  return [
    `Scripted newcomers, simulated: ${SETTING}.`,
    `${count} of them for each column. Times count from the first packet, and are the median and the worst.`,
    align(rows, 1),
  ].join('\n');
}
