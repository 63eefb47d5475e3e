import { join } from 'node:path';
import { mean, Random, sum } from '../../src/common';
import { type Lab, type Program, sleep } from '../../src/lab/engines';
import { DELAY_MS, type Experiment, local } from '../../src/lab/match';
import { fighter } from '../../src/lab/plays';
import type { Script } from '../../src/player';
import { isPlayer } from '../../src/sidecar/snapshots';
import { Brawl } from './brawl';
import { freeCores, shareCores } from './cores';
import { type Delays, readDelays, tagOf } from './delays';
import { Peer, SHORT_USERINFO } from './peer';

/** The largest of OpenArena's, by the number of cells. */
export const MAP = 'ctf_compromise';
/** The sidecar learns the game's clock, and the players gather. */
const WARM_UP_MS = 8000;
/** Until their code is compiled, the peers fall behind. */
const PEERS_WARM_UP_MS = 3000;
const JOIN_EVERY_MS = 125;
/** More players share the fire of this many. Each bullet takes one of the server's 1024 entities for over a second. */
const FULL_FIRE = 16;

export interface FightOptions {
  readonly players: number;
  /** Of the peers. The sidecar's game and the forwarder's draw 125 frames a second. */
  readonly fps: number;
  /** That each peer asks the server for, a second. */
  readonly snaps: number;
  /** Gives the two that are measured a core to themselves. */
  readonly pinned: boolean;
  readonly seconds: number;
}

export interface Outcome extends Delays {
  /** The most that was seen, once a second. */
  readonly residentBytes: { readonly sidecar: number; readonly forwarder: number };
  readonly sidecarCpuShare: number;
  readonly meanInSight: number;
  /** Of the peers' frames. */
  readonly silentShare: number;
  /** The fewest that were meshed at both ends at any time. */
  readonly meshed: number;
}

/** Without `--immediate-mode`, which would make each send wake tcpdump. */
async function capture(lab: Lab, file: string, ports: readonly number[], server: number): Promise<Program> {
  const filter = `udp and not port ${server} and (${ports.map((port) => `port ${port}`).join(' or ')})`;
  const tcpdump = lab.run('tcpdump', [...'tcpdump -i lo -n -Z root -s 2048 -B 65536 -w'.split(' '), file, filter]);
  await tcpdump.waitFor('listening on');
  return tcpdump;
}

/** One fight on the real server. One player is behind a real `q3mesh run`, and one behind the forwarder. */
export async function fight(
  experiment: Experiment,
  { players, fps, snaps, pinned, seconds }: FightOptions,
): Promise<Outcome> {
  const { lab, network, delays: proxy } = experiment;
  const { server, map } = await experiment.match({ map: MAP, cvars: { sv_maxclients: players } });
  try {
    const sidecarRoute = await proxy.route(server.port, { delayMs: DELAY_MS.server });
    const forwarderRoute = await proxy.route(server.port, {});
    const sidecar = await lab.sidecar({ name: 'subject', server, via: sidecarRoute });
    const forwarderAt = local({ port: lab.freePort() });
    const script = [join(__dirname, '../forwarder.cjs'), forwarderAt.port, forwarderRoute.port];
    const forwarder = lab.run('forwarder', [process.execPath, ...script.map(String)]);
    await forwarder.waitFor('listening');
    const file = join(lab.folder, 'fight.pcap');
    const ports = [sidecar.port, sidecar.meshPort, sidecarRoute.port, forwarderAt.port, forwarderRoute.port];
    const tcpdump = await capture(lab, file, ports, server.port);
    if (pinned) shareCores({ sidecar, forwarder, network: [server, proxy], load: [process, tcpdump] });

    const random = new Random('latency');
    const brawl = new Brawl(random.fork('brawl'));
    const fights = (name: string): Script => fighter(random.fork(`${name} fights`), map.collision, FULL_FIRE / players);
    const poses = new Map<number, number>();
    const peers: Peer[] = [];
    let subjectSlot: number | undefined = undefined;
    for (let n = 1; n < players; n++) {
      const name = `p${n}`;
      peers.push(
        new Peer(network, {
          name,
          random: random.fork(name),
          script: brawl.around(fights(name)),
          map,
          subjectSlot: () => subjectSlot,
          server: local(server),
          onPose: (datagram, commandTime) => poses.set(tagOf(datagram), commandTime),
          ...(n === 1 ? { fps: 125, snaps: 20, forwarder: forwarderAt } : { fps, snaps }),
        }),
      );
      await sleep(JOIN_EVERY_MS);
    }
    await lab.until('the peers to enter the game', () => peers.every(({ game }) => game.frame));
    await sleep(PEERS_WARM_UP_MS);

    const loopback = network.open({}, (datagram) => subject.receive(datagram, network.loop.now));
    const subject = network.play(
      {
        name: 'subject',
        random,
        script: brawl.inCentre(fights('subject')),
        userinfo: SHORT_USERINFO,
        maxPackets: 'every frame',
      },
      { send: (datagram) => loopback.send(datagram, local(sidecar)) },
    );
    await sidecar.waitFor('Loaded the map');
    subjectSlot = subject.clientNum;

    const meshed = (): number => {
      const { log } = sidecar;
      const trusted = (n: number): boolean => log.lastIndexOf(` p${n} is meshed`) > log.lastIndexOf(` p${n} is shown`);
      return peers.filter(({ mesh }, i) => trusted(i + 1) && mesh.isMeshed(subject.clientNum!)).length;
    };
    await lab.until('all links to form', () => meshed() === peers.length);
    await sleep(WARM_UP_MS);

    const silentFrames = (): number => sum(peers.map(({ mesh }) => mesh.counters.framesSilent));
    const before = { ms: Date.now(), cpuMs: sidecar.cpuMs(), silent: silentFrames() };
    const samples = [];
    for (let second = 0; second < seconds; second++) {
      await sleep(1000);
      samples.push({
        sidecar: sidecar.residentBytes(),
        forwarder: forwarder.residentBytes(),
        meshed: meshed(),
        inSight: subject.frame!.entities.filter(({ state }) => isPlayer(state)).length,
      });
    }
    const elapsedMs = Date.now() - before.ms;
    const outcome = {
      residentBytes: {
        sidecar: Math.max(...samples.map((sample) => sample.sidecar)),
        forwarder: Math.max(...samples.map((sample) => sample.forwarder)),
      },
      sidecarCpuShare: (sidecar.cpuMs() - before.cpuMs) / elapsedMs,
      meanInSight: mean(samples.map((sample) => sample.inSight)),
      silentShare: (silentFrames() - before.silent) / ((peers.length * fps * elapsedMs) / 1000),
      meshed: Math.min(...samples.map((sample) => sample.meshed)),
    };

    // tcpdump is handed its packets in blocks, once a second at the latest.
    await sleep(1500);
    await Promise.all([tcpdump.stop(), sidecar.stop()]);
    network.close();
    if (!/^0 packets dropped by kernel/m.test(tcpdump.log)) throw lab.failure('The capture has gaps.');
    const delays = await readDelays(file, {
      sidecar: { port: sidecar.port, meshPort: sidecar.meshPort, route: sidecarRoute.port },
      forwarder: { port: forwarderAt.port, route: forwarderRoute.port },
      poses,
      fromMs: before.ms,
      toMs: before.ms + elapsedMs,
    });
    return { ...outcome, ...delays };
  } finally {
    freeCores();
  }
}
