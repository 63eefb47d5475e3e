import { BoundedMap } from '../common';
import type { UdpPart } from './ip';

/** As in Linux. After it, the same id may name another datagram. */
const TIMEOUT_MS = 30_000;
const MAX_PENDING = 256;
const MAX_PIECES = 128;
const MAX_BYTES = 0xffff;

interface Pending {
  readonly since: number;
  /** By offset. */
  readonly pieces: Map<number, UdpPart>;
}

/** Joins IP fragments that arrive in any order, some perhaps twice. */
export class IpFragments {
  private readonly pending = new BoundedMap<string, Pending>(MAX_PENDING);

  /** Gives the whole datagram once its last missing piece is in. */
  add(part: UdpPart, timeMs: number): UdpPart | undefined {
    const { source, destination, frame, start, end, fragment } = part;
    if (!fragment) return part;
    if (start === end || fragment.offset + end - start > MAX_BYTES) return undefined;

    const key = `${source} ${destination} ${fragment.id}`;
    let pending = this.pending.get(key);
    if (!pending || Math.abs(timeMs - pending.since) > TIMEOUT_MS || pending.pieces.size >= MAX_PIECES) {
      pending = { since: timeMs, pieces: new Map() };
      this.pending.set(key, pending);
    }
    // A copy, so that a waiting piece does not hold on to its whole chunk of the file.
    pending.pieces.set(fragment.offset, {
      ...part,
      frame: Buffer.from(frame.subarray(start, end)),
      start: 0,
      end: end - start,
    });

    const whole = join(pending.pieces);
    if (whole) this.pending.delete(key);
    return whole;
  }
}

function join(pieces: ReadonlyMap<number, UdpPart>): UdpPart | undefined {
  const captured: Buffer[] = [];
  let length = 0;
  let cut = false;
  for (let piece = pieces.get(0); piece; piece = pieces.get(length)) {
    if (!cut) captured.push(piece.frame);
    cut ||= piece.frame.length < piece.end;
    length += piece.end;
    if (!piece.fragment?.more) return { ...piece, frame: Buffer.concat(captured), end: length, fragment: undefined };
  }
  return undefined;
}
