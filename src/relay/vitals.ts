import type { PeerStatus } from '../mesh';
import { type ClientMessage, Configstring, infoGet, PmFlag, type ServerMessage, type Snapshot } from '../q3proto';
import { isActive } from './snapshots';

const PING_WINDOW_MS = 1000;
const INTERVAL_WINDOW_MS = 30_000;
/** With `pmove_fixed` the server rounds a usercmd's time up by less than this. */
const MAX_ROUNDING_MS = 33;
const MAX_UNANSWERED = 256;

/** What may be shown of a connection while its match runs. Nothing here follows who sees whom. */
export interface Vitals {
  /** Both as the server sent them, and not safe to print. */
  readonly hostname: string | undefined;
  readonly map: string | undefined;
  readonly pingMs: number | undefined;
  readonly snapshotIntervalMs: number | undefined;
  readonly maxPackets: number;
  /** Absent while the connection is a plain relay. */
  readonly mesh: MeshVitals | undefined;
}

export interface MeshVitals {
  /** Why we have no token out. */
  readonly objection: string | undefined;
  /** Of all other players, by slot, with their colour codes. Not safe to print. */
  readonly names: ReadonlyMap<number, string>;
  readonly peers: readonly PeerStatus[];
  /** How far ahead of the server a peer may be drawn, if a shot takes this long to count. */
  maxGainMs(shotDelayMs: number): number;
}

/** The least of the samples of the last one or two windows. */
class RecentMinimum {
  private previous = Infinity;
  private current = Infinity;
  private window = 0;

  constructor(private readonly windowMs: number) {}

  add(sample: number, now: number): void {
    this.turn(now);
    this.current = Math.min(this.current, sample);
  }

  at(now: number): number | undefined {
    this.turn(now);
    const least = Math.min(this.previous, this.current);
    return least === Infinity ? undefined : least;
  }

  private turn(now: number): void {
    const window = Math.floor(now / this.windowMs);
    if (window <= this.window) return;
    this.previous = window === this.window + 1 ? this.current : Infinity;
    this.current = Infinity;
    this.window = window;
  }
}

/**
 * Times the way to the server. It uses our own clock, because the game's is held while a peer is in sight, and it keeps
 * minima, because a snapshot with more players in it is larger and may come later.
 */
export class ServerMeter {
  private readonly ping = new RecentMinimum(PING_WINDOW_MS);
  private readonly interval = new RecentMinimum(INTERVAL_WINDOW_MS);
  private unanswered: { readonly commandTime: number; readonly at: number }[] = [];
  private lastServerTime = Infinity;
  private serverinfo: string | undefined;

  fromClient({ usercmds }: ClientMessage, now: number): void {
    const commandTime = usercmds.at(-1)?.serverTime;
    if (commandTime === undefined || commandTime === this.unanswered.at(-1)?.commandTime) return;
    if (this.unanswered.push({ commandTime, at: now }) > MAX_UNANSWERED) this.unanswered.shift();
  }

  fromServer({ gamestate, snapshot }: ServerMessage, now: number): void {
    if (gamestate) {
      this.serverinfo = gamestate.configstrings.get(Configstring.SERVERINFO);
      this.unanswered = [];
      this.lastServerTime = Infinity;
    }
    if (snapshot && isActive(snapshot)) this.noteSnapshot(snapshot, now);
  }

  read(now: number): Omit<Vitals, 'maxPackets' | 'mesh'> {
    const { serverinfo } = this;
    return {
      hostname: serverinfo && infoGet(serverinfo, 'sv_hostname'),
      map: serverinfo && infoGet(serverinfo, 'mapname'),
      pingMs: this.ping.at(now),
      snapshotIntervalMs: this.interval.at(now),
    };
  }

  private noteSnapshot({ serverTime, ps }: Snapshot, now: number): void {
    if (serverTime > this.lastServerTime) this.interval.add(serverTime - this.lastServerTime, now);
    this.lastServerTime = serverTime;
    if (ps.pm_flags & PmFlag.FOLLOW) return;
    const answered = this.unanswered.findLastIndex(({ commandTime }) => commandTime <= ps.commandTime);
    const last = this.unanswered.splice(0, answered + 1).at(-1);
    if (last && ps.commandTime - last.commandTime < MAX_ROUNDING_MS) this.ping.add(now - last.at, now);
  }
}
