import { networkInterfaces } from 'node:os';
import type { Endpoint } from '../../mesh';
import { isWildcard } from './address';

const interfaceAddresses = (): string[] =>
  Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));

/** Any free port, on every address of both families that this machine has. */
export function anywhere(): Endpoint {
  return { address: interfaceAddresses().some((address) => address.includes(':')) ? '::' : '0.0.0.0', port: 0 };
}

/** The endpoints at which a bound socket can be reached, with `preferred` first. */
export function reachableAt({ address, port }: Endpoint, preferred?: string): Endpoint[] {
  if (!isWildcard(address)) return [{ address, port }];
  const all = new Set([...(preferred === undefined ? [] : [preferred]), ...interfaceAddresses()]);
  return [...all]
    .filter((other) => address === '::' || !other.includes(':'))
    .map((other) => ({ address: other, port }));
}
