import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { BlockList } from 'node:net';
import { networkInterfaces } from 'node:os';
import { promisify } from 'node:util';
import { addressText } from '../../common';
import { systemProgram } from '../../games';

/** The default gateways in Linux's `/proc/net/route`, or in what `netstat -rn` prints elsewhere, in any language. */
export function gatewaysIn(table: string): string[] {
  const linux = [...table.matchAll(/^\S+\t0{8}\t([\dA-F]{8})\t/gm)];
  const others = [...table.matchAll(/^ *(?:default|0\.0\.0\.0 +0\.0\.0\.0) +(\d+\.\d+\.\d+\.\d+) /gm)];
  return [
    ...linux.map(([, hex]) => addressText(Buffer.from(hex, 'hex').reverse())),
    ...others.map(([, address]) => address),
  ];
}

/** The default gateway on the network of one of our IPv4 addresses. A VPN's interface usually has none. */
export async function routerOf(ownAddress: string): Promise<string | undefined> {
  const entries = Object.values(networkInterfaces()).flatMap((entries = []) => entries);
  const prefix = entries.find(({ address }) => address === ownAddress)?.cidr?.split('/')[1];
  if (prefix === undefined) return undefined;
  const network = new BlockList();
  network.addSubnet(ownAddress, Number(prefix));
  const table = await routingTable().catch(() => '');
  return gatewaysIn(table).find((gateway) => network.check(gateway));
}

async function routingTable(): Promise<string> {
  if (process.platform === 'linux') return readFile('/proc/net/route', 'latin1');
  const netstat = process.platform === 'win32' ? systemProgram('netstat') : 'netstat';
  return (await promisify(execFile)(netstat, ['-rn'], { timeout: 3000, windowsHide: true })).stdout;
}
