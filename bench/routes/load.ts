// The real relay beside a real server, and 64 sidecars' relay clients in this process.

import { type Endpoint, Random } from '../../src/common';
import { Udp } from '../../src/host/udp';
import { type Lab, sleep } from '../../src/lab/engines';
import { HOST } from '../../src/lab/engines/workspace';
import { type MeshOutput, UPLOAD_KBIT } from '../../src/mesh';
import { generateKeyPair } from '../../src/mesh/noise';
import { RelayClient } from '../../src/mesh/relay-client';
import { nameOf } from '../../src/mesh/relay-packets';
import { fingerprintOf } from '../../src/mesh/token';
import { Limit } from '../../src/q3proto';
import { CLI } from '../../src/lab/nat';

const FRAME_MS = 8;
/** A pose packet with its note, and what the upload limit charges for it. */
const POSE = { bytes: 72, charged: 108 };
/** Everybody spends the whole default upload limit on poses, and all of them go through the relay. */
const PEERS_IN_SIGHT = Math.floor((UPLOAD_KBIT.default * FRAME_MS) / 8 / POSE.charged);
const WARM_UP_MS = 10_000;

export interface Load {
  readonly posesPerSecond: number;
  readonly deliveredShare: number;
  readonly meanDelayMs: number;
  readonly coreShare: number;
  /** After the warm-up, halfway, and at the end. */
  readonly residentMiB: readonly number[];
}

export async function loadRelay(lab: Lab, ms: number): Promise<Load> {
  const server = await lab.server({ cvars: { sv_maxclients: Limit.clients } });
  const at: Endpoint = { address: HOST, port: lab.freePort() };
  const relay = lab.run('relay', [...CLI, 'relay', server.address, '--listen', `${HOST}:${at.port}`]);
  await relay.waitFor('Ready');

  const random = new Random(1);
  const keys = Array.from({ length: Limit.clients }, () => generateKeyPair(random.bytes(32)));
  const names = keys.map(({ publicKey }, slot) => [slot, nameOf(fingerprintOf(publicKey))] as const);
  let counts = { sent: 0, received: 0, delayMs: 0 };
  const receive = (packet: Buffer, _: number, now: number): void => {
    counts.received++;
    counts.delayMs += now - packet.readDoubleLE(0);
  };
  const players = await Promise.all(
    keys.map(async (key, slot) => {
      const socket = await new Udp({ address: `127.0.1.${slot + 1}`, port: 0 }).bind('for a player');
      const outputs: MeshOutput[] = [];
      const client = new RelayClient(at, slot + 1, { key, upload: undefined, outputs }, { changed: () => {}, receive });
      client.setRoster(slot, new Map(names.toSpliced(slot, 1)), performance.now());
      socket.onDatagram = (datagram) => client.receive(datagram, performance.now());
      return { slot, socket, outputs, client, frameAt: performance.now() + (slot * FRAME_MS) / Limit.clients };
    }),
  );

  const pose = Buffer.alloc(POSE.bytes);
  const frames = setInterval(() => {
    for (const player of players) {
      const { slot, socket, outputs, client } = player;
      const now = performance.now();
      if (now < player.frameAt) continue;
      player.frameAt += FRAME_MS * Math.ceil((now - player.frameAt) / FRAME_MS);
      client.tick(now);
      pose.writeDoubleLE(now);
      for (let n = 1; n <= PEERS_IN_SIGHT; n++) client.send(pose, (slot + 7 * n) % Limit.clients);
      counts.sent += PEERS_IN_SIGHT;
      client.flush();
      for (const output of outputs.splice(0)) if (output.kind === 'to-peer') socket.send(output.datagram, at);
    }
  }, 1);

  try {
    await sleep(WARM_UP_MS);
    counts = { sent: 0, received: 0, delayMs: 0 };
    const [cpuMs, since] = [relay.cpuMs(), performance.now()];
    const resident = [relay.residentBytes()];
    while (resident.length < 3) resident.push(await sleep(ms / 2).then(() => relay.residentBytes()));
    const elapsedMs = performance.now() - since;
    return {
      posesPerSecond: (1000 * counts.sent) / elapsedMs,
      deliveredShare: counts.received / counts.sent,
      meanDelayMs: counts.delayMs / counts.received,
      coreShare: (relay.cpuMs() - cpuMs) / elapsedMs,
      residentMiB: resident.map((bytes) => bytes / 2 ** 20),
    };
  } finally {
    clearInterval(frames);
    for (const { socket } of players) socket.close();
  }
}
