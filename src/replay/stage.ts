import type { MapRequest } from '../bsp';
import type { Endpoint } from '../common';
import type { Datagram } from '../capture';
import type { SidecarEvent, View } from '../sidecar';
import { Schedule } from './schedule';
import type { Part } from './cast';
import { Maps } from './maps';
import { Seat, type Surroundings } from './seat';
import type { Cue } from './source';
import { Userinfos } from './tokens';
import { type ConnectionResult, DEFAULT_PEER_DELAY_MS, type ReplayOptions } from './types';

/** Lets a sidecar send the usercmds that it holds before it is closed. */
const LINGER_MS = 100;

/** All seats and the network between their sidecars, in virtual time. Hand it cues, and run it up to before the next. */
export class Stage implements Surroundings {
  now = 0;
  readonly view: View | undefined;
  /** Those that have opened since the caller last emptied it. */
  readonly opened: Seat[] = [];
  readonly warnings = new Set<string>();
  /** What has been sent since the caller last emptied it. Times are ours. */
  readonly sent: Datagram[] = [];
  private readonly roles = new Map<number, { part: Part; userinfos: Userinfos }>();
  /** By connection, until they close. Then only their results are kept. */
  private readonly seats = new Map<number, Seat>();
  private readonly finished = new Map<number, ConnectionResult>();
  /** By mesh address. */
  private readonly playing = new Map<string, Seat>();
  private readonly script = new Schedule<() => void>();
  private readonly inFlight = new Schedule<() => void>();
  private readonly mapRequests: [Seat, MapRequest][] = [];
  private readonly maps: Maps;

  constructor(
    matches: readonly (readonly Part[])[],
    private readonly options: ReplayOptions,
  ) {
    this.view = options.view;
    this.maps = new Maps(options.roots ?? [], (message) => this.warnings.add(message));
    for (const parts of matches) {
      const userinfos = new Userinfos();
      for (const part of parts) this.roles.set(part.id, { part, userinfos });
    }
  }

  /** By connection, in the order in which they began. */
  get results(): Map<number, ConnectionResult> {
    const unfinished = [...this.seats].map(([id, seat]) => [id, seat.result] as const);
    return new Map([...this.finished, ...unfinished].sort(([a], [b]) => a - b));
  }

  add(cue: Cue): void {
    const seat = this.seats.get(cue.connection.id) ?? this.seat(cue);
    // The file has grown since its first reading.
    if (!seat || seat.unread === 0) return;
    if (cue.kind === 'server') {
      seat.plain.received(cue.message, cue.now);
      this.script.add(cue.now, () => seat.playServer(cue.sequence, cue.message));
    } else {
      seat.plain.sent(cue.message, cue.now);
      for (const { now, packet } of seat.unbundler.split(cue.message, cue.now)) {
        this.script.add(now, () => seat.playGame(packet));
      }
    }
    if (--seat.unread === 0) this.script.add(cue.now + LINGER_MS, () => this.unseat(seat));
  }

  /** Plays all cues up to `time`. The clock stands still while a map loads. */
  async runUpTo(time: number): Promise<void> {
    while (this.script.deadline !== undefined && this.script.deadline <= time) {
      this.step();
      for (const [seat, request] of this.mapRequests.splice(0)) {
        const map = await this.maps.get(request);
        seat.act((sidecar, now) => sidecar.mapLoaded(request, map, now));
      }
    }
  }

  toPeer(datagram: Buffer, from: Endpoint, to: Endpoint): void {
    this.record(datagram, from, to);
    const arrival = this.now + (this.options.peerDelayMs ?? DEFAULT_PEER_DELAY_MS);
    this.inFlight.add(arrival, () =>
      this.playing.get(to.address)?.act((sidecar, now) => sidecar.fromPeer(datagram, from, now)),
    );
  }

  record(payload: Buffer, from: Endpoint, to: Endpoint): void {
    if (this.options.output) this.sent.push({ timeMs: this.now, from, to, payload });
  }

  needMap(seat: Seat, request: MapRequest): void {
    this.mapRequests.push([seat, request]);
  }

  report({ part }: Seat, { level, message }: SidecarEvent): void {
    if (level !== 'info') this.warnings.add(`the sidecar of ${part.name || 'a player'} says: ${message}`);
  }

  /** Goes to the next moment at which something happens. */
  private step(): void {
    let next = Math.min(this.script.deadline!, this.inFlight.deadline ?? Infinity);
    for (const seat of this.playing.values()) next = Math.min(next, seat.deadline);
    this.now = Math.max(this.now, next);
    for (const schedule of [this.script, this.inFlight]) for (const act of schedule.due(this.now)) act();
    for (const seat of this.playing.values()) if (seat.deadline <= this.now) seat.tick();
  }

  private seat({ connection, now }: Cue): Seat | undefined {
    const role = this.roles.get(connection.id);
    if (!role) return undefined;
    this.roles.delete(connection.id);
    const seat = new Seat(role.part, connection, role.userinfos, this);
    const { userinfo } = connection;
    this.seats.set(connection.id, seat);
    this.script.add(now, () => {
      this.playing.set(seat.meshAddress.address, seat);
      seat.open(userinfo);
      this.opened.push(seat);
    });
    return seat;
  }

  private unseat(seat: Seat): void {
    seat.close();
    this.playing.delete(seat.meshAddress.address);
    this.seats.delete(seat.part.id);
    this.finished.set(seat.part.id, seat.result);
  }
}
