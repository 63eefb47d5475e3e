import type { GameMap, MapRequest } from '../bsp';
import { earliest, type Endpoint } from '../common';
import { type PeerStatus, UploadLimit } from '../mesh';
import { isConnectionless, qportOf } from '../q3proto';
import { Connection, type GameLeg } from './connection';
import type { Context } from './context';
import { Counters } from './counters';
import { type Admission, Handshake, type GameCard } from './handshake';
import { Newcomer } from './newcomer';
import { type Choices, type SidecarOptions, withDefaults } from './options';
import { type ModAnswer, type ModRequest, Outbox, type Output } from './outbox';
import { Repeats } from './repeats';
import { eventOf } from './report/log-lines';
import { because } from './report/outlook';
import { bareReport, type Report } from './report/report';
import { TimerWatch } from './timer-watch';

/**
 * Everything between one game and its server. It opens no socket, reads no clock and calls nobody back.
 *
 * 1. Hand it one thing: a datagram, a map or a mod that it asked for, or a `tick`.
 * 2. Call `poll` until that gives nothing, and act on each output before asking for the next. What is most urgent comes
 *    first, and the rest is only worked out then.
 * 3. Read `deadline`, and call `tick` once that time has come.
 */
export class Sidecar {
  readonly counters = new Counters();
  private readonly outbox = new Outbox();
  private readonly context: Context;
  private readonly handshake: Handshake;
  private repeats = new Repeats();
  private connection: Connection | undefined;
  private newcomer: Newcomer | undefined;
  /** Of the last connection. */
  private qport: number | undefined;
  /** The server speaks something that we cannot read, so its datagrams pass as they are. */
  private opaque = false;
  private now = 0;

  constructor(options: SidecarOptions) {
    const { outbox, counters } = this;
    this.context = {
      options: withDefaults(options),
      outbox,
      counters,
      upload: new UploadLimit(options.maxUpload),
      timers: new TimerWatch(),
    };
    this.handshake = new Handshake(this.context);
  }

  get connected(): boolean {
    return this.opaque || this.connection?.open === true;
  }

  get deadline(): number | undefined {
    return earliest(this.handshake.deadline, this.newcomer?.deadline, this.connection?.deadline);
  }

  /** For another sidecar's `join`. Undefined unless the game can be moved now. */
  get card(): GameCard | undefined {
    return this.connection?.card;
  }

  peers(): PeerStatus[] {
    return this.connection?.peers() ?? [];
  }

  /** All that the player may be told. Undefined until a game has tried to connect. */
  report(now: number): Report | undefined {
    const attempt = this.handshake.outlook(now);
    if (attempt) return bareReport(attempt);
    return this.opaque ? { ...bareReport(because('unreadable')), connected: true } : this.connection?.report;
  }

  /** Whether a sequenced datagram names our connection, as it must for a server to follow the game to another port. */
  isOurs(datagram: Buffer): boolean {
    return this.qport !== undefined && qportOf(datagram) === this.qport;
  }

  poll(): Output | undefined {
    let output = this.outbox.take();
    while (!output && this.connection?.resume(this.now)) output = this.outbox.take();
    if (output?.kind === 'to-server') {
      this.counters.bytes.toServer += output.datagram.length;
      this.context.upload.charge(output.datagram.length, this.context.options.server);
    }
    return output;
  }

  /** True if the datagram carried the connection on, and so came from where the game now is. */
  fromGame(datagram: Buffer, now: number): boolean {
    this.setTime(now);
    if (isConnectionless(datagram)) this.handshake.fromGame(datagram, now);
    else if (this.connection) return this.carryOn(this.connection, datagram, now);
    else if (this.opaque) {
      this.outbox.toServer(datagram);
      return true;
    } else this.counters.drop('game', 'not-connected');
    return false;
  }

  fromServer(datagram: Buffer, now: number): void {
    this.setTime(now);
    this.counters.bytes.fromServer += datagram.length;
    if (this.newcomer) this.newcomer.fromServer(datagram, now);
    else if (isConnectionless(datagram)) this.fromHandshake(datagram, now);
    else if (this.connection) this.connection.fromServer(datagram, now);
    else if (this.opaque) this.outbox.toGame(datagram);
    else this.counters.drop('server', 'not-connected');
    this.stepAsideIfUnreadable();
  }

  /** Returns why the datagram was of no use, if it was not. The caller counts that: it may have other takers. */
  fromPeer(datagram: Buffer, from: Endpoint, now: number): string | undefined {
    this.setTime(now);
    return this.connection ? this.connection.fromPeer(datagram, from, now) : 'not-in-a-match';
  }

  /** `map` is undefined if it could not be loaded. */
  mapLoaded(request: MapRequest, map: GameMap | undefined, now: number): void {
    this.setTime(now);
    this.connection?.withOverlay(now, (overlay) => overlay.mapLoaded(request, map, now));
  }

  modLoaded(request: ModRequest, answer: ModAnswer, now: number): void {
    this.setTime(now);
    this.connection?.withOverlay(now, (overlay) => overlay.modLoaded(request, answer));
  }

  setMeshAddresses(meshAddresses: readonly Endpoint[], now: number): void {
    this.setTime(now);
    this.context.options = { ...this.context.options, meshAddresses };
    this.connection?.withOverlay(now, (overlay) => overlay.setAddresses(meshAddresses, now));
  }

  choose(choices: Partial<Choices>, now: number): void {
    this.setTime(now);
    this.context.options = { ...this.context.options, ...choices };
    this.connection?.reconsider(now);
  }

  /** The server has answered a `getchallenge` from here, and the next connection goes here. */
  setServer(server: Endpoint): void {
    this.context.options = { ...this.context.options, server };
  }

  /** A datagram to the server never left this machine, so the server is not to blame for its silence. */
  sendFailed(code: string): void {
    this.counters.drop('server', code);
    this.handshake.expectNoAnswer();
  }

  tick(now: number): void {
    this.setTime(now);
    this.context.timers.note(this.deadline, now);
    this.handshake.tick(now);
    this.newcomer?.tick(now);
    this.connection?.tick(now);
  }

  /** To move a game here: `join`, and on the output `joined`, `release` it from its sidecar and `adopt` it. */
  join(game: GameCard, now: number): void {
    this.newcomer = new Newcomer(game, this.context, now);
    this.tick(now);
  }

  release(now: number): GameLeg {
    this.setTime(now);
    const leg = this.connection!.release(now);
    this.connection = undefined;
    return leg;
  }

  adopt(game: GameLeg, now: number): void {
    this.setTime(now);
    const opening = this.newcomer!.opening!;
    this.newcomer = undefined;
    this.admit(opening.admission, now).adopt(game, opening, now);
  }

  /** Tells the server, the peers and the game that we are leaving. */
  close(now: number): void {
    this.setTime(now);
    this.connection?.leave(now);
    this.connection = undefined;
  }

  private setTime(now: number): void {
    this.now = now;
    this.context.upload.advance(now);
  }

  private fromHandshake(datagram: Buffer, now: number): void {
    const admission = this.handshake.fromServer(datagram);
    if (admission) this.admit(admission, now);
  }

  private admit(admission: Admission, now: number): Connection {
    this.connection?.abandon(now);
    // A few damaged datagrams look like another protocol, so each connection gets its own chance.
    this.opaque = false;
    this.qport = admission.qport;
    // The first datagrams of two connections can be the same to the byte.
    this.repeats = new Repeats();
    return (this.connection = new Connection(admission, this.context, now));
  }

  private carryOn(connection: Connection, datagram: Buffer, now: number): boolean {
    const { outbox, repeats } = this;
    const again = repeats.take(datagram);
    for (const sent of again ?? []) outbox.toServer(sent);
    if (again) return false;
    const isNew = connection.fromGame(datagram, now);
    if (isNew) repeats.note(datagram, outbox.forServer);
    this.stepAsideIfUnreadable();
    return isNew;
  }

  private stepAsideIfUnreadable(): void {
    if (!this.connection?.unreadable) return;
    this.opaque = true;
    this.connection = undefined;
    this.outbox.report(eventOf(because('unreadable'))!);
  }
}
