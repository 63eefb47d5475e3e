import {
  atoi,
  Configstring,
  Configstrings,
  type Gamestate,
  infoGet,
  type ServerContent,
  type ServerEnd,
  type ServerMessage,
  type ServerVoice,
  type Snapshot,
} from '../../q3proto';
import { AckMap } from './ack-map';
import { isActive } from '../snapshots';
import { Backlog } from '../timeline/backlog';
import { ClockHold } from './clock-hold';
import type { Context } from '../types';

/**
 * The way to the game. Real snapshots enter the backlog. From there either `flush` passes them on as they are, or the
 * timeline takes them one by one and has them sent under times of its own.
 */
export class Downstream {
  readonly backlog = new Backlog();
  readonly hold: ClockHold;
  readonly acks = new AckMap();
  /** The time of the newest active snapshot sent. A lower one would drop the game. */
  lastStamp = -Infinity;
  /** The newest that the game has been given. */
  serverId = 0;
  private readonly configstrings = new Configstrings();
  private serverSequence = 0;
  /** The game's newest snapshot, if that is an inactive one. The backlog's world is then out of date. */
  private inactive: Snapshot | undefined;
  /** Commands run only when a snapshot follows, so those that came without one can wait for the next. */
  private commands: string[] = [];
  private voice: ServerVoice[] = [];

  constructor(
    private readonly end: ServerEnd,
    private readonly context: Context,
  ) {
    this.hold = new ClockHold(this.configstrings, (text) => end.queueCommand(text));
  }

  get sequence(): number {
    return this.end.sequence;
  }

  get unacknowledged(): number {
    return this.end.sequence - this.end.messageAck;
  }

  get floodProtects(): boolean {
    return infoGet(this.configstrings.get(Configstring.SERVERINFO), 'sv_floodProtect') !== '0';
  }

  /** With `deferred`, a message of ordinary play waits for the timeline. Any other goes out now. */
  accept(sequence: number, message: ServerMessage, deferred: boolean): void {
    const { snapshot, gamestate, downloads } = message;
    const ordinary = !gamestate && downloads.length === 0 && (!snapshot || isActive(snapshot));
    const waits = deferred && ordinary;
    if (!waits) {
      this.flush();
      // Loss stays visible in the game's lagometer.
      this.end.skip(sequence - this.serverSequence - 1);
    }
    this.serverSequence = sequence;
    for (const { text } of message.commands) this.commands.push(text);
    this.hold.noteServerMessage(message.commands.length);
    this.voice.push(...message.voice);

    if (snapshot && ordinary) {
      this.backlog.push(snapshot, this.commands.splice(0));
      if (waits) return;
      // Not sooner: a gamestate frees the clock by itself, and may need all the room in its message.
      this.hold.set(false);
      this.flush();
    } else if (!waits) {
      this.queue(this.commands.splice(0));
      if (gamestate) this.restart(gamestate);
      // In a lag spike our stamps run ahead of the server's, and the game checks an inactive snapshot's time too.
      const restamped = snapshot && { ...snapshot, serverTime: Math.max(snapshot.serverTime, this.lastStamp) };
      if (gamestate || restamped) this.inactive = restamped;
      this.transmit({ gamestate, snapshot: restamped, downloads });
    }
  }

  /** Sends every waiting snapshot as the plain game would have it. */
  flush(): void {
    while (this.backlog.next) {
      this.advance(true);
      this.send(this.backlog.compose(Math.max(this.backlog.world!.serverTime, this.lastStamp + 1)));
    }
  }

  /** One step of the backlog. Its commands are queued here, so that a fault in drawing the snapshot loses none. */
  advance(releaseWorld: boolean): void {
    this.queue(this.backlog.advance(releaseWorld));
  }

  send(snapshot: Snapshot): void {
    this.lastStamp = snapshot.serverTime;
    this.inactive = undefined;
    this.transmit({ snapshot });
  }

  /** The game runs a command only when its clock reaches a snapshot that follows it. */
  disconnect(reason: string): void {
    this.flush();
    this.hold.set(false);
    this.end.queueCommand(`disconnect "${reason}"`);
    const { backlog, inactive } = this;
    if (inactive) this.transmit({ snapshot: { ...inactive, serverTime: inactive.serverTime + 1 } });
    else this.transmit({ snapshot: backlog.world && backlog.compose(++this.lastStamp) });
  }

  private queue(commands: readonly string[]): void {
    for (const text of commands) {
      this.end.queueCommand(text);
      if (this.configstrings.apply(text) === Configstring.SYSTEMINFO) this.noteSysteminfo();
    }
  }

  private restart(gamestate: Gamestate): void {
    this.backlog.clear();
    this.lastStamp = -Infinity;
    this.configstrings.reset(gamestate);
    this.noteSysteminfo();
    this.hold.noteGamestate();
  }

  private noteSysteminfo(): void {
    this.serverId = atoi(infoGet(this.configstrings.get(Configstring.SYSTEMINFO), 'sv_serverid'));
    this.hold.noteSysteminfo();
  }

  private transmit(content: ServerContent): void {
    const datagrams = this.end.send({ ...content, voice: this.voice.splice(0) });
    this.acks.record(this.end.sequence, this.serverSequence);
    for (const datagram of datagrams) this.context.out.toClient(datagram);
  }
}
