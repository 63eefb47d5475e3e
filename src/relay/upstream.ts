import { Budget } from '../mesh';
import {
  Button,
  type ClientEnd,
  type ClientMessage,
  type ClientVoice,
  Limit,
  PmFlag,
  type ServerMessage,
  tokenize,
  type Usercmd,
} from '../q3proto';
import { Copies } from './copies';
import { FloodSpacing } from './flood-spacing';
import { GamePace } from './game-pace';
import { RoundTrips } from './round-trips';
import { isActive } from './snapshots';
import { type Context, DEFAULT_MAX_PACKETS } from './types';
import type { Userinfo } from './userinfo';

/** A packet may leave this much ahead of its turn, so that one a little early need not wait for the next frame. */
const EARLY_MS = 3;
/** A held usercmd leaves with the next one, or by itself once its turn is this long past. */
const OVERDUE_MS = 6;
/** With the trigger held any usercmd may fire. Each leaves at once at 125 fps, and a faster game sends hardly more packets. */
const HELD_FIRE = { burst: 8, perSecond: 140 };

/**
 * The way to the server. The game takes loopback for a LAN and sends a packet every frame; here these are merged to a
 * set rate, keeping every usercmd. A shot, a command or speech leaves at once.
 */
export class Upstream {
  private readonly intervalMs: number;
  private readonly spacing = new FloodSpacing();
  private readonly heldFire = new Budget(HELD_FIRE);
  private readonly trips = new RoundTrips();
  private readonly pace = new GamePace();
  private readonly copies = new Copies();
  private unsent: Usercmd[] = [];
  private newestTime = -Infinity;
  private serverId = 0;
  private messageAck = 0;
  private nextTurn = -Infinity;
  private triggerHeld = false;
  private commandsQueued = 0;

  constructor(
    private readonly end: ClientEnd,
    private readonly userinfo: Userinfo,
    private readonly context: Context,
    private readonly floodProtects: () => boolean,
  ) {
    this.intervalMs = 1000 / (context.options.maxPackets ?? DEFAULT_MAX_PACKETS);
  }

  get deadline(): number | undefined {
    return this.unsent.length > 0 ? this.nextTurn + OVERDUE_MS : undefined;
  }

  /** `messageAck` is in the server's numbering. `heard`: the message has the serverId that the server expects. */
  forward(message: ClientMessage, messageAck: number, heard: boolean, now: number): void {
    const { serverId, usercmds, voice } = message;
    const lastTime = usercmds.at(-1)?.serverTime;
    // Unless time stands still or starts anew, as when a map loads. The server needs such a packet as it is.
    const goesOn = lastTime !== undefined && lastTime > this.newestTime && serverId === this.serverId;
    const fresh = goesOn ? usercmds.filter((cmd) => cmd.serverTime > this.newestTime) : usercmds;
    const mergeable = goesOn && this.unsent.length + fresh.length <= Limit.usercmdsPerPacket;
    if (!mergeable && this.unsent.length > 0) this.send(now);
    if (goesOn) this.pace.notePacket(usercmds, fresh.length);
    else if (lastTime !== this.newestTime || serverId !== this.serverId) this.copies.clear();

    this.serverId = serverId;
    this.messageAck = messageAck;
    this.newestTime = lastTime ?? this.newestTime;
    this.unsent.push(...fresh);
    const hasCommands = this.queueCommands(message, heard, now);
    const shoots = this.mayShoot(fresh, now);
    if (!goesOn || shoots || hasCommands || voice.length > 0 || now >= this.nextTurn - EARLY_MS) this.send(now, voice);
  }

  noteAnswer({ commandAck, gamestate, snapshot }: ServerMessage, now: number): void {
    if (commandAck >= this.commandsQueued) this.spacing.noteAllAcknowledged(now);
    if (gamestate) this.trips.clear();
    if (!snapshot || !isActive(snapshot)) return;
    if (!(snapshot.ps.pm_flags & PmFlag.FOLLOW)) this.copies.noteRun(snapshot.ps.commandTime);
    const trip = this.trips.finish(snapshot.ps, now);
    // Either bound alone moves with our packet rate, which doubles with each burst of fire, and would pass for a queue.
    if (trip) this.context.uplink.notePing((trip.atLeastMs + trip.atMostMs) / 2);
  }

  tick(now: number): void {
    if (now >= (this.deadline ?? Infinity)) this.send(now);
  }

  disconnect(now: number): void {
    this.end.queueCommand('disconnect');
    // As the game does it: nobody will be there to repeat a lost one.
    for (let copy = 0; copy < 3; copy++) this.send(now);
  }

  private mayShoot(usercmds: readonly Usercmd[], now: number): boolean {
    let shoots = false;
    for (const { buttons } of usercmds) {
      const held = (buttons & Button.ATTACK) !== 0;
      shoots ||= held && (!this.triggerHeld || this.heldFire.spend(now));
      this.triggerHeld = held;
    }
    return shoots;
  }

  private queueCommands(message: ClientMessage, heard: boolean, now: number): boolean {
    const texts = this.spacing.takeDue(now);
    for (const { text } of message.commands) {
      if (this.spacing.holds(text, now)) continue;
      const isUserinfo = text.startsWith('userinfo ');
      if (isUserinfo) this.userinfo.setFromGame(tokenize(text)[1] ?? '');
      texts.push(isUserinfo ? this.userinfo.takeCommand() : text);
    }
    if (heard && this.userinfo.stale && !this.spacing.busy) {
      texts.push(this.userinfo.takeCommand());
      if (this.floodProtects()) this.spacing.noteOwnCommand();
    }
    for (const text of texts) this.end.queueCommand(text);
    this.commandsQueued += texts.length;
    return texts.length > 0;
  }

  private send(now: number, voice: readonly ClientVoice[] = []): void {
    const { serverId, messageAck, unsent, pace } = this;
    // With luck the plain game survives an outage that falls just short of all the packets which carry a usercmd.
    const outageMs = (pace.repeats + 1) * pace.plainPacketMs;
    const usercmds = this.copies.packet(unsent, pace.repeats, outageMs, now);
    for (const datagram of this.end.send({ serverId, usercmds, messageAck, voice }))
      this.context.out.toServer(datagram);
    this.trips.start(unsent.at(-1)?.serverTime, now);
    this.unsent = [];
    // An early packet borrows from the next turn, so that the mean rate holds. A shot does not.
    const borrowed = Math.max(0, this.nextTurn - now);
    this.nextTurn = now + this.intervalMs + (borrowed <= EARLY_MS ? borrowed : 0);
  }
}
