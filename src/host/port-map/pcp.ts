// The Port Control Protocol (RFC 6887) and its forerunner NAT-PMP (RFC 6886), which share a port. A mapping is one
// datagram each way. Integers are big-endian.
import { randomBytes } from 'node:crypto';
import { addressBytes, addressText, sameEndpoint } from '../../common';
import { MAPPED } from '../address';
import { Udp } from '../udp';
import { type Home, LEASE_SECONDS, type Lease, type Lender } from './lender';

const ROUTER_PORT = 5351;
const WAITS_MS = [250, 500];
/** Set in an answer's opcode. */
const ANSWER = 0x80;
const UNSUPPORTED_VERSION = 1;

/** The router's first answer that `fits`. */
async function exchange(home: Home, request: Buffer, fits: (answer: Buffer) => boolean): Promise<Buffer | undefined> {
  const router = { address: home.router, port: ROUTER_PORT };
  const socket = await new Udp({ ...home.inside, port: 0 }).bind('to the router');
  try {
    return await socket.ask(request, router, WAITS_MS, (answer, from) =>
      sameEndpoint(from, router) && fits(answer) ? answer : undefined,
    );
  } finally {
    socket.close();
  }
}

const Pcp = { version: 2, map: 1, udp: 17, bytes: 60 };
/** Offsets in a MAP request, and in its answer. */
const At = { result: 3, lifetime: 4, client: 8, nonce: 24, protocol: 36, insidePort: 40, port: 42, address: 44 };

export class PcpLender implements Lender {
  /** Shows the router that a renewal comes from the mapping's owner. */
  private readonly nonce = randomBytes(At.protocol - At.nonce);
  private port: number;

  constructor(private readonly home: Home) {
    this.port = home.inside.port;
  }

  async borrow(): Promise<Lease | 'refused' | undefined> {
    const answer = await this.map(LEASE_SECONDS);
    if (!answer || answer[At.result] === UNSUPPORTED_VERSION) return undefined;
    if (answer[At.result] !== 0 || answer.length < Pcp.bytes) return 'refused';
    this.port = answer.readUInt16BE(At.port);
    const address = addressText(answer.subarray(Pcp.bytes - 4, Pcp.bytes));
    return { protocol: 'PCP', outside: { address, port: this.port }, seconds: answer.readUInt32BE(At.lifetime) };
  }

  async giveBack(): Promise<void> {
    await this.map(0);
  }

  private map(seconds: number): Promise<Buffer | undefined> {
    const { inside } = this.home;
    const request = Buffer.alloc(Pcp.bytes);
    request.set([Pcp.version, Pcp.map]);
    request.writeUInt32BE(seconds, At.lifetime);
    request.set(addressBytes(MAPPED + inside.address), At.client);
    request.set(this.nonce, At.nonce);
    request[At.protocol] = Pcp.udp;
    request.writeUInt16BE(inside.port, At.insidePort);
    request.writeUInt16BE(seconds && this.port, At.port);
    request.set(addressBytes(`${MAPPED}0.0.0.0`), At.address);
    // A router that knows only NAT-PMP says so in that protocol, whose result ends in the same byte.
    const fits = (answer: Buffer): boolean =>
      answer[At.result] === UNSUPPORTED_VERSION ||
      (answer[1] === (ANSWER | Pcp.map) && answer.subarray(At.nonce, At.protocol).equals(this.nonce));
    return exchange(this.home, request, fits);
  }
}

const Pmp = { address: { opcode: 0, answerBytes: 12 }, mapUdp: { opcode: 1, answerBytes: 16 } };

export class PmpLender implements Lender {
  private port: number;

  constructor(private readonly home: Home) {
    this.port = home.inside.port;
  }

  async borrow(): Promise<Lease | 'refused' | undefined> {
    const address = await this.ask(Pmp.address);
    const mapping = Buffer.isBuffer(address) ? await this.map(LEASE_SECONDS) : address;
    if (!Buffer.isBuffer(mapping)) return mapping;
    this.port = mapping.readUInt16BE(10);
    const outside = { address: addressText((address as Buffer).subarray(8, 12)), port: this.port };
    return { protocol: 'NAT-PMP', outside, seconds: mapping.readUInt32BE(12) };
  }

  async giveBack(): Promise<void> {
    await this.map(0);
  }

  private map(seconds: number): Promise<Buffer | 'refused' | undefined> {
    const body = Buffer.alloc(10);
    body.writeUInt16BE(this.home.inside.port, 2);
    body.writeUInt16BE(seconds && this.port, 4);
    body.writeUInt32BE(seconds, 6);
    return this.ask(Pmp.mapUdp, body);
  }

  private async ask(
    { opcode, answerBytes }: typeof Pmp.address,
    body = Buffer.alloc(0),
  ): Promise<Buffer | 'refused' | undefined> {
    const fits = (answer: Buffer): boolean => answer.length >= 4 && answer[0] === 0 && answer[1] === (ANSWER | opcode);
    const answer = await exchange(this.home, Buffer.concat([Buffer.of(0, opcode), body]), fits);
    return answer && (answer.readUInt16BE(2) === 0 && answer.length >= answerBytes ? answer : 'refused');
  }
}
