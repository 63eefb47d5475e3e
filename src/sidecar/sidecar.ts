import type { GameMap, MapRequest } from '../bsp';
import { type Endpoint, type PeerStatus, Uplink } from '../mesh';
import { isConnectionless, qportOf } from '../q3proto';
import { Connection } from './connection';
import { Handshake } from './handshake';
import { Repeats } from './repeats';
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
  private readonly repeats: Repeats;
  private connection: Connection | undefined;
  /** Of the last connection. */
  private qport: number | undefined;
  /** The server speaks something that we cannot read, so its datagrams pass as they are. */
  private opaque = false;

  constructor(options: SidecarOptions, out: SidecarOutput) {
    const uplink = new Uplink(options.maxUpload);
    const toServer = (datagram: Buffer): void => {
      this.counters.bytes.toServer += datagram.length;
      uplink.charge(datagram.length, options.server);
      this.repeats.noteSent(datagram);
      out.toServer(datagram);
    };
    this.repeats = new Repeats(toServer);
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

  /** Whether a sequenced datagram names our connection, as it must for a server to follow the game to another port. */
  isOurs(datagram: Buffer): boolean {
    return this.qport !== undefined && qportOf(datagram) === this.qport;
  }

  /** True if the datagram carried the connection on, and so came from where the game now is. */
  fromClient(datagram: Buffer, now: number): boolean {
    const { connection, context } = this;
    context.uplink.advance(now);
    if (isConnectionless(datagram)) this.handshake.fromClient(datagram, now);
    else if (connection) return this.repeats.pass(datagram, () => connection.fromClient(datagram, now));
    else if (this.opaque) {
      context.out.toServer(datagram);
      return true;
    } else this.counters.drop('game', 'not-connected');
    return false;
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
      this.qport = accepted.qport;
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

  /** The server has answered a `getchallenge` from here, and the next connection goes here. */
  setServer(server: Endpoint): void {
    this.context.options = { ...this.context.options, server };
  }

  /** A datagram to the server never left this machine, so the server is not to blame for its silence. */
  sendFailed(code: string): void {
    this.counters.drop('server', code);
    this.handshake.deadline = undefined;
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
