import { mayAnswer } from './address';
import { BoundedMap, type Endpoint } from '../common';
import { Budget, Budgets } from './budget';
import type { Link } from './link';
import type { HandshakeState } from './noise';
import { HEADER_BYTES, indexOf, PacketType, prologue, readHello, uint32, writePacket, type Hello } from './packets';
import { LinkKeys } from './link-keys';
import type { Station } from './station';
import type { DropReason } from './types';

/** Handshake packets that are looked at, from one address and port. */
export const SENDER_RATE = { burst: 12, perSecond: 6 };
/** Those that reach a Diffie-Hellman. A full server behind one address must fit in a burst. */
export const HOST_RATE = { burst: 200, perSecond: 20 };
const TOTAL_RATE = { burst: 300, perSecond: 100 };

interface Answered {
  readonly helloId: string;
  readonly link: Link;
  readonly remoteIndex: number;
  readonly handshake: HandshakeState;
  readonly reply: Buffer;
  finish?: Buffer;
  keys?: LinkKeys;
}

/** The responder's side of the handshake, and the gate that every handshake packet passes before it costs anything. */
export class Listener {
  private readonly bySender = new Budgets<string>(SENDER_RATE);
  private readonly byHost = new Budgets<string>(HOST_RATE);
  private readonly total = new Budget(TOTAL_RATE);
  /** By our index. Anyone on the server can forge a hello, so one never displaces another for the same slot. */
  private readonly answered = new BoundedMap<number, Answered>(256);
  /** Hellos that came before their sender's token did. We may have no way to call that sender ourselves. */
  private readonly early = new BoundedMap<string, { hello: Hello; from: Endpoint }>(128);

  constructor(
    private readonly station: Station,
    private readonly linkOf: (slot: number, from: Endpoint, now: number) => Link | undefined,
  ) {}

  receive(packet: Buffer, from: Endpoint, now: number): Link | DropReason {
    if (!this.bySender.of(`${from.address} ${from.port}`).spend(now)) return 'rate-limited';
    if (!mayAnswer(from)) return 'bad-source';
    if (packet[1] === PacketType.REPLY) return this.receiveReply(packet, from, now);
    if (packet[1] === PacketType.FINISH) return this.receiveFinish(packet, from, now);

    const hello = readHello(packet, this.station.fingerprint, this.station.room);
    if (!hello) return 'stranger';
    const link = this.addressee(hello, from, now);
    if (link) return this.answer(hello, link, from, now);
    this.early.set(`${hello.sender.fingerprint.toString('hex')} ${from.address} ${from.port}`, { hello, from });
    return 'unknown-token';
  }

  answerEarlyHellos(now: number): void {
    for (const [key, { hello, from }] of this.early) {
      const link = this.addressee(hello, from, now);
      if (!link) continue;
      this.early.delete(key);
      this.answer(hello, link, from, now);
    }
  }

  private addressee({ sender, receiverSlot }: Hello, from: Endpoint, now: number): Link | undefined {
    const link = this.linkOf(sender.slot, from, now);
    return receiverSlot === this.station.slot && link?.peer.fingerprint.equals(sender.fingerprint) ? link : undefined;
  }

  private mayCompute(from: Endpoint, now: number): boolean {
    return this.byHost.of(from.address).spend(now) && this.total.spend(now);
  }

  private answer(hello: Hello, link: Link, from: Endpoint, now: number): Link | DropReason {
    if (!this.mayCompute(from, now)) return 'rate-limited';
    let answered = [...this.answered.values()].find((it) => it.helloId === hello.id && it.link === link);
    if (answered?.keys) return 'replayed';
    if (!answered) {
      const handshake = this.station.startHandshake(false, prologue(link.peer, this.station));
      const noise = handshake.readMessage(hello.noise, () => false) && replyOf(handshake);
      if (!noise) return 'forged';
      const index = this.station.randomId();
      const reply = writePacket(PacketType.REPLY, hello.index, uint32(index), noise);
      answered = { helloId: hello.id, link, remoteIndex: hello.index, handshake, reply };
      this.answered.set(index, answered);
    }
    this.station.send(answered.reply, from);
    return link;
  }

  private receiveReply(packet: Buffer, from: Endpoint, now: number): Link | DropReason {
    const link = this.linkOf(this.station.slotByIndex.get(indexOf(packet)) ?? -1, from, now);
    if (!link?.dialer.awaits(indexOf(packet))) return 'stranger';
    if (!this.mayCompute(from, now)) return 'rate-limited';
    const keys = link.dialer.receiveReply(packet, from, now);
    if (!keys) return 'forged';
    link.adopt(keys);
    return link;
  }

  private receiveFinish(packet: Buffer, from: Endpoint, now: number): Link | DropReason {
    const answered = this.answered.get(indexOf(packet));
    if (!answered || answered.link !== this.linkOf(answered.link.peer.slot, from, now)) return 'stranger';
    if (!this.mayCompute(from, now)) return 'rate-limited';
    const { link, handshake } = answered;
    if (!answered.keys) {
      if (!handshake.readMessage(packet.subarray(HEADER_BYTES), this.station.isKeyOf(link.peer))) return 'forged';
      answered.keys = new LinkKeys(indexOf(packet), answered.remoteIndex, handshake.split());
      answered.finish = Buffer.from(packet);
      link.adopt(answered.keys);
    }
    if (!answered.finish?.equals(packet)) return 'forged';
    return link.challenge(answered.keys, from, now) ? link : 'replayed';
  }
}

/** Undefined if the hello's key is of low order, which OpenSSL refuses. */
function replyOf(handshake: HandshakeState): Buffer | undefined {
  try {
    return handshake.writeMessage();
  } catch {
    return undefined;
  }
}
