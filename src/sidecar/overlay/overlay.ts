import type { GameMap, MapRequest } from '../../bsp';
import { type Endpoint, Mesh, type PeerStatus } from '../../mesh';
import { mayRewind, profileOf, ServerSettings } from '../../profile';
import {
  type ClientMessage,
  Configstring,
  Configstrings,
  type Gamestate,
  Limit,
  type ServerMessage,
  type Snapshot,
} from '../../q3proto';
import type { Downstream } from '../downstream/downstream';
import { GamestateRoom } from './gamestate-room';
import { Level } from '../downstream/renderer';
import { readRoster, type Roster } from '../roster';
import { sightingsOf } from './sightings';
import { eyeOf, isActive, isPlaying, teleportBitOf } from '../snapshots';
import { type TokenFacts, TokenPolicy } from './token-policy';
import { type Context, earliest } from '../types';
import type { Userinfo } from '../upstream/userinfo';
import type { MeshVitals } from '../vitals';

/** The mesh's side of one connection: it follows what the server says, and keeps token, links and level in step. */
export class Match {
  private readonly mesh: Mesh;
  private readonly tokenPolicy: TokenPolicy;
  private readonly configstrings = new Configstrings();
  private roster: Roster = readRoster(this.configstrings);
  private ownSlot = 0;
  private level: Level | undefined;
  private room: GamestateRoom | undefined;
  private mapRequest: MapRequest | undefined;
  private map: TokenFacts['map'] = 'loading';
  private readonly said = new Set<string>();

  constructor(
    private readonly downstream: Downstream,
    private readonly userinfo: Userinfo,
    private readonly context: Context,
  ) {
    const { options, out, counters, uplink } = context;
    this.tokenPolicy = new TokenPolicy(userinfo, context);
    this.mesh = new Mesh(
      { server: options.server, addresses: options.meshAddresses, random: options.random, room: options.room, uplink },
      {
        send: (datagram, to, hops) => {
          counters.meshPacketsSent++;
          counters.bytes.toPeers += datagram.length;
          out.toPeer(datagram, to, hops);
        },
        suspectMapping: () => out.suspectMapping?.(),
        pose: (slot, pose, now) => this.level?.scene.notePose(slot, pose, now),
        peerChanged: (status) => this.reportPeer(status),
      },
    );
  }

  get deadline(): number | undefined {
    return earliest(this.mesh.deadline, this.level?.timeline.deadline);
  }

  peers(): PeerStatus[] {
    return this.mesh.peers();
  }

  vitals(): MeshVitals {
    const { level, roster, ownSlot } = this;
    const inserts = level && !roster.spectators.has(ownSlot) && !this.obstacleIn(level);
    return {
      objection: this.map === 'missing' ? 'the map could not be loaded' : this.tokenPolicy.lastReason,
      names: new Map([...roster.colouredNames].filter(([slot]) => slot !== ownSlot)),
      peers: this.peers(),
      maxGainMs: (shotDelayMs) => (inserts ? level.maxGainFor(shotDelayMs) : 0),
    };
  }

  fromClient(message: ClientMessage, inOrder: boolean, now: number): void {
    const silentBefore = this.mesh.counters.framesSilent;
    this.level?.fromClient(message, inOrder, now);
    this.context.counters.meshPacketsSaved += this.mesh.counters.framesSilent - silentBefore;
    if (message.commands.length > 0) this.updateToken(now);
    this.level?.timeline.advance(now);
  }

  /** Returns whether the timeline will deliver the message's snapshot. */
  fromServer({ commands, gamestate, snapshot, downloads }: ServerMessage, now: number): boolean {
    const changed = commands.map(({ text }) => this.configstrings.apply(text)).filter((index) => index !== undefined);
    if (gamestate) this.startLevel(gamestate, now);
    else if (changed.length > 0) this.noteConfigstrings(changed, now);

    if (snapshot && isActive(snapshot)) this.noteSnapshot(snapshot, now);
    else if (snapshot || downloads.length > 0) this.level?.timeline.stop();
    return this.level?.timeline.inserting ?? false;
  }

  fromPeer(datagram: Buffer, from: Endpoint, now: number): string | undefined {
    const refusal = this.mesh.receive(datagram, from, now);
    if (refusal !== undefined) return refusal;
    this.context.counters.bytes.fromPeers += datagram.length;
    this.level?.timeline.advance(now);
    return undefined;
  }

  mapLoaded(request: MapRequest, map: GameMap | undefined, now: number): void {
    if (request !== this.mapRequest) return;
    this.map = map ? 'loaded' : 'missing';
    if (map) this.level?.setMap(map);
    this.mesh.setMap(map, now);
    this.updateToken(now);
  }

  setAddresses(addresses: readonly Endpoint[], now: number): void {
    this.mesh.setAddresses(addresses, now);
    this.updateToken(now);
  }

  tick(now: number): void {
    this.level?.timeline.advance(now);
    if (now >= (this.mesh.deadline ?? Infinity)) this.mesh.tick(now);
  }

  close(now: number): void {
    this.mesh.close(now);
  }

  private startLevel(gamestate: Gamestate, now: number): void {
    this.configstrings.reset(gamestate);
    this.room = new GamestateRoom(gamestate, this.configstrings);
    this.tokenPolicy.noteGamestate();
    this.ownSlot = gamestate.clientNum;
    this.roster = readRoster(this.configstrings);
    this.level = new Level(
      profileOf(ServerSettings.ofConfigstrings(this.configstrings)),
      this.mesh,
      this.userinfo,
      this.downstream,
      this.context,
    );
    this.map = 'loading';
    this.mesh.setMap(undefined, now);
    this.updateToken(now);
    // Asked again after each gamestate: one follows a download, which may have brought the map.
    this.mapRequest = this.level.profile.map;
    this.context.out.needMap(this.mapRequest);
  }

  private noteConfigstrings(changed: readonly number[], now: number): void {
    if (!this.level) return;
    if (changed.some((index) => index <= Configstring.MOTD))
      this.level.profile = profileOf(ServerSettings.ofConfigstrings(this.configstrings));
    if (changed.some((index) => index >= Configstring.PLAYERS && index < Configstring.PLAYERS + Limit.clients)) {
      this.roster = readRoster(this.configstrings);
    }
    this.updateToken(now);
  }

  private noteSnapshot(snapshot: Snapshot, now: number): void {
    const { ps, serverTime } = snapshot;
    const { names, spectators, tokens } = this.roster;
    this.mesh.observe(
      {
        serverTime,
        spectators,
        spectating: !isPlaying(ps),
        origin: ps.origin,
        eye: eyeOf(ps),
        teleportBit: teleportBitOf(ps),
        players: sightingsOf(snapshot),
      },
      now,
    );
    const facts = this.tokenFacts;
    if (facts && this.tokenPolicy.noteSnapshot(snapshot, facts, now)) this.updateToken(now);
    const others = tokens.size - (tokens.has(this.ownSlot) ? 1 : 0);
    const company = !this.tokenPolicy.carrying || others === 0 ? 'none' : others + 1 < names.size ? 'some' : 'all';
    this.level?.fromServer(snapshot, company, now);
    const obstacle = this.level && company !== 'none' && this.obstacleIn(this.level);
    if (obstacle) this.sayOnce(`Peers are shown through the server, because ${obstacle}.`);
  }

  private get tokenFacts(): TokenFacts | undefined {
    const { level, room, roster, ownSlot, map } = this;
    return level && room && { profile: level.profile, roster, ownSlot, room, map };
  }

  private updateToken(now: number): void {
    const { level, mesh, roster, tokenPolicy, tokenFacts } = this;
    if (!level || !tokenFacts) return;
    tokenPolicy.update(mesh.token, tokenFacts);
    mesh.setRoster(this.ownSlot, tokenPolicy.carrying ? roster.tokens : new Map(), now);
    this.explainView(level);
  }

  private explainView({ profile }: Level): void {
    if (!mayRewind(profile, (key) => this.userinfo.get(key)) || this.context.options.view === 'fresh') return;
    const tests = profile.rewinding.hitscan === 'yes' ? 'tests' : 'may test';
    this.sayOnce(
      `This server (${profile.name}) ${tests} shots against what the plain game draws, so peers stay there for your aim. ` +
        'With --view fresh you see them sooner, and must aim behind them.',
    );
  }

  /** Why no snapshot can be inserted on this server. */
  private obstacleIn({ profile }: Level): string | undefined {
    return profile.physics.synchronous ? 'it has g_synchronousClients on' : this.downstream.hold.obstacle;
  }

  private sayOnce(message: string): void {
    if (!this.said.has(message)) this.context.out.report({ level: 'info', code: 'view', message });
    this.said.add(message);
  }

  private reportPeer({ slot, meshed, reason }: PeerStatus): void {
    const name = this.roster.names.get(slot);
    if (name === undefined) return;
    const message = meshed ? `${name} is meshed.` : `${name} is shown through the server: ${reason}.`;
    this.context.out.report({ level: 'info', code: 'peer', message });
  }
}
