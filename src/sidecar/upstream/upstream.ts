import { Budget } from '../../mesh';
import {
  Button,
  type ClientEnd,
  type ClientMessage,
  type ClientVoice,
  Limit,
  PmFlag,
  type ServerMessage,
  type Snapshot,
  tokenize,
  type Usercmd,
} from '../../q3proto';
import { Copies } from './copies';
import { FloodSpacing } from './flood-spacing';
import { GamePace } from './game-pace';
import { GamePing } from './game-ping';
import { RoundTrips } from '../round-trips';
import { isActive } from '../snapshots';
import { TripEstimate } from './trip-estimate';
import { Turns } from './turns';
import type { Context } from '../context';
import type { ShiftReader } from '../rewind/command-shift';
import type { ServerFacts } from '../server-state';
import { refusesUserinfo, type Userinfo, type UserinfoChanges } from './userinfo';

/** With the trigger held any usercmd may fire. Each leaves at once at 125 fps, and a faster game sends hardly more packets. */
const HELD_FIRE = { burst: 8, perSecond: 140 };

/** A server that has refused a userinfo has forgiven the next by then. */
const RESTATE_AFTER_MS = 2500;

/** What goes to the server with a message of the game. */
export interface Forwarding {
  /** In the server's numbering. */
  readonly messageAck: number;
  /** The message has the serverId that the server expects. */
  readonly heard: boolean;
  readonly userinfo: UserinfoChanges;
  /** One of ours for the game module, if `mayCommand` allowed it. */
  readonly ownCommand?: string;
}

/**
 * The way to the server. The game takes loopback for a LAN and sends a packet every frame; here these are merged to a
 * set rate, keeping every usercmd. A shot, a command or speech leaves at once.
 */
export class Upstream {
  private readonly turns: Turns;
  private readonly spacing = new FloodSpacing();
  private readonly heldFire = new Budget(HELD_FIRE);
  private readonly trips = new RoundTrips();
  private readonly tripEstimate = new TripEstimate();
  private readonly pace = new GamePace();
  private readonly gamePing = new GamePing(this.pace);
  private readonly copies = new Copies();
  private unsent: Usercmd[] = [];
  private newestTime = -Infinity;
  private serverId = 0;
  private messageAck = 0;
  /** The game is on the server's map, and the server's last message was a snapshot of it. */
  private inPlay = { game: false, server: false };
  private triggerHeld = false;
  private commandsQueued = 0;
  private sentShiftMs = 0;
  private restateAt = Infinity;

  constructor(
    private readonly end: ClientEnd,
    private readonly userinfo: Userinfo,
    private readonly shift: ShiftReader,
    private readonly server: ServerFacts,
    private readonly context: Context,
  ) {
    this.turns = new Turns(1000 / context.options.maxPackets, this.pace);
  }

  get deadline(): number | undefined {
    return this.unsent.length > 0 ? this.turns.deadline : undefined;
  }

  get holdsCommands(): boolean {
    return this.spacing.busy;
  }

  /** Whether a command of ours can go with this message, and pass the server's flood protection. */
  mayCommand({ commands }: ClientMessage, changes: UserinfoChanges, now: number): boolean {
    const { inPlay, userinfo, spacing } = this;
    return inPlay.game && inPlay.server && commands.length === 0 && !userinfo.isStale(changes) && spacing.isQuiet(now);
  }

  forward(message: ClientMessage, forwarding: Forwarding, now: number): void {
    const { messageAck, heard } = forwarding;
    const { serverId, usercmds, voice } = message;
    const lastTime = usercmds.at(-1)?.serverTime;
    // Unless time stands still or starts anew, as when a map loads. The server needs such a packet as it is.
    const goesOn = lastTime !== undefined && lastTime > this.newestTime && serverId === this.serverId;
    const fresh = goesOn ? usercmds.filter((cmd) => cmd.serverTime > this.newestTime) : usercmds;
    const mergeable = goesOn && this.unsent.length + fresh.length <= Limit.usercmdsPerPacket;
    if (!mergeable && this.unsent.length > 0) this.send(now);
    if (goesOn) this.pace.notePacket(usercmds, fresh.length, now);
    else if (lastTime !== this.newestTime || serverId !== this.serverId) this.copies.clear();

    this.serverId = serverId;
    this.messageAck = messageAck;
    this.inPlay.game = heard;
    this.newestTime = lastTime ?? this.newestTime;
    this.unsent.push(...fresh);
    const hasCommands = this.queueCommands(message, forwarding, now);
    const shoots = this.mayShoot(fresh, now);
    // The server can set a command time by itself, and we must not take a shift off that which it has yet to be told.
    const shifts = this.shift.ms !== this.sentShiftMs;
    if (!goesOn || shoots || shifts || hasCommands || voice.length > 0 || this.turns.isDue(now)) this.send(now, voice);
  }

  noteAnswer({ commandAck, commands, gamestate, snapshot }: ServerMessage, now: number): void {
    if (commands.some(({ text }) => refusesUserinfo(text))) this.restateAt = now + RESTATE_AFTER_MS;
    if (commandAck >= this.commandsQueued) this.spacing.noteAllAcknowledged(now);
    else this.spacing.noteUnacknowledged(now);
    if (gamestate) {
      this.trips.clear();
      this.turns.noteGamestate(this.server.profile.statedFrameMs);
      this.inPlay.game = false;
    }
    this.inPlay.server = snapshot !== undefined && isActive(snapshot);
    if (this.inPlay.server) this.noteSnapshot(snapshot!, now);
  }

  tick(now: number): void {
    if (now >= (this.deadline ?? Infinity)) this.send(now);
  }

  disconnect(now: number): void {
    this.end.queueCommand('disconnect');
    // As the game does it: nobody will be there to repeat a lost one.
    for (let copy = 0; copy < 3; copy++) this.send(now);
  }

  private noteSnapshot(snapshot: Snapshot, now: number): void {
    const { serverTime, ps } = snapshot;
    if (!(ps.pm_flags & PmFlag.FOLLOW)) this.copies.noteRun(ps.commandTime);
    const trip = this.trips.finish(snapshot, now);
    this.turns.noteSnapshot(serverTime, trip, now);
    if (this.unsent.length > 0 && this.turns.isDue(now)) this.send(now);
    if (!trip) return;

    this.context.upload.notePing(this.tripEstimate.note(trip));
    const message = this.gamePing.check(trip.atMostMs + this.turns.snapshotMs);
    if (message) this.context.outbox.report({ level: 'warn', code: 'game-ping', message });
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

  private queueCommands(message: ClientMessage, forwarding: Forwarding, now: number): boolean {
    const { heard, userinfo: changes, ownCommand } = forwarding;
    const texts = this.spacing.takeDue(now);
    for (const { text } of message.commands) {
      if (this.spacing.holds(text, now)) continue;
      const isUserinfo = text.startsWith('userinfo ');
      if (isUserinfo) this.userinfo.setFromGame(tokenize(text)[1] ?? '');
      texts.push(isUserinfo ? this.userinfo.takeCommand(changes) : text);
    }
    const stale = this.userinfo.isStale(changes) || now >= this.restateAt;
    const updates = heard && stale && (!this.spacing.busy || this.userinfo.isUrgent(changes));
    if (updates) this.restateAt = Infinity;
    const own = updates ? this.userinfo.takeCommand(changes) : ownCommand;
    if (own) {
      texts.push(own);
      if (this.server.profile.floodProtection) this.spacing.noteOwnCommand();
    }
    if (texts.length > 0) this.spacing.noteUnacknowledged(now);
    for (const text of texts) this.end.queueCommand(text);
    this.commandsQueued += texts.length;
    return texts.length > 0;
  }

  private send(now: number, voice: readonly ClientVoice[] = []): void {
    const { serverId, unsent, pace, inPlay } = this;
    // In play we acknowledge the newest snapshot ourselves: the game's word comes a frame or two later.
    const messageAck = inPlay.game && inPlay.server ? undefined : this.messageAck;
    // With luck the plain game survives an outage that falls just short of all the packets which carry a usercmd.
    const outageMs = (pace.repeats + 1) * pace.plainPacketMs;
    const usercmds = this.shift.toServer(this.copies.packet(unsent, pace.repeats, outageMs, now));
    for (const datagram of this.end.send({ serverId, usercmds, messageAck, voice }))
      this.context.outbox.toServer(datagram);
    this.trips.start(unsent.at(-1)?.serverTime, now);
    this.unsent = [];
    this.sentShiftMs = this.shift.ms;
    this.turns.noteSent(now);
  }
}
