import { networkInterfaces } from 'node:os';
import type { Endpoint } from '../common';
import { scopeOf } from '../mesh';
import { isWildcard } from './address';
import { addressTowards } from './udp';

const BEST_FIRST = ['public', 'private', 'loopback'];
/** Only its route is looked up. */
const SOMEWHERE_IN_IPV6 = { address: '2001:db8::1', port: 9 };

const interfaceAddresses = (): string[] =>
  Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));

/** Any free port, on every address of both families that this machine has. */
export function anywhere(): Endpoint {
  return { address: interfaceAddresses().some((address) => address.includes(':')) ? '::' : '0.0.0.0', port: 0 };
}

/** Of several public IPv6 addresses, the one that we send from. A peer's firewall must be opened for that one. */
export async function outgoingIPv6(): Promise<string | undefined> {
  const choice = interfaceAddresses().filter((address) => address.includes(':') && scopeOf(address) === 'public');
  return choice.length > 1 ? addressTowards(SOMEWHERE_IN_IPV6) : choice[0];
}

/** The endpoints at which a bound socket can be reached: the `preferred` ones, and then those of the widest scope. */
export function reachableAt({ address, port }: Endpoint, preferred: readonly string[] = []): Endpoint[] {
  if (!isWildcard(address)) return [{ address, port }];
  const own = interfaceAddresses();
  const ranked = BEST_FIRST.flatMap((scope) => own.filter((other) => scopeOf(other) === scope));
  return [...new Set([...preferred.filter((other) => own.includes(other)), ...ranked])]
    .filter((other) => address === '::' || !other.includes(':'))
    .map((other) => ({ address: other, port }));
}
