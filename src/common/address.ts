import { isIPv4, isIPv6, SocketAddress } from 'node:net';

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
