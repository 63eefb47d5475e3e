import { Observer, readDatagrams } from '../../src/capture';

export interface Wiring {
  /** The ports that the games send to, and those that lead on to the server. */
  readonly sidecar: { readonly port: number; readonly route: number; readonly meshPort: number };
  readonly forwarder: { readonly port: number; readonly route: number };
  /** By `tagOf` its datagram, the time of the usercmd that a pose is the outcome of. */
  readonly poses: ReadonlyMap<number, number>;
  readonly fromMs: number;
  readonly toMs: number;
}

/** In milliseconds, one for each datagram that was sent. */
export interface Delays {
  readonly forwarder: number[];
  readonly toServer: number[];
  readonly toPeers: number[];
  /** How many datagrams reached the sidecar, how many left it, and how many of those had been held. */
  readonly counts: { arrived: number; left: number; held: number };
}

export const tagOf = (meshDatagram: Buffer): number => meshDatagram.readUIntLE(meshDatagram.length - 6, 6);

/**
 * Pairs each send in a capture with the arrival that caused it. For the forwarder that is the same bytes. For a pose or
 * a packet to the server it is the game's packet that brought the newest usercmd in it. The sidecar serves the server
 * before the peers, so a usercmd that leaves after its own pose was held on purpose, for merging, and is left out.
 */
export async function readDelays(file: string, { sidecar, forwarder, poses, fromMs, toMs }: Wiring): Promise<Delays> {
  const delays: Delays = { forwarder: [], toServer: [], toPeers: [], counts: { arrived: 0, left: 0, held: 0 } };
  const observer = new Observer();
  const forwarding = new Map<string, number>();
  const usercmdArrived = new Map<number | undefined, number>();
  const posed = new Set<number | undefined>();

  for await (const datagram of readDatagrams(file)) {
    const { from, to, payload, timeMs } = datagram;
    const inWindow = timeMs >= fromMs && timeMs <= toMs;
    const note = (into: number[], causeMs: number | undefined): void => {
      if (inWindow && causeMs !== undefined) into.push(timeMs - causeMs);
    };
    if (to.port === forwarder.port || from.port === forwarder.route) {
      forwarding.set(payload.toString('latin1'), timeMs);
      continue;
    }
    if (from.port === forwarder.port || to.port === forwarder.route) {
      note(delays.forwarder, forwarding.get(payload.toString('latin1')));
      continue;
    }

    const arrives = to.port === sidecar.port || to.port === sidecar.meshPort || from.port === sidecar.route;
    if (inWindow) delays.counts[arrives ? 'arrived' : 'left']++;
    if (from.port === sidecar.meshPort) {
      const commandTime = poses.get(tagOf(payload));
      posed.add(commandTime);
      note(delays.toPeers, usercmdArrived.get(commandTime));
    }
    if (from.port === sidecar.meshPort || to.port === sidecar.meshPort) continue;

    const seen = observer.see(datagram);
    const newest = seen?.kind === 'client' ? seen.message.usercmds.at(-1)?.serverTime : undefined;
    if (newest === undefined) continue;
    if (arrives) usercmdArrived.set(newest, timeMs);
    else if (!posed.has(newest)) note(delays.toServer, usercmdArrived.get(newest));
    else if (inWindow) delays.counts.held++;
  }
  return delays;
}
