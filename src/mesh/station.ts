import { Budgets } from './budget';
import { NO_MAP } from './frames';
import { DHLEN, generateKeyPair, HandshakeState, type KeyPair } from './noise';
import type { Identity } from './packets';
import { fingerprintOf } from './token';
import type { Endpoint } from './types';

/** Packets to addresses that have not answered, for each slot, however often its token changes. */
export const PROBE_RATE = { burst: 48, perSecond: 0.1 };

/** Our end of every link: the key, the socket, and the table that sorts arriving packets by their index. */
export class Station {
  slot = -1;
  mapId: Buffer = NO_MAP;
  readonly fingerprint: Buffer;
  readonly slotByIndex = new Map<number, number>();
  readonly probeBudgets = new Budgets<number>(PROBE_RATE);
  private readonly key: KeyPair;

  constructor(
    private readonly random: (bytes: number) => Buffer,
    readonly send: (datagram: Buffer, to: Endpoint) => void,
  ) {
    this.key = generateKeyPair(random(DHLEN));
    this.fingerprint = fingerprintOf(this.key.publicKey);
  }

  randomId(): number {
    return this.random(4).readUInt32LE();
  }

  startHandshake(initiator: boolean, prologue: Buffer): HandshakeState {
    return new HandshakeState(initiator, prologue, this.key, generateKeyPair(this.random(DHLEN)));
  }
}

export function isKeyOf(peer: Identity): (publicKey: Buffer) => boolean {
  return (publicKey) => fingerprintOf(publicKey).equals(peer.fingerprint);
}
