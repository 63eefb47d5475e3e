import { isIPv4, isIPv6, SocketAddress } from 'node:net';
import { type Endpoint, sameEndpoint } from '../common';

/** `forbidden`: unspecified, link-local, multicast, broadcast, reserved, IPv4-mapped, or no address at all. */
export type Scope = 'public' | 'private' | 'loopback' | 'forbidden';

/** Four or sixteen bytes, or none if the text is no numeric address. */
export function addressBytes(address: string): Buffer {
  if (isIPv4(address)) return Buffer.from(address.split('.').map(Number));
  if (!isIPv6(address)) return Buffer.alloc(0);
  const groups = (text = ''): number[] =>
    (text.match(/[^:]+/g) ?? []).flatMap((group) => {
      if (group.includes('.')) return group.split('.').map(Number);
      const value = parseInt(group, 16);
      return [value >> 8, value & 0xff];
    });
  const [head, tail] = address.split('%')[0].split('::');
  const [front, back] = [groups(head), groups(tail)];
  return Buffer.concat([Buffer.from(front), Buffer.alloc(16 - front.length - back.length), Buffer.from(back)]);
}

/** Spelt as a socket spells the source of a datagram, so that the two compare equal. */
export function addressText(bytes: Buffer): string {
  if (bytes.length === 4) return bytes.join('.');
  return new SocketAddress({ address: bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:'), family: 'ipv6' }).address;
}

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

/** Whether a datagram can truly have come from there. A dual-stack socket reports IPv4 sources as mapped. */
export function mayAnswer(source: Endpoint): boolean {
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
