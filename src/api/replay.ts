import { searchRoots } from '../games';
import { Limit } from '../q3proto';
import { type ConnectionResult, replayCapture, type ReplayOptions as CaptureOptions } from '../replay';
import { check, listOf, objectOf } from './checks';
import { lagOf, pairOf } from './figures';
import { faultsOf, filterOf, MESH_CHECKS } from './mesh-options';
import type { ReplayedPlayer, ReplayOptions, ReplayResult } from './types';

const clientNum = check(
  `a client number from 0 to ${Limit.clients - 1}`,
  (value) => Number.isInteger(value) && (value as number) >= 0 && (value as number) < Limit.clients,
);
const checkOptions = objectOf<ReplayOptions>({ ...MESH_CHECKS, plain: listOf(clientNum) });

/** What the command line takes of a replay while it runs. */
export type ReplayTaps = Pick<CaptureOptions, 'output' | 'progress'>;

export async function runReplay(path: string, options: ReplayOptions, taps: ReplayTaps = {}): Promise<ReplayResult> {
  checkOptions(options, 'options');
  const { peerDelayMs, view, seed, plain, maxUploadKbit, gamePaths } = options;
  const { connections, pairs, warnings } = await replayCapture(path, {
    ...taps,
    peerDelayMs,
    view,
    seed,
    plain,
    faults: faultsOf(options),
    filter: filterOf(options),
    maxUpload: maxUploadKbit,
    roots: searchRoots(gamePaths),
  });
  return {
    connections: connections.map(playerOf),
    pairs: pairs.map(({ watcher, mover, plain, meshed }) => ({
      ...pairOf({ ...watcher, clientNum: watcher.clientNum! }, { ...mover, clientNum: mover.clientNum! }),
      plain: lagOf(plain),
      meshed: lagOf(meshed),
    })),
    warnings,
  };
}

function playerOf(connection: ConnectionResult): ReplayedPlayer {
  const { clientNum = null, name, sidecar, counters, mesh, violations } = connection;
  const { realSnapshots, insertedSnapshots } = counters;
  const firstViolations = connection.firstViolations.map(({ rule, detail }) => ({ rule, detail }));
  return { clientNum, name, sidecar, realSnapshots, insertedSnapshots, ...mesh, violations, firstViolations };
}
