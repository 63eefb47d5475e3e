import { ClientEnd, Limit, infoSet, isConnectionless } from '../../q3proto';
import type { Configstrings, Gamestate, Snapshot, Usercmd } from '../../q3proto';
import type { Physics } from '../../movement';
import { Handshake } from './handshake';
import type { PlayerOptions } from './options';
import { userinfoOf, withDefaults } from './options';
import { Outbox } from './outbox';
import { Screen } from './screen';
import { ServerCommands } from './server-commands';
import type { Frame, Input, Script } from './types';
import { Drop } from './types';

const IDLE_PACKET_MS = 1000;
const TIMEOUT_MS = 200_000;
const MAX_FRAME_MS = 5000;
/** The client sends this many packets at once after loading, and on leaving. */
const INSISTENCE = 3;
/** About as many small datagrams as Linux holds for a socket that nobody reads. */
const SOCKET_BACKLOG = 256;

export type PlayerStatus = 'connecting' | 'connected' | 'loading' | 'primed' | 'active' | 'left' | 'dropped';

export interface PlayerOutput {
  send(datagram: Buffer): void;
  frame?(frame: Frame): void;
  /** The usercmds of each packet, repeats included. */
  usercmds?(usercmds: readonly Usercmd[], now: number): void;
  /** Each snapshot as it is read, inactive ones too. */
  snapshot?(snapshot: Snapshot, now: number): void;
  gamestate?(gamestate: Gamestate, now: number): void;
  /** Each server command as it is executed. */
  command?(text: string): void;
}

/**
 * A game client without a picture, for one connection. Hand it the server's datagrams with `receive`, and call `tick`
 * when `deadline` has come. It cannot join a pure server, and downloads nothing.
 */
export class ScriptedPlayer {
  script: Script;
  /** The latest frame of this map. */
  frame: Frame | undefined;
  clientNum: number | undefined;
  /** Why the real client would have ended the connection. */
  dropReason: string | undefined;

  private readonly options: Required<PlayerOptions>;
  private readonly handshake: Handshake;
  private readonly server = new ServerCommands((text) => this.out.command?.(text));
  private userinfo: string;
  private channel: ClientEnd | undefined;
  private screen: Screen | undefined;
  private outbox = new Outbox(0);
  private input: Input = {};
  private commandsQueued = 0;
  private commandsAcknowledged = 0;
  private loading = false;
  private left = false;

  /** The client's own clock: the sum of its frames' lengths. */
  private localTime = 0;
  private lastFrameAt: number;
  private nextFrameAt: number;
  private sentAt = -Infinity;
  private heardAt = 0;
  /** What has come during a stall. Undefined while the player runs. */
  private backlog: Buffer[] | undefined;

  constructor(
    options: PlayerOptions,
    private readonly out: PlayerOutput,
    now: number,
  ) {
    this.options = withDefaults(options);
    const { framing, protocol, random, script } = this.options;
    this.handshake = new Handshake({ framing, protocol, qport: random.int(0x10000), nonce: random.int(2 ** 31) });
    this.userinfo = userinfoOf(this.options);
    this.script = script;
    this.lastFrameAt = this.nextFrameAt = Math.ceil(now);
  }

  get status(): PlayerStatus {
    if (this.dropReason !== undefined) return 'dropped';
    if (this.left) return 'left';
    if (this.loading) return 'loading';
    if (this.screen) return this.screen.active ? 'active' : 'primed';
    return this.channel ? 'connected' : 'connecting';
  }

  get deadline(): number | undefined {
    return this.left ? undefined : this.nextFrameAt;
  }

  get refusal(): string | undefined {
    return this.handshake.refusal;
  }

  get configstrings(): Configstrings {
    return this.server.configstrings;
  }

  get physics(): Physics {
    return this.server.physics;
  }

  /** Snapshots of this map that left the ring of 32 unseen. */
  get snapshotsLost(): number {
    return this.screen?.snapshotsLost ?? 0;
  }

  receive(datagram: Buffer, now: number): void {
    if (this.left) return;
    if (!this.backlog) this.mayDrop(now, () => this.read(datagram, now));
    else if (this.backlog.length < SOCKET_BACKLOG) this.backlog.push(datagram);
  }

  tick(now: number): void {
    if (this.left || now < this.nextFrameAt) return;
    if (this.backlog) this.resume(now);
    if (!this.left && !this.backlog) this.mayDrop(now, () => this.runFrame(now));
  }

  /** Queues a reliable command. Before there is a channel it is lost. */
  command(text: string): void {
    if (!this.channel) return;
    this.channel.queueCommand(text);
    this.commandsQueued++;
  }

  setUserinfo(key: string, value: string): void {
    this.userinfo = infoSet(this.userinfo, key, value);
    this.command(`userinfo "${this.userinfo}"`);
  }

  /** Neither reads nor draws nor sends for this long. */
  stall(ms: number, now: number): void {
    this.backlog ??= [];
    this.nextFrameAt = Math.max(this.nextFrameAt, Math.ceil(now + ms));
  }

  disconnect(now: number): void {
    if (this.left) return;
    this.left = true;
    this.command('disconnect');
    for (let i = 0; i < INSISTENCE; i++) this.sendPacket(now);
  }

  private mayDrop(now: number, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof Drop)) throw error;
      this.dropReason = error.message;
      this.disconnect(now);
    }
  }

  private read(datagram: Buffer, now: number): void {
    if (isConnectionless(datagram)) {
      const keys = this.channel ? undefined : this.handshake.receive(datagram);
      if (keys) [this.channel, this.heardAt] = [new ClientEnd(keys), this.localTime];
      return;
    }
    const received = this.channel?.receive(datagram);
    if (received?.kind === 'ignored' && received.reason === 'unreadable') throw new Drop('a message was unreadable');
    if (received?.kind !== 'message') return;

    const { commandAck, commands, gamestate, snapshot, downloads } = received.message;
    this.heardAt = this.localTime;
    this.commandsAcknowledged = commandAck;
    this.server.store(commands);
    if (downloads.some((download) => 'error' in download)) throw new Drop('a download failed');
    if (gamestate) this.load(gamestate, now);
    if (snapshot) {
      this.screen?.addSnapshot(received.sequence, snapshot);
      this.out.snapshot?.(snapshot, now);
    }
  }

  private load(gamestate: Gamestate, now: number): void {
    const { server, options } = this;
    server.setGamestate(gamestate);
    this.clientNum = gamestate.clientNum;
    this.screen = new Screen(server, options.collision(server.serverinfo('mapname')), options.timeNudge);
    this.outbox = new Outbox(options.packetDup);
    this.frame = undefined;
    this.input = {};
    this.loading = true;
    this.stall(options.loadMs, now);
    this.out.gamestate?.(gamestate, now);
  }

  private resume(now: number): void {
    const backlog = this.backlog ?? [];
    this.backlog = undefined;
    if (this.loading) for (let i = 0; i < INSISTENCE; i++) this.sendPacket(now);
    this.loading = false;
    for (const datagram of backlog) this.receive(datagram, now);
  }

  /** The real client's order: make a usercmd and send it, and only then move the clock on and draw. */
  private runFrame(now: number): void {
    this.countFrame(Math.floor(now));
    if (!this.channel) {
      const question = this.handshake.poll(this.localTime, this.userinfo);
      if (question) this.out.send(question);
      return;
    }
    if (this.localTime - this.heardAt > TIMEOUT_MS) throw new Drop('the server timed out');
    if (this.commandsQueued - this.commandsAcknowledged > Limit.reliableRing)
      throw new Drop('client commands overflowed');

    const { screen, outbox } = this;
    if (screen) outbox.add(screen.time, this.input, this.frame?.ps);
    if (this.localTime - this.sentAt >= this.packetIntervalMs) this.sendPacket(now);

    this.frame = screen?.draw(now, this.localTime, outbox.usercmds);
    if (!this.frame) return;
    this.out.frame?.(this.frame);
    this.input = this.script(this.frame);
    for (const text of this.input.commands ?? []) this.command(text);
  }

  private countFrame(at: number): void {
    const scaled = Math.trunc((at - this.lastFrameAt) * (this.server.timescale || 1));
    this.localTime += Math.min(Math.max(scaled, 1), MAX_FRAME_MS);
    this.lastFrameAt = at;
    // A late frame shortens the one after it, and no more than that one.
    this.nextFrameAt = Math.max(this.nextFrameAt + Math.trunc(1000 / this.options.fps), at + 1);
  }

  private get packetIntervalMs(): number {
    const { maxPackets } = this.options;
    if (!this.screen) return IDLE_PACKET_MS;
    return maxPackets === 'every frame' ? 0 : Math.trunc(1000 / Math.min(Math.max(maxPackets, 15), 125));
  }

  private sendPacket(now: number): void {
    if (!this.channel) return;
    const usercmds = this.outbox.takePacket();
    this.sentAt = this.localTime;
    for (const datagram of this.channel.send({ serverId: this.server.serverId, usercmds })) this.out.send(datagram);
    if (usercmds.length > 0) this.out.usercmds?.(usercmds, now);
  }
}
