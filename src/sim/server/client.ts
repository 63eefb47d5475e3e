import {
  atoi,
  type ClientMessage,
  configstringCommands,
  EMPTY_PLAYERSTATE,
  EMPTY_USERCMD,
  infoGet,
  infoSet,
  Limit,
  type ReliableCommand,
  ServerRule,
  SnapFlag,
  tokenize,
  type Usercmd,
} from '../../q3proto';
import type { Channel } from './channel';
import { Occupant } from './occupant';
import type { SharedServer } from './shared';
import { Transfer } from './transfer';

const TIMEOUT_MS = 200_000;
const ZOMBIE_MS = 2000;
const AREAMASK = new Uint8Array([0xfe]);
const NO_VIEW = { ps: EMPTY_PLAYERSTATE, entities: [] };

export type ClientState = 'connected' | 'primed' | 'active' | 'zombie';

export interface Origin {
  readonly address: string;
  readonly port: number;
  readonly qport: number;
}

/** One connection, under the rules of an ioquake3 server. */
export class Client extends Occupant {
  state: ClientState = 'connected';
  readonly connectedAt: number;
  gamestatesSent = 0;
  private heardAt: number;
  private gamestateSequence = -1;
  /** Keeps snapshot times rising until the client has shown that it is on the new map. */
  private timeOffset = 0;
  private readonly changedWhileLoading = new Set<number>();
  private lastCommand = { text: '', at: -Infinity };
  private lastUsercmd: Usercmd = EMPTY_USERCMD;
  private transfer: Transfer | undefined;
  private snapshot = { intervalMs: 50, at: -Infinity, delayed: false };

  constructor(
    server: SharedServer,
    slot: number,
    readonly origin: Origin,
    readonly channel: Channel,
  ) {
    super(server, slot, '');
    this.connectedAt = this.heardAt = server.now;
  }

  /** False if it is too long once the server has added the address. */
  setUserinfo(userinfo: string): boolean {
    const { address, port } = this.origin;
    const whole = infoSet(userinfo, 'ip', `${address}:${port}`);
    if (whole.length > Limit.infoChars) return false;
    this.userinfo = whole;
    this.channel.rate = Math.min(Math.max(atoi(infoGet(whole, 'rate')) || 3000, 1000), 90_000);
    const snaps = Math.min(Math.max(atoi(infoGet(whole, 'snaps')) || 20, 1), this.server.fps);
    this.snapshot.intervalMs = Math.trunc(1000 / snaps);
    return true;
  }

  receive(datagram: Buffer): void {
    const { server } = this;
    const message = this.state === 'zombie' ? undefined : this.channel.receive(datagram, server.checksumFeed);
    if (!message) return;
    this.heardAt = server.now;
    if (message.serverId === server.serverId) this.timeOffset = 0;
    else if (!this.transfer && !this.lastCommand.text.startsWith('nextdl')) return this.receiveOutdated(message);
    if (message.commands.every((command) => this.runCommand(command))) this.runUsercmds(message);
  }

  command(text: string): void {
    if (this.state !== 'primed' && this.state !== 'active') return;
    if (!this.channel.queueCommand(text)) this.drop('Server command overflow');
  }

  configstringChanged(index: number): void {
    if (this.state === 'primed') this.changedWhileLoading.add(index);
    if (this.state !== 'active') return;
    for (const text of configstringCommands(index, this.server.configstring(index))) this.command(text);
  }

  mapChanged(oldTime: number): void {
    if (this.state === 'zombie') return;
    this.state = 'connected';
    this.timeOffset = oldTime;
  }

  /** Even a client that is still loading is put into the game. */
  mapRestarted(): void {
    if (this.state === 'zombie') return;
    if (this.state === 'primed') this.timeOffset = 0;
    this.command('map_restart\n');
    this.activate(this.state === 'active' ? this.lastUsercmd : EMPTY_USERCMD);
  }

  drop(reason: string): void {
    if (this.state === 'zombie') return;
    this.state = 'zombie';
    this.heardAt = this.server.now;
    this.transfer = undefined;
    this.channel.forgetCommands();
    this.channel.queueCommand(`disconnect "${reason}"`);
    this.server.noteDrop(this, reason);
  }

  /** After each server frame. False once the slot is free. */
  runFrame(): boolean {
    const { server, channel, snapshot } = this;
    const silence = server.now - this.heardAt;
    if (this.state === 'zombie' && silence > ZOMBIE_MS) return false;
    if (silence > TIMEOUT_MS) this.drop('timed out');
    if (this.transfer) this.sendBlock(this.transfer);
    else if (server.now - snapshot.at >= snapshot.intervalMs) {
      if (channel.busy) snapshot.delayed = true;
      else this.sendSnapshot();
    }
    return true;
  }

  sendSnapshot(): void {
    const { server, channel, snapshot } = this;
    const active = this.state === 'active';
    if (!active) channel.deltaAck = undefined;
    const { ps, entities } = server.level.viewOf(this.slot) ?? NO_VIEW;
    const snapFlags =
      server.serverCount | (active ? 0 : SnapFlag.NOT_ACTIVE) | (snapshot.delayed ? SnapFlag.RATE_DELAYED : 0);
    const serverTime = (server.level.time + this.timeOffset) | 0;
    channel.send({ snapshot: { serverTime, snapFlags, areamask: AREAMASK, ps, entities } });
    channel.ping.noteSent(channel.sequence, server.level.time);
    snapshot.at = server.now;
    snapshot.delayed = false;
  }

  private sendBlock(transfer: Transfer): void {
    const download = this.channel.busy ? undefined : transfer.take(this.server.now);
    if (download) this.channel.send({ downloads: [download] });
  }

  private receiveOutdated({ serverId, messageAck }: ClientMessage): void {
    const missedOnlyRestart = serverId >= this.server.mapServerId && serverId < this.server.serverId;
    if (!missedOnlyRestart && this.state !== 'active' && messageAck > this.gamestateSequence) this.sendGamestate();
  }

  private sendGamestate(): void {
    this.state = 'primed';
    this.changedWhileLoading.clear();
    this.gamestatesSent++;
    if (!this.channel.send({ gamestate: this.server.gamestateFor(this.slot) })) this.drop('gamestate overflow');
    this.gamestateSequence = this.channel.sequence;
  }

  private activate(usercmd: Usercmd): void {
    this.state = 'active';
    this.lastUsercmd = usercmd;
    this.channel.deltaAck = undefined;
    for (const index of this.changedWhileLoading) this.configstringChanged(index);
    this.changedWhileLoading.clear();
    if (this.state === 'active') this.enterLevel(usercmd);
  }

  /** False if the rest of the message is not to be run. */
  private runCommand({ number, text }: ReliableCommand): boolean {
    const { channel, server } = this;
    if (number <= channel.commandAck) return true;
    if (number > channel.commandAck + 1) this.drop('Lost reliable commands');
    else {
      const floods =
        server.floodProtect && this.state === 'active' && server.now < this.lastCommand.at + ServerRule.floodMs;
      channel.commandAck = number;
      this.lastCommand = { text, at: server.now };
      if (!this.runEngineCommand(text) && !floods) this.runGameCommand(text);
    }
    return this.state !== 'zombie';
  }

  private runEngineCommand(text: string): boolean {
    const [name, argument = ''] = tokenize(text);
    if (name === 'disconnect') this.drop('disconnected');
    else if (name === 'userinfo') {
      if (this.setUserinfo(argument)) this.describe();
      else this.drop('userinfo string length exceeded');
    } else if (name === 'download') this.transfer = new Transfer(this.server.options.files?.[argument]);
    else if (name === 'nextdl') {
      if (!this.transfer?.acknowledge(atoi(argument))) this.drop('broken download');
      else if (this.transfer.done) this.transfer = undefined;
    } else if (name === 'stopdl') this.transfer = undefined;
    else if (name === 'donedl') {
      if (this.state !== 'active') this.sendGamestate();
    } else return ['cp', 'vdr', 'voip'].includes(name);
    return true;
  }

  private runUsercmds({ usercmds, messageAck, noDelta }: ClientMessage): void {
    const last = usercmds.at(-1);
    if (!last) return;
    this.channel.deltaAck = noDelta ? undefined : messageAck;
    this.channel.ping.noteMove(messageAck, this.server.level.time);
    if (this.state === 'primed') this.activate(usercmds[0]);
    const { level } = this.server;
    const avatar = level.avatars[this.slot];
    if (this.state !== 'active' || !avatar) return;
    for (const usercmd of usercmds) {
      if (usercmd.serverTime > last.serverTime || usercmd.serverTime <= this.lastUsercmd.serverTime) continue;
      this.lastUsercmd = usercmd;
      level.runUsercmd(avatar, usercmd);
    }
  }
}
