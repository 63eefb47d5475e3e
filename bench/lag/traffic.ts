import { mean } from '../../src/common';
import { type Datagram, Observer, readDatagrams } from '../../src/capture';
import { type Level, type Recording, Recordings, type Window } from '../../src/lag';
import type { Figures } from './figures';
import type { Pair, Player } from './pair';

const FRAME_MS = 8;
/** IPv4 and UDP. */
const HEADER_BYTES = 28;
/** With a note, and without. No other packet of the mesh has these sizes. */
const POSE_BYTES = [72, 63];

/** The capture of a match. It is all that the lag figures rest on. */
export class PairCapture {
  private readonly datagrams: Datagram[] = [];
  private readonly recordings = new Recordings();

  private constructor(private readonly pair: Pair) {}

  static async read(file: string, pair: Pair): Promise<PairCapture> {
    const traffic = new PairCapture(pair);
    const observer = new Observer();
    for await (const datagram of readDatagrams(file)) {
      traffic.datagrams.push(datagram);
      traffic.recordings.see(observer.see(datagram));
    }
    return traffic;
  }

  /** Each of a player's connections, as its game sees it. */
  atClient({ client }: Player): Recording[] {
    return this.recordings.filter((connection) => connection.client.port === client.port);
  }

  /** The server's own snapshots for a player, as they come out of the delay relay. */
  fromServer({ client }: Player): Level {
    const { port } = this.pair.serverRoute;
    const [recording] = this.recordings.filter((each) => each.server.port === port && each.clientNum === client.slot);
    return recording.levels[0];
  }

  /** What passes between a player and the server. */
  upstream({ client }: Player, { fromMs, toMs }: Window): Figures {
    const { port } = this.pair.server;
    const [connection, recording] = [...this.recordings.byConnection].find(
      ([each]) => each.server.port === port && each.clientNum === client.slot,
    )!;
    const inWindow = (timeMs = NaN): boolean => timeMs >= fromMs && timeMs <= toMs;
    const packets = this.datagrams.filter(
      ({ from, timeMs }) => from.port === connection.client.port && inWindow(timeMs),
    );

    const bytesDown = this.datagrams
      .filter(({ to, timeMs }) => to.port === connection.client.port && inWindow(timeMs))
      .reduce((sum, { payload }) => sum + payload.length + HEADER_BYTES, 0);

    const { usercmds } = recording.levels[0];
    const first = usercmds.findIndex(({ sentMs }) => inWindow(sentMs));
    const last = usercmds.findLastIndex(({ sentMs }) => inWindow(sentMs));
    const times = usercmds.slice(first, last + 1).map(({ usercmd }) => usercmd.serverTime);
    return {
      packetsPerSecond: (1000 * packets.length) / (toMs - fromMs),
      serverBytesPerSecond: (1000 * bytesDown) / (toMs - fromMs),
      evenUsercmdPercent: mean(times.slice(1).map((time, i) => (time - times[i] === FRAME_MS ? 100 : 0))),
    };
  }

  /** From the last gamestate that the player's game got until its sidecar first sends a pose. */
  firstPoseMs(player: Player): number {
    const { startMs } = this.atClient(player).at(-1)!.levels.at(-1)!;
    const isPose = ({ from, payload, timeMs }: Datagram): boolean =>
      timeMs > startMs && from.port === player.sidecar!.meshPort && POSE_BYTES.includes(payload.length);
    return (this.datagrams.find(isPose)?.timeMs ?? NaN) - startMs;
  }

  /** The delays that the relay really gave. */
  delays(window: Window): Figures {
    const { server, serverRoute, mover, watcher } = this.pair;
    const meshPorts = [mover.meshRoute?.port, watcher.meshRoute?.port];
    return {
      serverDelayMs: this.meanDelay(
        window,
        ({ from, to }) => to.port === serverRoute.port || from.port === server.port,
        ({ from, to }) => from.port === serverRoute.port || to.port === server.port,
      ),
      ...(mover.meshRoute && {
        peerDelayMs: this.meanDelay(
          window,
          ({ to }) => meshPorts.includes(to.port),
          ({ from }) => meshPorts.includes(from.port),
        ),
      }),
    };
  }

  private meanDelay(window: Window, enters: (d: Datagram) => boolean, leaves: (d: Datagram) => boolean): number {
    const enteredMs = new Map<string, number>();
    const delays: number[] = [];
    for (const datagram of this.datagrams) {
      if (datagram.timeMs < window.fromMs || datagram.timeMs > window.toMs) continue;
      const bytes = datagram.payload.toString('latin1');
      if (enters(datagram)) enteredMs.set(bytes, datagram.timeMs);
      else if (leaves(datagram) && enteredMs.has(bytes)) delays.push(datagram.timeMs - enteredMs.get(bytes)!);
    }
    return mean(delays);
  }
}
