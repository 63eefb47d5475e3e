// The first process in the namespaces that up.ts makes. It plays the Docker engine's part.

import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { writeFile, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Host, SUBNET } from './plan';

export type Order = { publish: { address: string; port: number } } | { start: Host[] };

const JUDGE = 'judge';
const HEALTH_PAUSE_MS = 250;
const HEALTH_TRIES = 120;
const GRACE_MS = 10_000;

const running = new Set<ChildProcess>();
let stopping = false;
let status = 1;

function buildNetwork(hosts: readonly Host[]): void {
  const run = (script: string) => execFileSync('sh', ['-ec', script]);
  run('mount -t tmpfs lan /run; mkdir -m 1777 /run/tmp');
  writeFileSync('/run/hosts', hosts.map(({ address, service }) => `${address} ${service}\n`).join(''));
  run(`mount --bind /run/hosts /etc/hosts
       ip link add lan type bridge; ip address add ${SUBNET}.1/24 dev lan; ip link set lan up`);
  for (const { name, address } of hosts) {
    run(`ip netns add ${name}
         ip link add ${name} up master lan type veth peer name eth0 netns ${name}
         ip -n ${name} address add ${address}/24 dev eth0; ip -n ${name} link set eth0 up; ip -n ${name} link set lo up`);
  }
}

function spawnIn({ name, environment }: Host, command: readonly string[]) {
  // RESOLV_MULTI makes a name give all its replicas, as Docker's DNS does.
  const basics = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, TMPDIR: '/run/tmp', RESOLV_MULTI: 'on' };
  return spawn('nsenter', [`--net=/run/netns/${name}`, ...command], { env: { ...basics, ...environment } });
}

async function waitUntilHealthy(host: Host): Promise<void> {
  for (let tries = 0; tries < HEALTH_TRIES; tries++) {
    const [failure] = await once(spawnIn(host, host.healthcheck!.test.slice(1)), 'close');
    if (failure === 0 || stopping) return;
    await sleep(HEALTH_PAUSE_MS);
  }
  throw new Error(`${host.name} is unhealthy.`);
}

function start(host: Host): void {
  const say = (line: string): void => console.log(`${host.name.padEnd(9)} | ${line}`);
  const child = spawnIn(host, [...(host.entrypoint ?? []), ...host.command]);
  running.add(child);
  for (const output of [child.stdout, child.stderr]) createInterface(output).on('line', say);
  child.on('close', (code, signal) => {
    say(`exited with ${code ?? signal}`);
    running.delete(child);
    if (host.service === JUDGE) status = code ?? 1;
    // A failed verdict ends the match in the usual way. Without any other host there is no match.
    if (running.size === 0 || (code !== 0 && host.service !== JUDGE)) stop();
  });
}

async function up(hosts: readonly Host[]): Promise<void> {
  buildNetwork(hosts);
  const unchecked = new Set(hosts);
  for (const host of hosts) {
    for (const other of unchecked) {
      if (host.depends_on?.[other.service]?.condition !== 'service_healthy') continue;
      await waitUntilHealthy(other);
      unchecked.delete(other);
    }
    if (!stopping) start(host);
  }
}

function stop(): void {
  if (running.size === 0) process.exit(status);
  if (stopping) return;
  stopping = true;
  for (const child of running) child.kill('SIGTERM');
  setTimeout(() => process.exit(status), GRACE_MS);
}

/** Each sender outside gets a socket inside, which also takes the answers. */
function publish(outside: Socket, target: { address: string; port: number }): void {
  const standIns = new Map<string, Socket>();
  outside.on('message', (datagram, { address, port }) => {
    const key = `${address}:${port}`;
    const standIn = standIns.get(key) ?? createSocket('udp4', (answer) => outside.send(answer, port, address));
    standIns.set(key, standIn);
    standIn.send(datagram, target.port, target.address, () => {});
  });
}

// Where Linux shares the processor out by session, `nice` would not reach beyond this new one.
writeFile('/proc/self/autogroup', String(getPriority()), () => {});
process.on('message', (order: Order, socket) => {
  if ('publish' in order) return publish(socket as Socket, order.publish);
  up(order.start).catch((error: Error) => {
    console.error(`lan: ${error.message}`);
    stop();
  });
});
process.on('disconnect', stop);
process.send!('ready');
