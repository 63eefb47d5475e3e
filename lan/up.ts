// `docker compose up` without Docker: npm run lan -- [--scale SERVICE=N]... [--profile NAME]...
// It exits with the judge's status. This half stays outside the namespaces, and inside.ts runs the hosts.

import { spawn } from 'node:child_process';
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Order } from './inside';
import { planHosts, resolveServices, ROOT } from './plan';

async function main(): Promise<number> {
  const list = { type: 'string', multiple: true } as const;
  const { scale, profile = [] } = parseArgs({ options: { scale: list, profile: list } }).values;
  const hosts = planHosts(resolveServices(profile.flatMap((name) => ['--profile', name])), scale);

  for (const { source } of hosts.flatMap(({ volumes = [] }) => volumes)) mkdirSync(source, { recursive: true });
  // A socket stays in the network where it was made, even in a process that lives in another.
  const published: [Order, Socket][] = [];
  for (const { address, ports = [] } of hosts) {
    for (const { host_ip, published: port, target } of ports) {
      const socket = createSocket('udp4').bind(Number(port), host_ip);
      await once(socket, 'listening');
      published.push([{ publish: { address, port: target } }, socket]);
    }
  }

  // When the first process of a PID namespace ends, the kernel ends the others, and all the rest goes with them.
  const namespaces = ['--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  if (process.getuid!() !== 0) namespaces.push('--map-root-user');
  const command = [process.execPath, ...process.execArgv, join(__dirname, 'inside.ts')];
  // Detached, so that Ctrl-C reaches only us.
  const inside = spawn('unshare', [...namespaces, ...command], {
    cwd: ROOT,
    detached: true,
    stdio: ['ignore', 1, 2, 'ipc'],
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => inside.connected && inside.disconnect());
  inside.once('message', () => {
    for (const [order, socket] of published) inside.send(order, socket, () => socket.close());
    inside.send({ start: hosts } satisfies Order);
  });
  const [status] = await once(inside, 'exit');
  return status ?? 1;
}

main().then(process.exit, (error: Error) => {
  console.error(`lan: ${error.message}`);
  process.exit(1);
});
