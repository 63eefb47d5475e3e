import type { GameMap } from '../../bsp';
import type { Physics } from '../../movement';
import { profileOf, ServerSettings } from '../../profile';
import { Configstring, type Gamestate, infoGet, isConnectionless, SnapFlag } from '../../q3proto';
import type { Script } from '../../player';
import type { Endpoint, Random } from '../../common';
import type { EventLoop } from '../../virtual';
import { botUsercmd } from '../game/bot';
import type { Place } from '../game/fixtures';
import { Level } from '../game/level';
import { Client } from './client';
import { Door, type Send } from './door';
import { Occupant } from './occupant';
import { infoOf, type ServerOptions, serverinfoOf, type Settings, systeminfoOf } from './options';

/** A new level runs four frames of 100 ms before anybody sees it. */
const SETTLING_MS = 400;
const QPORT_OFFSET = 4;

export interface NamedMap {
  readonly name: string;
  readonly map: GameMap;
}

/** A model of an ioquake3 server and its game. The public methods are what an admin, or fate, can do to it. */
export class Server {
  /** Everybody who was dropped or has left, and why. */
  readonly drops: { readonly name: string; readonly reason: string; readonly at: number }[] = [];
  /** Where players spawn, by name. Others get one of the map's spawn points. */
  readonly starts = new Map<string, Place>();
  readonly fps: number;
  level!: Level;
  serverId = 0;
  /** The serverId before any `map_restart`. */
  mapServerId = 0;
  serverCount = 0;
  checksumFeed = 0;
  private occupants: Occupant[] = [];
  private readonly bots = new Map<Occupant, Script>();
  private readonly configstrings = new Map<number, string>();
  private readonly door: Door;

  constructor(
    readonly options: ServerOptions,
    private map: NamedMap,
    private readonly loop: EventLoop,
    private readonly random: Random,
    send: Send,
  ) {
    this.fps = options.fps ?? 20;
    this.door = new Door(this, loop, random.fork('challenges'), send);
    this.configstrings.set(Configstring.SERVERINFO, serverinfoOf(options));
    this.configstrings.set(Configstring.SYSTEMINFO, systeminfoOf(options));
    this.load(options.startTime ?? SETTLING_MS);
    this.runFrame();
  }

  get now(): number {
    return this.loop.now;
  }

  get clients(): Client[] {
    return this.occupants.filter((occupant) => occupant instanceof Client);
  }

  get freeSlot(): number {
    let slot = 0;
    while (this.occupants.some((occupant) => occupant.slot === slot)) slot++;
    return slot;
  }

  get floodProtect(): boolean {
    return infoGet(this.configstring(Configstring.SERVERINFO), 'sv_floodProtect') !== '0';
  }

  /** As a client counts them towards its limit. The server itself does not check. */
  get configstringChars(): number {
    return [...this.configstrings.values()].reduce((sum, text) => sum + text.length + 1, 1);
  }

  receive(datagram: Buffer, from: Endpoint): void {
    if (isConnectionless(datagram)) return this.door.receive(datagram, from);
    if (datagram.length < QPORT_OFFSET + 2) return;
    const qport = datagram.readUInt16LE(QPORT_OFFSET);
    this.clients.find(({ origin }) => origin.address === from.address && origin.qport === qport)?.receive(datagram);
  }

  configstring(index: number): string {
    return this.configstrings.get(index) ?? '';
  }

  setConfigstring(index: number, text: string): void {
    if (text === this.configstring(index)) return;
    if (text === '') this.configstrings.delete(index);
    else this.configstrings.set(index, text);
    for (const client of this.clients) client.configstringChanged(index);
  }

  /** `sets KEY VALUE` */
  setServerinfo(settings: Settings): void {
    this.setInfo(Configstring.SERVERINFO, settings);
    this.level.physics = this.physics;
  }

  setSysteminfo(settings: Settings): void {
    this.setInfo(Configstring.SYSTEMINFO, settings);
    this.level.physics = this.physics;
  }

  broadcast(command: string): void {
    for (const client of this.clients) client.command(command);
  }

  /** Returns its slot. */
  addBot(name: string, script: Script): number {
    const bot = new Occupant(
      this,
      this.freeSlot,
      infoOf({ name, model: 'sarge', skill: '3', color1: '4', color2: '5' }),
    );
    this.bots.set(bot, script);
    this.admit(bot);
    bot.enterLevel();
    return bot.slot;
  }

  /** By default to the same map. Configstrings set by hand are lost. */
  changeMap(map = this.map): void {
    const oldTime = this.level.time;
    const { clients } = this;
    this.map = map;
    for (const index of this.configstrings.keys())
      if (index > Configstring.SYSTEMINFO) this.configstrings.delete(index);
    // First, so that the new configstrings are not sent as commands.
    for (const client of clients) client.mapChanged(oldTime);
    this.load(SETTLING_MS);
    for (const client of clients) if (client.state !== 'zombie') client.describe();
  }

  restartMap(): void {
    this.startLevel(this.level.time + SETTLING_MS);
    for (const client of this.clients) client.mapRestarted();
    this.announceServerId();
  }

  intermission(): void {
    this.setConfigstring(Configstring.INTERMISSION, '1');
    this.level.intermission();
  }

  /** The process ends and starts anew. One that is shut down tells its clients, and one that crashes does not. */
  restart(how: 'shutdown' | 'crash'): void {
    for (const client of how === 'shutdown' ? this.clients : []) {
      client.command('disconnect "Server quit"');
      client.sendSnapshot();
    }
    this.occupants = [...this.bots.keys()];
    this.changeMap();
  }

  /** In place of whoever holds that slot. */
  admit(occupant: Occupant): void {
    this.occupants = [...this.occupants.filter(({ slot }) => slot !== occupant.slot), occupant];
    this.level.leave(occupant.slot);
    occupant.describe();
  }

  noteDrop({ name, slot }: Client, reason: string): void {
    this.drops.push({ name, reason, at: this.now });
    this.level.leave(slot);
    this.broadcast(`print "${name} ${reason}\n"`);
    this.setConfigstring(Configstring.PLAYERS + slot, '');
  }

  gamestateFor(clientNum: number): Gamestate {
    const configstrings = new Map([...this.configstrings].sort(([a], [b]) => a - b));
    const { checksumFeed, level } = this;
    return { serverCommandSequence: 0, configstrings, baselines: level.baselines, clientNum, checksumFeed };
  }

  private get physics(): Physics {
    return { ...profileOf(ServerSettings.ofConfigstrings(this.configstrings)).physics, ...this.options.physics };
  }

  private setInfo(index: number, settings: Settings): void {
    this.setConfigstring(index, infoOf(settings, this.configstring(index)));
  }

  private load(time: number): void {
    this.checksumFeed = this.random.int(2 ** 32) | 0;
    this.setInfo(Configstring.SERVERINFO, { mapname: this.map.name });
    this.startLevel(time);
    this.mapServerId = this.serverId;
    this.announceServerId();
  }

  private startLevel(time: number): void {
    this.serverId = Math.max(this.serverId + 1, Math.floor(this.now));
    this.serverCount ^= SnapFlag.SERVERCOUNT;
    const random = this.random.fork(`level ${this.serverId}`);
    this.level = new Level(this.map.map, this.options.game ?? 'openarena', this.physics, time, random);
    for (const bot of this.bots.keys()) {
      bot.describe();
      bot.enterLevel();
    }
  }

  private announceServerId(): void {
    this.setInfo(Configstring.SYSTEMINFO, { sv_serverid: String(this.serverId) });
  }

  private runFrame(): void {
    const { level, now } = this;
    const frameMs = Math.trunc(1000 / this.fps);
    for (const [{ slot }, script] of this.bots) {
      const avatar = level.avatars[slot]!;
      level.runUsercmd(avatar, botUsercmd(script, avatar, level.time + frameMs, now));
    }
    level.runFrame(level.time + frameMs);
    this.occupants = this.occupants.filter((occupant) => !(occupant instanceof Client) || occupant.runFrame());
    this.loop.at(now + frameMs, () => this.runFrame());
  }
}
