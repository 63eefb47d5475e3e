// A player is one host:
//
//   game ── tap ── sidecar ── delay proxy ── server
//                     ├────── delay proxy ── relay
//                     └────── delay proxy ── peers who call
//
// With a proxy on each host, replicas need no coordination, and the server sees each at an address of its own.

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { resolve } from '../../host';
import { addressTowards } from '../../host/udp';
import { DelayProxy } from '../net';
import { type Endpoint, formatEndpoint, Random } from '../../common';
import { type Answers, Desk, Visit } from './desk';
import { startGame, startServer } from './engines';
import { Pacer } from './pacer';
import type { Role, Service } from './service';
import { conditionsTo, Port, textSetting } from './settings';
import { Tap } from './tap';

const CLI = join(__dirname, '../../cli/main.js');
const POLL_MS = 100;

/** The endpoint of one of this host's ports on the LAN. */
type Here = (port: number) => Endpoint;

export const server: Role = async (service) => {
  startServer(service);
  await attend(service);
};

export const relay: Role = async (service) => {
  const [listen, status] = [Port.relay, Port.relayStatus].map((port) => `0.0.0.0:${port}`);
  const command = [process.execPath, CLI, 'relay', textSetting('SERVER'), '--listen', listen, '--status', status];
  service.start(command, {}, console.log);
  await attend(service);
};

export const player: Role = async (service) => {
  const here = await openLine(service);
  const meshed = await startSidecar(service, here, here(Port.sidecar));
  await play(service, here, meshed);
};

export const plain: Role = async (service) => play(service, await openLine(service));

/** A sidecar for a game outside the LAN. It keeps the match going after the verdict. */
export const guest: Role = async (service, hosts) => {
  const here = await openLine(service);
  const visits = await Visit.all(hosts);
  await startSidecar(service, here, { address: '0.0.0.0', port: Port.sidecar });
  await Promise.all(visits.map(({ ended }) => ended));
};

async function attend(service: Service, answers?: Answers): Promise<void> {
  const desk = new Desk(answers);
  await desk.open();
  service.defer(() => desk.close());
  await desk.deserted;
}

/** Of two peers, one calls the other's proxy, which also carries the answers: each packet is delayed once. */
async function openLine(service: Service): Promise<Here> {
  const [toServer, toPeers] = [conditionsTo('SERVER'), conditionsTo('PEER')];
  const server = await resolve({ host: textSetting('SERVER'), port: Port.server });
  const address = await addressTowards(server);
  if (address === undefined) throw new Error(`There is no route to the server at ${server.address}.`);
  const here: Here = (port) => ({ address, port });

  const proxy = new DelayProxy(new Random(address));
  await proxy.route({ listen: here(Port.lineToServer), target: server, forth: toServer });
  // A sidecar looks for the relay at the address that it takes for the server's.
  const target = await resolve({ host: textSetting('RELAY'), port: Port.relay });
  await proxy.route({ listen: here(Port.relay), target, forth: toServer });
  await proxy.route({ listen: here(Port.lineToMesh), target: here(Port.mesh), forth: toPeers });
  // Goodbyes are still under way when the game and the sidecar have ended.
  service.defer(() => sleep(toServer.delayMs + toServer.jitterMs + POLL_MS).then(() => proxy.close()));
  return here;
}

/** Resolves when the sidecar listens, with the names of its meshed peers, which stay up to date. */
function startSidecar(service: Service, here: Here, listen: Endpoint): Promise<ReadonlySet<string>> {
  const at = (port: number): string => formatEndpoint(here(port));
  const command = [
    ...[process.execPath, CLI, 'run', at(Port.lineToServer), '--listen', formatEndpoint(listen), '--no-stun'],
    ...['--mesh', at(Port.mesh), '--advertise', at(Port.lineToMesh), '--game-path', service.home],
  ];
  const meshed = new Set<string>();
  return new Promise((resolve) => {
    service.start(command, {}, (line) => {
      console.log(line);
      if (line.includes('/connect ')) resolve(meshed);
      const news = /(\S+) is (meshed|shown through the server)/.exec(line);
      if (news) meshed[news[2] === 'meshed' ? 'add' : 'delete'](news[1]);
    });
  });
}

/** Runs a scripted game, through the sidecar if there is one. */
async function play(service: Service, here: Here, meshed?: ReadonlySet<string>): Promise<void> {
  const { address } = here(Port.game);
  // A replica is not told its number, but the last byte of its address is its own.
  const number = Number(address.split('.')[3]);
  const name = `${meshed ? 'player' : 'plain'}-${number}`;

  const onward = here(meshed ? Port.sidecar : Port.lineToServer);
  const tap = new Tap({ at: here(Port.tap), game: here(Port.game), onward });
  await tap.open();
  service.defer(() => tap.close());
  const tell = startGame(service, { name, qport: number, address, server: here(Port.tap), nearby: !!meshed });
  console.log(`Playing as ${name}.`);

  const pacer = new Pacer(new Random(name));
  let playing = true;
  service.defer(() => (playing = false));
  const pace = async (): Promise<void> => {
    while (playing) {
      const move = tap.playerState && pacer.next(tap.playerState);
      if (move) tell(move.command);
      await sleep(move?.lastsMs ?? POLL_MS);
    }
  };
  const answers: Answers = {
    report: () => ({ name, running: pacer.running, meshedWith: meshed && [...meshed] }),
    capture: () => tap.datagrams,
  };
  await Promise.race([pace(), attend(service, answers)]);
}
