import type { Endpoint } from '../common';
import { isViaRelay, scopeOf } from './address';
import { Budgets } from './budget';
import { NO_MAP } from './frames';
import { DHLEN, generateKeyPair, HandshakeState, type KeyPair } from './noise';
import type { Identity } from './packets';
import { RelayClient, type RelayUser } from './relay-client';
import type { Room } from './room';
import { fingerprintOf } from './token';
import type { MeshOutput } from './types';
import type { UploadLimit } from './upload-limit';

/** Packets to addresses that have not answered, for each slot and route, however often its token changes. */
export const PROBE_RATE = { burst: 48, perSecond: 0.2 };

/** Our end of every link: the key, the socket, and the table that sorts arriving packets by their index. */
export class Station {
  slot = -1;
  mapId: Buffer = NO_MAP;
  /** The server shows our present token, so the others have it too. */
  announced = false;
  /** The server's time less ours. */
  serverClockOffset = 0;
  peerCount = 0;
  serverIsPublic = false;
  relay: RelayClient | undefined;
  readonly fingerprint: Buffer;
  readonly slotByIndex = new Map<number, number>();
  readonly probeBudgets = new Budgets<string>(PROBE_RATE);
  private readonly key: KeyPair;

  constructor(
    private readonly random: (bytes: number) => Buffer,
    readonly room: Room | undefined,
    private readonly upload: UploadLimit | undefined,
    private readonly outputs: MeshOutput[],
  ) {
    this.key = generateKeyPair(random(DHLEN));
    this.fingerprint = fingerprintOf(this.key.publicKey, room);
  }

  /** A datagram that the upload limit has no room for is lost, which links expect. */
  send(datagram: Buffer, to: Endpoint, hops?: number): void {
    if (isViaRelay(to)) return this.relay?.send(datagram, to.port);
    if (this.upload?.admits(datagram.length) === false) return;
    this.upload?.charge(datagram.length, to);
    this.outputs.push({ kind: 'to-peer', datagram, to, hops });
  }

  /** Leaves the relay that we sat at, if any. */
  useRelay(at: Endpoint | undefined, user: RelayUser): void {
    const { key, upload, outputs } = this;
    this.relay?.leave();
    this.relay = at && new RelayClient(at, this.randomId(), { key, upload, outputs }, user);
  }

  /** The relay follows a changed mapping by itself, so silence there says nothing about ours. */
  suspectMapping(silent: Endpoint): void {
    if (!isViaRelay(silent)) this.outputs.push({ kind: 'suspect-mapping' });
  }

  /** A peer in the same home is not reached through the uplink, and tells nothing of it. */
  noteTrip(to: Endpoint, riseMs: number, sentAt: number): void {
    if (!this.serverIsPublic || scopeOf(to.address) === 'public') this.upload?.notePeerTrip(riseMs, sentAt);
  }

  randomId(): number {
    return this.random(4).readUInt32LE();
  }

  startHandshake(initiator: boolean, prologue: Buffer): HandshakeState {
    return new HandshakeState(initiator, prologue, this.key, generateKeyPair(this.random(DHLEN)));
  }

  isKeyOf(peer: Identity): (publicKey: Buffer) => boolean {
    return (publicKey) => fingerprintOf(publicKey, this.room).equals(peer.fingerprint);
  }
}
