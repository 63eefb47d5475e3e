import {
  ClientEnd,
  ClientRule,
  type Configstrings,
  type Download,
  type Gamestate,
  infoSet,
  isConnectionless,
  Limit,
} from '../q3proto';
import type { Physics } from '../movement';
import { FileDownload } from './download';
import { FrameTimer } from './frame-timer';
import { Handshake } from './handshake';
import { type PlayerOptions, userinfoOf, withDefaults } from './options';
import { Outbox } from './outbox';
import { OwnPing } from './own-ping';
import { Screen } from './screen';
import { ServerCommands } from './server-commands';
import { Drop, type Frame, type Input, type PlayerOutput, type PlayerStatus, type Script } from './types';

const IDLE_PACKET_MS = 1000;
const DOWNLOAD_PACKET_MS = 50;
/** About as many small datagrams as Linux holds for a socket that nobody reads. */
const SOCKET_BACKLOG = 256;

/**
 * A game client without a picture, for one connection. Hand it the server's datagrams with `receive`, and call `tick`
 * when `deadline` has come. It cannot join a pure server.
 */
export class ScriptedPlayer {
  script: Script;
  /** The latest frame of this map. */
  frame: Frame | undefined;
  clientNum: number | undefined;
  /** Why the real client would have ended the connection. */
  dropReason: string | undefined;

  readonly ping = new OwnPing();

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

  private download: FileDownload | undefined;
  private readonly timer: FrameTimer;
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
    this.timer = new FrameTimer(this.options.fps, now);
  }

  get status(): PlayerStatus {
    if (this.dropReason !== undefined) return 'dropped';
    if (this.left) return 'left';
    if (this.loading) return 'loading';
    if (this.download && !this.download.file) return 'downloading';
    if (this.screen) return this.screen.active ? 'active' : 'primed';
    return this.channel ? 'connected' : 'connecting';
  }

  get deadline(): number | undefined {
    return this.left ? undefined : this.timer.dueAt;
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
    if (this.left || now < this.timer.dueAt) return;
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
    this.timer.postpone(now + ms);
  }

  disconnect(now: number): void {
    if (this.left) return;
    this.left = true;
    this.command('disconnect');
    this.insist(now);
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
      if (keys) [this.channel, this.heardAt] = [new ClientEnd(keys), this.timer.localTime];
      return;
    }
    const received = this.channel?.receive(datagram);
    if (received?.kind === 'ignored' && received.reason === 'unreadable') throw new Drop('a message was unreadable');
    if (received?.kind !== 'message') return;

    const { commandAck, commands, gamestate, snapshot, downloads } = received.message;
    this.heardAt = this.timer.localTime;
    this.commandsAcknowledged = commandAck;
    this.server.store(commands);
    for (const block of downloads) this.takeBlock(block, now);
    if (gamestate) this.load(gamestate, now);
    if (snapshot) {
      this.ping.noteSnapshot(snapshot.ps.commandTime, this.timer.localTime);
      this.screen?.addSnapshot(received.sequence, snapshot);
      this.out.snapshot?.(snapshot, now);
    }
  }

  private takeBlock(block: Download, now: number): void {
    const { download } = this;
    if (!download || download.file) return;
    download.receive(block);
    if (!download.file) return;
    this.command('donedl');
    this.insist(now);
    this.out.downloaded?.(download.file);
  }

  private load(gamestate: Gamestate, now: number): void {
    const { server, options } = this;
    server.setGamestate(gamestate);
    this.clientNum = gamestate.clientNum;
    this.out.gamestate?.(gamestate, now);
    if (options.download !== '' && !this.download?.file) {
      this.download = new FileDownload(options.download, (text) => this.command(text));
      return;
    }
    this.screen = new Screen(server, options.collision(server.serverinfo('mapname')), options.timeNudge);
    this.outbox = new Outbox(options.packetDup);
    this.frame = undefined;
    this.input = {};
    this.loading = true;
    this.stall(options.loadMs, now);
  }

  private resume(now: number): void {
    const backlog = this.backlog ?? [];
    this.backlog = undefined;
    if (this.loading) this.insist(now);
    this.loading = false;
    for (const datagram of backlog) this.receive(datagram, now);
  }

  /** The real client's order: make a usercmd and send it, and only then move the clock on and draw. */
  private runFrame(now: number): void {
    this.timer.beginFrame(now, this.server.timescale);
    const { localTime } = this.timer;
    if (!this.channel) {
      const question = this.handshake.poll(localTime, this.userinfo);
      if (question) this.out.send(question);
      return;
    }
    if (localTime - this.heardAt > ClientRule.timeoutMs) throw new Drop('the server timed out');
    if (this.commandsQueued - this.commandsAcknowledged > Limit.reliableRing)
      throw new Drop('client commands overflowed');

    const { screen, outbox } = this;
    if (screen) outbox.add(screen.time, this.input, this.frame?.ps);
    if (localTime - this.sentAt >= this.packetIntervalMs) this.sendPacket(now);

    const { autoNudge } = this.options;
    const nudge = autoNudge === 0 ? undefined : -Math.round(autoNudge * this.ping.median);
    this.frame = screen?.draw(now, localTime, outbox.usercmds, nudge);
    if (!this.frame) return;
    this.out.frame?.(this.frame);
    this.input = this.script(this.frame);
    for (const text of this.input.commands ?? []) this.command(text);
  }

  private get packetIntervalMs(): number {
    const { maxPackets } = this.options;
    if (!this.screen) return this.status === 'downloading' ? DOWNLOAD_PACKET_MS : IDLE_PACKET_MS;
    return maxPackets === 'every frame' ? 0 : Math.trunc(1000 / Math.min(Math.max(maxPackets, 15), 125));
  }

  /** After loading, after a download and on leaving, the client sends three packets at once. */
  private insist(now: number): void {
    for (let i = 0; i < 3; i++) this.sendPacket(now);
  }

  private sendPacket(now: number): void {
    if (!this.channel) return;
    const usercmds = this.outbox.takePacket();
    this.sentAt = this.timer.localTime;
    this.ping.noteSent(usercmds.at(-1)?.serverTime ?? 0, this.sentAt);
    for (const datagram of this.channel.send({ serverId: this.server.serverId, usercmds })) this.out.send(datagram);
    if (usercmds.length > 0) this.out.usercmds?.(usercmds, now);
  }
}
