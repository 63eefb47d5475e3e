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
import type { Outbox } from '../outbox';
import type { ClockObstacle } from '../timeline/timeline';
import { AckMap } from './ack-map';
import { ClockHold } from './clock-hold';
import { underTimeOf } from './kept-time';

/** The last stage on the way to the game: it writes the messages, and knows what the game has been given. */
export class Encoder {
  /** The time of the newest active snapshot sent. A lower one would drop the game. */
  lastStamp = -Infinity;
  /** The newest that the game has been given. */
  serverId = 0;
  private readonly configstrings = new Configstrings();
  private readonly hold = new ClockHold(this.configstrings);
  private readonly acks = new AckMap();
  private serverSequence = 0;
  /** The game's newest snapshot, if that is an inactive one. */
  private inactive: Snapshot | undefined;
  /** The game's newest active snapshot, as it was written. */
  private active: Snapshot | undefined;
  private voice: ServerVoice[] = [];

  constructor(
    private readonly end: ServerEnd,
    private readonly outbox: Outbox,
  ) {
    // The game comes from another server, and may not have run all that it was sent there.
    if (end.sequence > 0) this.hold.expectStaleCommands();
  }

  get sequence(): number {
    return this.end.sequence;
  }

  get unacknowledged(): number {
    return this.end.sequence - this.end.messageAck;
  }

  get clockHeld(): boolean {
    return this.hold.held;
  }

  /** What the server does that keeps us from holding the game's clock. */
  get clockObstacle(): ClockObstacle | undefined {
    return this.hold.obstacle;
  }

  /** The game's acknowledgement, in the server's numbering. */
  translateAck(messageAck: number): number {
    return this.acks.translate(messageAck);
  }

  /** All that is written from here on follows from this message. With `showLoss`, a gap before it stays a gap. */
  noteServerMessage(sequence: number, { commands, voice }: ServerMessage, showLoss: boolean): void {
    if (showLoss) this.end.skip(sequence - this.serverSequence - 1);
    this.serverSequence = sequence;
    this.hold.noteServerMessage(commands.length);
    this.voice.push(...voice);
  }

  /** The game has echoed the newest serverId. */
  noteGamestateArrived(): void {
    this.addOwnCommands(this.hold.noteGamestateArrived());
  }

  /** It may have to wait, so the caller asks again with each snapshot. */
  holdClock(held: boolean): void {
    this.addOwnCommands(this.hold.set(held));
  }

  /** The server's. They leave with the next message. */
  addCommands(commands: readonly string[]): void {
    for (const text of commands) {
      this.end.queueCommand(text);
      if (this.configstrings.apply(text) === Configstring.SYSTEMINFO) this.noteSysteminfo();
    }
  }

  writeSnapshot(snapshot: Snapshot, mayKeepTime = false): void {
    this.lastStamp = snapshot.serverTime;
    this.inactive = undefined;
    this.active = mayKeepTime && this.active ? underTimeOf(this.active, snapshot) : snapshot;
    this.write({ snapshot: this.active });
  }

  repeatSnapshot(): void {
    this.write({ snapshot: this.active });
  }

  /** A message that is no part of play: a gamestate, a download, an inactive snapshot, or nothing but commands. */
  writeOther({ gamestate, snapshot, downloads }: ServerMessage): void {
    if (gamestate) this.restart(gamestate);
    // In a lag spike our stamps run ahead of the server's, and the game checks an inactive snapshot's time too.
    const restamped = snapshot && { ...snapshot, serverTime: Math.max(snapshot.serverTime, this.lastStamp) };
    if (gamestate || restamped) [this.inactive, this.active] = [restamped, undefined];
    this.write({ gamestate, snapshot: restamped, downloads });
  }

  /** The game runs a command only when its clock reaches a snapshot that follows it, so `last` goes once more. */
  writeLast(commands: readonly string[], last: Snapshot | undefined): void {
    this.holdClock(false);
    this.addOwnCommands(commands);
    const { inactive } = this;
    this.write({ snapshot: inactive ? { ...inactive, serverTime: inactive.serverTime + 1 } : last });
  }

  private addOwnCommands(commands: readonly string[]): void {
    for (const text of commands) this.end.queueCommand(text);
  }

  private restart(gamestate: Gamestate): void {
    this.lastStamp = -Infinity;
    this.configstrings.reset(gamestate);
    this.noteSysteminfo();
    this.hold.noteGamestate();
  }

  private noteSysteminfo(): void {
    this.serverId = atoi(infoGet(this.configstrings.get(Configstring.SYSTEMINFO), 'sv_serverid'));
    this.hold.noteSysteminfo();
  }

  private write(content: ServerContent): void {
    const datagrams = this.end.send({ ...content, voice: this.voice.splice(0) });
    this.acks.record(this.end.sequence, this.serverSequence);
    for (const datagram of datagrams) this.outbox.toGame(datagram);
  }
}
