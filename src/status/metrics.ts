import { Counter, Gauge, Registry } from 'prom-client';
import type { Status, Totals } from './types';

type Sample = readonly [labels: Record<string, string | number>, value: number | null | undefined];

interface Definition {
  readonly name: string;
  readonly help: string;
  readonly labelNames?: readonly string[];
  /** A sample without a value is left out. */
  readonly samples: (status: Status) => Sample[];
}

const seconds = (ms: number | null | undefined): number | null => (typeof ms === 'number' ? ms / 1000 : null);

const late =
  (...series: (readonly [labels: Sample[0], total: keyof Totals])[]): Definition['samples'] =>
  ({ delayed }) =>
    series.map(([labels, total]) => [labels, delayed?.totals[total]]);

/** Those that end in `_total` are counters. The usual process metrics are missing: CPU and memory follow visibility. */
const DEFINITIONS: readonly Definition[] = [
  {
    name: 'q3mesh_connected',
    help: '1 while a game is connected through the sidecar, and both it and the server answer.',
    samples: ({ connected }) => [[{}, Number(connected)]],
  },
  {
    name: 'q3mesh_no_gain',
    help: 'Present while no peer is shown sooner, with the cause.',
    labelNames: ['cause'],
    samples: ({ state: { cause } }) => (cause ? [[{ cause }, 1]] : []),
  },
  {
    name: 'q3mesh_server_ping_seconds',
    help: 'The round trip to the server.',
    samples: ({ server }) => [[{}, seconds(server.pingMs)]],
  },
  {
    name: 'q3mesh_estimated_lag_seconds',
    help: 'How late a peer in sight would be drawn. For the mesh, the mean over the peers who are shown sooner.',
    labelNames: ['through'],
    samples: ({ lag }) => [
      [{ through: 'server' }, seconds(lag?.serverMs)],
      [{ through: 'mesh' }, seconds(lag?.meshMs)],
    ],
  },
  {
    name: 'q3mesh_peer_meshed',
    help: '1 if the peer is meshed, 0 if it is shown through the server.',
    labelNames: ['slot', 'name'],
    samples: ({ peers }) => peers.map(({ slot, name, meshed }) => [{ slot, name: name.text }, Number(meshed)]),
  },
  {
    name: 'q3mesh_peer_round_trip_seconds',
    help: 'The round trip to the peer.',
    labelNames: ['slot', 'name'],
    samples: ({ peers }) =>
      peers.map(({ slot, name, roundTripMs }) => [{ slot, name: name.text }, seconds(roundTripMs)]),
  },
  {
    name: 'q3mesh_sent_bytes_total',
    help: 'UDP payload sent, 30 s late.',
    labelNames: ['to'],
    samples: late([{ to: 'server' }, 'bytesToServer'], [{ to: 'peers' }, 'bytesToPeers']),
  },
  {
    name: 'q3mesh_received_bytes_total',
    help: 'UDP payload received, 30 s late.',
    labelNames: ['from'],
    samples: late([{ from: 'server' }, 'bytesFromServer'], [{ from: 'peers' }, 'bytesFromPeers']),
  },
  {
    name: 'q3mesh_mesh_packets_sent_total',
    help: 'Packets to peers, 30 s late.',
    samples: late([{}, 'meshPacketsSent']),
  },
  {
    name: 'q3mesh_mesh_packets_saved_total',
    help: 'Packets to peers that a frontier made unnecessary, 30 s late.',
    samples: late([{}, 'meshPacketsSaved']),
  },
  {
    name: 'q3mesh_snapshots_total',
    help: "The server's snapshots and the inserted ones, 30 s late.",
    labelNames: ['kind'],
    samples: late([{ kind: 'real' }, 'realSnapshots'], [{ kind: 'inserted' }, 'insertedSnapshots']),
  },
  {
    name: 'q3mesh_peer_frames_total',
    help: 'Meshed peers drawn while snapshots were inserted, by the source of their position, 30 s late.',
    labelNames: ['from'],
    samples: late([{ from: 'mesh' }, 'peerFramesFromMesh'], [{ from: 'server' }, 'peerFramesFromServer']),
  },
  {
    name: 'q3mesh_dropped_datagrams_total',
    help: 'Datagrams that were of no use, 30 s late.',
    labelNames: ['from', 'reason'],
    samples: ({ delayed }) => delayed?.dropped.map(({ from, reason, count }) => [{ from, reason }, count]) ?? [],
  },
];

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** The status in Prometheus's text format. */
export function metricsOf(status: Status): Promise<string> {
  const registry = new Registry();
  for (const { samples, ...definition } of DEFINITIONS) {
    const known = samples(status).filter(([, value]) => typeof value === 'number');
    if (known.length === 0) continue;
    const Metric = definition.name.endsWith('_total') ? Counter : Gauge;
    const metric = new Metric({ ...definition, registers: [registry] });
    for (const [labels, value] of known) metric.inc(labels, value!);
  }
  return registry.metrics();
}
