import type { GameMap, MapRequest } from '../bsp';
import { type Endpoint, type PeerStatus, Uplink } from '../mesh';
import { isConnectionless } from '../q3proto';
import { Connection } from './connection';
import { Handshake } from './handshake';
import { type Context, Counters, earliest, type SidecarOptions, type SidecarOutput } from './types';
import type { Vitals } from './vitals';

/**
 * Everything between one game and its server. It opens no socket and reads no clock.
 *
 * Hand it each datagram through `fromClient`, `fromServer` or `fromPeer`, and each map that it asked for through
 * `mapLoaded`. It sends through its output during those calls. After any call, read `deadline` and call `tick` once
 * that time has come.
 */
export class Sidecar {
  readonly counters = new Counters();
  private readonly context: Context;
  private readonly handshake: Handshake;
  private connection: Connection | undefined;
  /** The server speaks something that we cannot read, so its datagrams pass as they are. */
  private opaque = false;

  constructor(options: SidecarOptions, out: SidecarOutput) {
    const uplink = new Uplink(options.maxUpload);
    const toServer = (datagram: Buffer): void => {
      this.counters.bytes.toServer += datagram.length;
      uplink.charge(datagram.length, options.server);
      out.toServer(datagram);
    };
    this.context = { options, out: { ...out, toServer }, counters: this.counters, uplink };
    this.handshake = new Handshake(this.context);
  }

  get connected(): boolean {
    return this.opaque || this.connection?.open === true;
  }

  get deadline(): number | undefined {
    return earliest(this.handshake.deadline, this.connection?.deadline);
  }

  peers(): PeerStatus[] {
    return this.connection?.match?.peers() ?? [];
  }

  vitals(now: number): Vitals | undefined {
    return this.connection?.open ? this.connection.vitals(now) : undefined;
  }

  fromClient(datagram: Buffer, now: number): void {
    this.context.uplink.advance(now);
    if (isConnectionless(datagram)) this.handshake.fromClient(datagram, now);
    else if (this.connection) this.connection.fromClient(datagram, now);
    else if (this.opaque) this.context.out.toServer(datagram);
    else this.counters.drop('game', 'not-connected');
  }

  fromServer(datagram: Buffer, now: number): void {
    this.context.uplink.advance(now);
    this.counters.bytes.fromServer += datagram.length;
    if (isConnectionless(datagram)) {
      const accepted = this.handshake.fromServer(datagram);
      if (!accepted) return;
      this.connection?.close(now);
      // A few damaged datagrams look like another protocol, so each connection gets its own chance.
      this.opaque = false;
      this.connection = new Connection(accepted, this.context, () => this.becomeOpaque());
    } else if (this.connection) this.connection.fromServer(datagram, now);
    else if (this.opaque) this.context.out.toClient(datagram);
    else this.counters.drop('server', 'not-connected');
  }

  /** Returns why the datagram was of no use, if it was not. The caller counts that: it may have other takers. */
  fromPeer(datagram: Buffer, from: Endpoint, now: number): string | undefined {
    this.context.uplink.advance(now);
    if (!this.connection?.match) return 'not-in-a-match';
    return this.connection.inMatch(now, (match) => match.fromPeer(datagram, from, now));
  }

  /** `map` is undefined if it could not be loaded. */
  mapLoaded(request: MapRequest, map: GameMap | undefined, now: number): void {
    this.context.uplink.advance(now);
    this.connection?.inMatch(now, (match) => match.mapLoaded(request, map, now));
  }

  setMeshAddresses(meshAddresses: readonly Endpoint[], now: number): void {
    this.context.uplink.advance(now);
    this.context.options = { ...this.context.options, meshAddresses };
    this.connection?.inMatch(now, (match) => match.setAddresses(meshAddresses, now));
  }

  tick(now: number): void {
    this.context.uplink.advance(now);
    this.handshake.tick(now);
    this.connection?.tick(now);
  }

  /** Tells the server, the peers and the game that we are leaving. */
  close(now: number): void {
    this.context.uplink.advance(now);
    this.connection?.leave(now);
    this.connection = undefined;
  }

  private becomeOpaque(): void {
    this.opaque = true;
    this.connection = undefined;
    this.context.out.report({
      level: 'warn',
      code: 'unreadable',
      message: 'This server speaks a protocol that q3mesh cannot read. The match goes on through it, with no mesh.',
    });
  }
}
