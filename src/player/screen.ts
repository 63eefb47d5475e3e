import type { Collision } from '../bsp';
import { Limit, type PlayerState, SnapFlag, type Snapshot, type Usercmd } from '../q3proto';
import { RenderClock } from './clock';
import { drawEntities, type DrawState, showsEarly } from './drawing';
import { EntityEvents, ownEvents } from './events';
import { basisOf, OwnPrediction } from './own-prediction';
import type { ServerCommands } from './server-commands';
import { type DrawnEntity, Drop, type Frame, type GameEvent } from './types';
import { checkEntity, checkEvent } from './validity';

interface Held {
  readonly sequence: number;
  readonly snapshot: Snapshot;
  /** The newest server command that had come by then. */
  readonly lastCommand: number;
}

const isActive = ({ snapshot }: Held): boolean => !(snapshot.snapFlags & SnapFlag.NOT_ACTIVE);

/** What the client makes of the snapshots between one gamestate and the next: a clock, and a picture for each frame. */
export class Screen {
  /** Snapshots that left the ring before any frame had looked at them. */
  snapshotsLost = 0;

  private clock: RenderClock | undefined;
  private readonly unread: Held[] = [];
  private newest: Held | undefined;
  private arrived = false;
  private current: Held | undefined;
  private next: Held | undefined;

  private readonly entityEvents = new EntityEvents();
  private readonly prediction: OwnPrediction;
  private lastPs: PlayerState | undefined;
  private drawn: readonly DrawnEntity[] = [];

  constructor(
    private readonly server: ServerCommands,
    collision: Collision | undefined,
    private readonly timeNudge: number,
  ) {
    this.prediction = new OwnPrediction(collision);
  }

  get active(): boolean {
    return this.clock !== undefined;
  }

  /** The latest frame's render time, and 0 before the first. */
  get time(): number {
    return this.clock?.time ?? 0;
  }

  addSnapshot(sequence: number, snapshot: Snapshot): void {
    this.newest = { sequence, snapshot, lastCommand: this.server.received };
    this.arrived = true;
    this.unread.push(this.newest);
    while (this.unread[0].sequence <= sequence - Limit.snapshotRing) {
      this.unread.shift();
      if (this.active) this.snapshotsLost++;
    }
  }

  /** Nothing is drawn before the first active snapshot. Throws Drop. */
  draw(now: number, localTime: number, usercmds: readonly Usercmd[], nudge?: number): Frame | undefined {
    const { newest, arrived, server } = this;
    this.arrived = false;
    if (!newest || !(this.clock || isActive(newest))) return undefined;
    const steer = arrived && this.active;
    this.clock ??= new RenderClock(newest.snapshot.serverTime, localTime, this.timeNudge);
    const clockTime = this.clock.advance(localTime, newest.snapshot.serverTime, steer, server.timescale, nudge);

    const events: GameEvent[] = [];
    const current = this.catchUp(clockTime, events);
    const next = this.next?.snapshot;
    const time = Math.max(clockTime, current.serverTime);
    const drawing: DrawState = { game: server.game, serverFrameMs: server.serverFrameMs, current, next, time };

    const { ps } = basisOf(drawing);
    events.push(...ownEvents(this.lastPs ?? ps, ps));
    this.lastPs = ps;
    const own = this.prediction.predict(drawing, usercmds, this.drawn, server.physics);

    if (next) {
      const early = next.entities.filter((entity) => showsEarly(server.game, entity));
      events.push(...this.entityEvents.fire(early, next, current, time));
    }
    for (const event of events) checkEvent(server.game, event);
    this.drawn = drawEntities(drawing);
    return { now, time, ...own, entities: this.drawn, events, starved: next === undefined };
  }

  /** Moves on through the snapshots until `time` lies between the current and the next, or there is no next. */
  private catchUp(time: number, events: GameEvent[]): Snapshot {
    let current =
      this.current ?? this.enter(this.unread.splice(0, this.unread.findIndex(isActive) + 1).at(-1)!, time, events);
    while ((this.next ??= this.unread.shift())) {
      const [from, to] = [current.snapshot.serverTime, this.next.snapshot.serverTime];
      if (to < from) throw new Drop(`snapshot time went back from ${from} to ${to}`);
      if (from <= time && time < to) break;
      current = this.enter(this.next, time, events);
    }
    return current.snapshot;
  }

  private enter(held: Held, time: number, events: GameEvent[]): Held {
    const { snapshot } = held;
    this.server.executeThrough(held.lastCommand);
    for (const entity of snapshot.entities) checkEntity(this.server.game, entity);
    events.push(...this.entityEvents.fire(snapshot.entities, snapshot, this.current?.snapshot, time));
    this.current = held;
    this.next = undefined;
    return held;
  }
}
