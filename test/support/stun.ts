import { addressBytes, type Endpoint } from '../../src/common';

/** What a STUN server answers to a request that it sees coming from there. */
export function stunAnswer(request: Buffer, { address, port }: Endpoint): Buffer {
  const mask = request.subarray(4, 20);
  const bytes = addressBytes(address).map((byte, i) => byte ^ mask[i]);
  const value = [0, bytes.length === 4 ? 1 : 2, (port >> 8) ^ mask[0], (port & 255) ^ mask[1], ...bytes];
  return Buffer.from([1, 1, 0, 4 + value.length, ...mask, 0, 0x20, 0, value.length, ...value]);
}
