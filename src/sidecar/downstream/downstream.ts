import type { ServerEnd, ServerMessage, Snapshot } from '../../q3proto';
import type { Counters } from '../counters';
import type { Context } from '../context';
import type { ServerFacts } from '../server-state';
import { isActive } from '../snapshots';
import { Backlog } from '../timeline/backlog';
import type { Progress } from '../timeline/timeline';
import { readToldToken } from '../told-token';
import { Encoder } from './encoder';
import type { Renderer } from './renderer';
import { commandWithoutTokens, gamestateWithoutTokens } from './without-tokens';

/**
 * The way to the game. A decoded snapshot enters the backlog. From there it either passes as it is, or `insert` takes
 * it through three stages: when it leaves, what it shows, and the encoder.
 */
export class Downstream {
  private readonly encoder: Encoder;
  private readonly counters: Counters;
  private backlog = new Backlog(false);
  /** Commands run only when a snapshot follows, so those that came without one can wait for the next. */
  private commands: string[] = [];

  constructor(
    end: ServerEnd,
    private readonly server: ServerFacts,
    { outbox, counters }: Context,
  ) {
    this.encoder = new Encoder(end, outbox);
    this.counters = counters;
  }

  get progress(): Progress {
    const { sequence, unacknowledged, clockHeld, clockObstacle } = this.encoder;
    return { sequence, unacknowledged, clockHeld, clockObstacle, backlog: this.backlog };
  }

  /** Whether the game has the server's newest gamestate, by the serverId that it echoes. The server ignores it if not. */
  noteServerId(serverId: number): boolean {
    const isCurrent = serverId === this.encoder.serverId;
    if (isCurrent) this.encoder.noteGamestateArrived();
    return isCurrent;
  }

  translateAck(messageAck: number): number {
    return this.encoder.translateAck(messageAck);
  }

  /** While `inserting`, a message of ordinary play waits for `insert`. Any other goes out now. */
  accept(sequence: number, message: ServerMessage, inserting: boolean): void {
    const { encoder } = this;
    const { snapshot, gamestate, downloads } = message;
    const ordinary = !gamestate && downloads.length === 0 && (!snapshot || isActive(snapshot));
    const waits = inserting && ordinary;
    if (!waits) this.flush();
    encoder.noteServerMessage(sequence, message, !waits);
    for (const { text } of message.commands) if (!readToldToken(text)) this.commands.push(commandWithoutTokens(text));

    if (snapshot && ordinary) {
      this.backlog.push(snapshot, this.commands.splice(0));
      if (waits) return;
      // Not sooner: a gamestate frees the clock by itself, and may need all the room in its message.
      encoder.holdClock(false);
      this.flush();
    } else if (!waits) {
      if (gamestate) this.backlog = new Backlog(this.server.profile.earlyMissiles);
      encoder.addCommands(this.commands.splice(0));
      encoder.writeOther({ ...message, gamestate: gamestate && gamestateWithoutTokens(gamestate) });
    }
  }

  /** While the renderer inserts: sends the snapshot for the game's next frame, if that is due. */
  insert(renderer: Renderer, now: number): void {
    const { backlog, encoder } = this;
    const frame = renderer.dueFrame(this.progress, now);
    if (!frame) return renderer.inserting ? undefined : this.flush();

    encoder.holdClock(frame.holdsClock);
    let drawn: Snapshot | undefined;
    for (const release of backlog.releaseUpTo(frame.stamp, encoder.lastStamp, frame.renderTime)) {
      // First, so that a fault in drawing loses none.
      encoder.addCommands(release.commands);
      drawn = renderer.draw(release, frame);
      encoder.writeSnapshot(drawn, frame.mayKeepTime);
      if (release.repeatsWorld) this.counters.insertedSnapshots++;
    }
    for (let left = drawn ? renderer.repeatsOf(drawn, encoder.unacknowledged) : 0; left > 0; left--) {
      encoder.repeatSnapshot();
    }
    renderer.noteServed(frame, encoder.sequence, now);
  }

  /** Sends every waiting snapshot as the plain game would have it. */
  flush(): void {
    const { backlog, encoder } = this;
    while (backlog.next) {
      encoder.addCommands(backlog.advance(true));
      encoder.writeSnapshot(backlog.compose(Math.max(backlog.world!.serverTime, encoder.lastStamp + 1)));
    }
  }

  /** Nothing follows. With a reason the game is disconnected. */
  finish(reason: string | undefined): void {
    const { backlog, encoder } = this;
    this.flush();
    encoder.writeLast(
      reason ? [`disconnect "${reason}"`] : [],
      backlog.world && backlog.compose(encoder.lastStamp + 1),
    );
  }
}
