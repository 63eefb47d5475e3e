import { printable } from '../q3proto';
import {
  bareReport,
  because,
  type Counters,
  forbidsMesh,
  type PeerReport,
  RADAR_DELAY_MS,
  type Report,
} from '../sidecar';
import { readName } from './name';
import { DelayedTotals } from './totals';
import type { Lag, Peer, Status } from './types';

export const SAMPLE_MS = 1000;

const whole = (ms: number | undefined): number | null => (ms === undefined ? null : Math.round(ms));

export interface Prompts {
  /** The advice while no game has come. */
  readonly howToJoin: string;
  readonly question: string | null;
}

/** A sidecar's report and late totals, as page, JSON, metrics and terminal show them. Call `sample` every `SAMPLE_MS`. */
export class StatusModel {
  private readonly totals = new DelayedTotals(RADAR_DELAY_MS);

  constructor(private readonly prompts: Prompts = { howToJoin: '', question: null }) {}

  /** `counters` are all that count towards the totals. */
  sample(serverAddress: string, newest: Report | undefined, counters: readonly Counters[], now: number): Status {
    const report = newest ?? bareReport(because('no-game', this.prompts.howToJoin));
    const { connected, outlook } = report;
    const name = readName(report.hostname ?? '');
    return {
      connected,
      state: outlook,
      question: this.prompts.question,
      server: {
        address: serverAddress,
        name: name.text === '' ? null : name,
        map: report.map ? printable(report.map) : null,
        pingMs: whole(report.pingMs),
        snapshotIntervalMs: whole(report.snapshotIntervalMs),
      },
      noMesh: forbidsMesh(outlook) ? outlook.reason : null,
      peers: report.peers.map(peerOf),
      formerPeers: report.formerPeers.map(peerOf),
      others: report.others.map((other) => readName(other.name)),
      lag: lagOf(report),
      delayed: this.totals.pass(counters, now),
    };
  }
}

function peerOf({ slot, name, meshed, route, roundTripMs, outlook }: PeerReport): Peer {
  const reason = meshed ? null : outlook.reason;
  return { slot, name: readName(name), meshed, reason, route, roundTripMs: whole(roundTripMs), state: outlook };
}

function lagOf({ serverLagMs: serverMs, peers, outlook: { gainMs } }: Report): Lag | null {
  if (serverMs === undefined) return null;
  const known = gainMs !== null && peers.some(({ meshed }) => meshed);
  return known ? { serverMs, meshMs: serverMs - gainMs, gainMs } : { serverMs, meshMs: null, gainMs: null };
}
