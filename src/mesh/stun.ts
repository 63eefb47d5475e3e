// A STUN Binding transaction (RFC 8489). Integers are big-endian.
//
//   type (2)  length of the attributes (2)  magic cookie (4)  transaction id (12)
//   then attributes:  type (2)  length (2)  value, padded to a multiple of 4
import { addressText, type Endpoint, sameEndpoint } from '../common';
import { scopeOf } from './address';
import { Budget } from './budget';

const REQUEST_HEAD = Buffer.from('000100002112a442', 'hex');
const HEADER_BYTES = 20;
const COOKIE_OFFSET = 4;
const BINDING_SUCCESS = 0x0101;
const XOR_MAPPED_ADDRESS = 0x0020;
const ADDRESS_BYTES: Partial<Record<number, number>> = { 1: 4, 2: 16 };

/** How long each copy of a request is waited for. */
const WAITS_MS = [500, 1000, 2000];
/** Routers forget a silent mapping after as little as 30 s. */
const KEEP_ALIVE_MS = 15_000;
const RECHECK_PAUSE_MS = 1000;
const RECHECK_RATE = { burst: 8, perSecond: 0.1 };
/** Each new address is a new token, which costs every client on the server a command. */
const CHANGE_RATE = { burst: 4, perSecond: 1 / 60 };

export type StunFailure = 'silent' | 'nonsense';

export type StunOutput =
  | { readonly kind: 'request'; readonly datagram: Buffer; readonly to: Endpoint }
  /** The first address, and each change. */
  | { readonly kind: 'mapped'; readonly address: Endpoint }
  /**
   * With `mayMove`, this comes before a change. Our packets from the new address have reached the peers' routers before
   * those were opened, which spoils it: see probes.ts. Move to a new port if that is possible, and call `askAgain`.
   */
  | { readonly kind: 'port-spoilt'; readonly address: Endpoint }
  /** At most once, and only while we have no address. The client goes on asking. */
  | { readonly kind: 'failed'; readonly failure: StunFailure };

/** Learns how the world sees one socket, and keeps that mapping alive. Call `tick` at `deadline`, and `poll` after each call. */
export class StunClient {
  deadline: number;
  private readonly outputs: StunOutput[] = [];
  private address: Endpoint | undefined;
  private pending: { request: Buffer; copies: number; failure: StunFailure } | undefined;
  private askedAt = -Infinity;
  private saidSpoilt = false;
  private saidFailed = false;
  private readonly rechecks = new Budget(RECHECK_RATE);
  private readonly changes = new Budget(CHANGE_RATE);

  constructor(
    readonly server: Endpoint,
    private readonly random: (bytes: number) => Buffer,
    now: number,
    private readonly mayMove = false,
  ) {
    this.deadline = now;
  }

  poll(): StunOutput | undefined {
    return this.outputs.shift();
  }

  tick(now: number): void {
    if (now < this.deadline) return;
    const pending = this.pending ?? this.begin(now);
    if (pending.copies < WAITS_MS.length) {
      this.deadline = now + WAITS_MS[pending.copies++];
      this.outputs.push({ kind: 'request', datagram: pending.request, to: this.server });
      return;
    }
    this.rest();
    if (this.address || this.saidFailed) return;
    this.saidFailed = true;
    this.outputs.push({ kind: 'failed', failure: pending.failure });
  }

  /** A peer has gone quiet, which is how a changed mapping shows. */
  recheck(now: number): void {
    if (this.pending || now < this.askedAt + RECHECK_PAUSE_MS || !this.rechecks.spend(now)) return;
    this.deadline = now;
    this.tick(now);
  }

  askAgain(now: number): void {
    this.pending = undefined;
    this.deadline = now;
    this.tick(now);
  }

  /** False if the datagram is not from the STUN server. A bad answer ends nothing, as anyone can forge one. */
  receive(datagram: Buffer, from: Endpoint, now: number): boolean {
    if (!sameEndpoint(from, this.server)) return false;
    if (!this.pending) return true;
    const address = readMappedAddress(datagram, this.pending.request);
    if (!address || !this.isPlausible(address)) {
      this.pending.failure = 'nonsense';
      return true;
    }
    this.rest();
    const spoilt = this.mayMove && this.address !== undefined && !this.saidSpoilt;
    this.saidSpoilt = false;
    if (sameEndpoint(address, this.address) || now < this.changes.readyAt()) return true;
    if (spoilt) {
      this.saidSpoilt = true;
      this.outputs.push({ kind: 'port-spoilt', address });
      return true;
    }
    this.changes.spend(now);
    this.address = address;
    this.outputs.push({ kind: 'mapped', address });
    return true;
  }

  private begin(now: number): NonNullable<StunClient['pending']> {
    const request = Buffer.concat([REQUEST_HEAD, this.random(HEADER_BYTES - REQUEST_HEAD.length)]);
    this.askedAt = now;
    return (this.pending = { request, copies: 0, failure: 'silent' });
  }

  private rest(): void {
    this.pending = undefined;
    this.deadline = this.askedAt + KEEP_ALIVE_MS;
  }

  /** A server on the internet cannot have seen a private address, nor one of the other family. */
  private isPlausible({ address, port }: Endpoint): boolean {
    const server = this.server.address;
    const scopes = ['public', scopeOf(server)];
    return port > 0 && address.includes(':') === server.includes(':') && scopes.includes(scopeOf(address));
  }
}

function readMappedAddress(answer: Buffer, request: Buffer): Endpoint | undefined {
  const cookieAndId = request.subarray(COOKIE_OFFSET);
  if (!answer.subarray(COOKIE_OFFSET, HEADER_BYTES).equals(cookieAndId)) return undefined;
  if (answer.readUInt16BE(0) !== BINDING_SUCCESS) return undefined;
  if (answer.readUInt16BE(2) !== answer.length - HEADER_BYTES) return undefined;

  for (let at = HEADER_BYTES; at + 4 <= answer.length;) {
    const length = answer.readUInt16BE(at + 2);
    if (answer.readUInt16BE(at) === XOR_MAPPED_ADDRESS) {
      const value = answer.subarray(at + 4, at + 4 + length);
      if (ADDRESS_BYTES[value[1]] !== value.length - 4) return undefined;
      const address = Buffer.from(value.subarray(4).map((byte, i) => byte ^ cookieAndId[i]));
      return { address: addressText(address), port: value.readUInt16BE(2) ^ cookieAndId.readUInt16BE(0) };
    }
    at += 4 + Math.ceil(length / 4) * 4;
  }
  return undefined;
}
