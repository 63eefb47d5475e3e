import { isIPv4 } from 'node:net';
import { addressBytes, type Endpoint, sameEndpoint } from '../common';

/** `forbidden`: unspecified, link-local, multicast, broadcast, reserved, IPv4-mapped, or no address at all. */
export type Scope = 'public' | 'private' | 'loopback' | 'forbidden';

export function scopeOf(address: string): Scope {
  const bytes = addressBytes(address);
  const [a, b] = bytes;
  if (bytes.length === 4) {
    if (a === 127) return 'loopback';
    if (a === 0 || a >= 224 || (a === 169 && b === 254)) return 'forbidden';
    if (a === 10 || (a === 172 && b >> 4 === 1) || (a === 192 && b === 168)) return 'private';
    return a === 100 && b >> 6 === 1 ? 'private' : 'public'; // carrier-grade NAT
  }
  if (bytes.length === 0) return 'forbidden';
  if (a >> 5 === 1) return 'public'; // 2000::/3
  if (a >> 1 === 0x7e) return 'private'; // fc00::/7
  return bytes.every((byte, i) => byte === (i === 15 ? 1 : 0)) ? 'loopback' : 'forbidden';
}

/** No socket gives this as a source, and no token can hold it. */
const VIA_RELAY = 'relay';

/** To a link, a peer at the relay is one more address. Its port is the peer's slot. */
export const viaRelay = (slot: number): Endpoint => ({ address: VIA_RELAY, port: slot });

export const isViaRelay = ({ address }: Endpoint): boolean => address === VIA_RELAY;

/** Whether a datagram can truly have come from there. A dual-stack socket reports IPv4 sources as mapped. */
export function mayAnswer(source: Endpoint): boolean {
  if (isViaRelay(source)) return true;
  return source.port > 0 && scopeOf(source.address.replace(/^::ffff:(?=.*\.)/, '')) !== 'forbidden';
}

/** The sign of a router that translates addresses. */
export function isPrivateIPv4({ address }: Endpoint): boolean {
  return isIPv4(address) && scopeOf(address) === 'private';
}

/** Those of a stranger's addresses that we may send to unasked. */
export function probeable(theirs: readonly Endpoint[], ours: readonly Endpoint[], server: Endpoint): Endpoint[] {
  const serverScope = scopeOf(server.address);
  const behindOurRouter = theirs.some(
    ({ address }) => scopeOf(address) === 'public' && ours.some((own) => own.address === address),
  );
  const allowed: Record<Scope, boolean> = {
    public: true,
    private: serverScope === 'private' || serverScope === 'loopback' || behindOurRouter,
    loopback: serverScope === 'loopback',
    forbidden: false,
  };
  return theirs.filter((to) => to.port > 0 && allowed[scopeOf(to.address)] && !sameEndpoint(to, server));
}
