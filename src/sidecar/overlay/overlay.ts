import type { GameMap, MapRequest } from '../../bsp';
import { earliest, type Endpoint } from '../../common';
import { Mesh, type PeerStatus } from '../../mesh';
import { relayPortOf, ServerSettings } from '../../profile';
import type { ClientMessage, Gamestate, ServerMessage, Snapshot, Usercmd } from '../../q3proto';
import type { Context } from '../context';
import type { DemoWatch } from '../demo-watch';
import { Renderer, type TokensOut } from '../downstream/renderer';
import type { ModAnswer, ModRequest } from '../outbox';
import { because, type Outlook } from '../report/outlook';
import { explainRewinding } from '../rewind/explanation';
import type { ShiftGoal, ShiftReader } from '../rewind/command-shift';
import { Rewind } from '../rewind/rewind';
import { plainPlayerIn } from '../roster';
import type { ServerFacts } from '../server-state';
import { isActive } from '../snapshots';
import type { Progress } from '../timeline/timeline';
import type { UserinfoChanges, UserinfoReader } from '../upstream/userinfo';
import { Publisher } from './publisher';
import { summaryOf } from './sightings';
import { type MapState, TokenPolicy } from './token-policy';
import { TokenTeller } from './token-teller';

/** What lasts from one gamestate to the next. */
interface Level {
  readonly publisher: Publisher;
  readonly renderer: Renderer;
  readonly rewind: Rewind;
  readonly mapRequest: MapRequest;
  map: MapState;
}

/** All that the mesh adds to one connection: it keeps token, links, publisher and renderer in step with the server. */
export class Overlay {
  /** Rises whenever a peer's link, or the cause of its lack, has changed. */
  linkChanges = 0;
  private readonly mesh: Mesh;
  private readonly tokenPolicy: TokenPolicy;
  private readonly teller: TokenTeller;
  private level: Level | undefined;
  /** Why we keep our token out, and yet link with nobody. */
  private unevenField: Outlook | undefined;
  private gameIsSilent = false;
  private readonly said = new Set<string>();

  constructor(
    private readonly server: ServerFacts,
    private readonly userinfo: UserinfoReader,
    private readonly shift: ShiftReader,
    private readonly demos: DemoWatch,
    private readonly context: Context,
  ) {
    const { options, upload } = context;
    const { meshAddresses: addresses, random, room } = options;
    this.tokenPolicy = new TokenPolicy(server, userinfo);
    this.teller = new TokenTeller(server);
    const { server: at, private: isPrivate, study } = options;
    this.mesh = new Mesh({ server: at, addresses, private: isPrivate, random, room, upload, study });
  }

  get renderer(): Renderer | undefined {
    return this.level?.renderer;
  }

  get deadline(): number | undefined {
    return earliest(this.mesh.deadline, this.renderer?.deadline);
  }

  get userinfoChanges(): UserinfoChanges {
    return { token: this.tokenPolicy.token, snaps: this.renderer?.snaps, forShots: this.level?.rewind.setting };
  }

  get shiftGoal(): ShiftGoal | undefined {
    return this.level?.rewind.shiftGoal;
  }

  /** A command of ours for the game module, which the caller must send. */
  takeCommand(now: number): string | undefined {
    return this.tokenPolicy.showsMarker ? this.teller.takeCommand(this.mesh.token, now) : undefined;
  }

  peers(): PeerStatus[] {
    return this.mesh.peers();
  }

  /** Why we have no token out. */
  get objection(): Outlook | undefined {
    return this.tokenPolicy.objection ?? (this.level?.map === 'missing' ? because('no-map') : undefined);
  }

  get hasHeldRockets(): boolean {
    return this.level?.rewind.hasHeldRockets ?? false;
  }

  /** Why no peer is drawn sooner, though our token may be out. */
  obstacle({ clockObstacle }: Progress): Outlook | undefined {
    const { level } = this;
    if (level?.map !== 'loaded') return because('loading');
    if (this.unevenField) return this.unevenField;
    if (this.server.profile.physics.synchronous) return because('synchronous');
    if (clockObstacle) return because(clockObstacle);
    return level.publisher.cannotPredict ? because('physics') : undefined;
  }

  /** The player's choices have changed. */
  reconsider(now: number): void {
    this.updateToken(now);
    this.pollMesh(now);
  }

  /** Peers must not be told that they see a player sooner whose game has hung. */
  noteGameSilent(silent: boolean, now: number): void {
    if (silent === this.gameIsSilent) return;
    this.gameIsSilent = silent;
    this.reconsider(now);
  }

  /** Before the usercmds leave for the server. All else waits for `fromGame`. */
  noteAim(usercmds: readonly Usercmd[], commandsWait: boolean, now: number): void {
    this.level?.rewind.noteUsercmds(usercmds, commandsWait, this.level.renderer, now);
  }

  fromGame(message: ClientMessage, inOrder: boolean, progress: Progress, now: number): void {
    const { level, mesh } = this;
    const position = level?.publisher.positionAfter(message.usercmds, this.context.timers.coarse);
    const silentBefore = mesh.counters.framesSilent;
    if (position) mesh.publish(position.pose, position.eye, now, position.keys);
    this.context.counters.meshPacketsSaved += mesh.counters.framesSilent - silentBefore;
    this.demos.noteGamePacket(message);
    level?.renderer.noteGamePacket(message, inOrder, progress, now);
    if (message.commands.length > 0) this.updateToken(now);
    this.pollMesh(now);
  }

  /** `factsChanged`: the message has set a configstring. */
  fromServer(message: ServerMessage, factsChanged: boolean, progress: Progress, now: number): void {
    const { commands, gamestate, snapshot, downloads } = message;
    if (gamestate) this.startLevel(gamestate, now);
    else this.level?.publisher.noteCommands(commands);
    if (factsChanged) this.updateToken(now);
    for (const { text } of commands) {
      this.teller.noteCommand(text, now);
      this.level?.rewind.noteCommand(text, now);
    }

    if (snapshot && isActive(snapshot)) this.noteSnapshot(snapshot, progress, now);
    else if (snapshot || downloads.length > 0) this.renderer?.stop();
    this.pollMesh(now);
  }

  fromPeer(datagram: Buffer, from: Endpoint, now: number): string | undefined {
    const refusal = this.mesh.receive(datagram, from, now);
    if (refusal === undefined) this.context.counters.bytes.fromPeers += datagram.length;
    this.pollMesh(now);
    return refusal;
  }

  mapLoaded(request: MapRequest, map: GameMap | undefined, now: number): void {
    const { level } = this;
    if (request !== level?.mapRequest) return;
    level.map = map ? 'loaded' : 'missing';
    if (map) level.publisher.setMap(map);
    this.mesh.setMap(map, now);
    this.reconsider(now);
  }

  modLoaded(request: ModRequest, answer: ModAnswer): void {
    this.level?.publisher.modLoaded(request, answer);
  }

  setAddresses(addresses: readonly Endpoint[], now: number): void {
    this.mesh.setAddresses(addresses, now);
    this.reconsider(now);
  }

  tick(now: number): void {
    this.mesh.tick(now);
    this.pollMesh(now);
  }

  close(now: number): void {
    this.mesh.close(now);
    this.pollMesh(now);
  }

  private pollMesh(now: number): void {
    const { outbox, counters } = this.context;
    for (let output = this.mesh.poll(); output; output = this.mesh.poll()) {
      if (output.kind === 'pose') this.renderer?.notePose(output.slot, output.pose, now);
      else if (output.kind === 'peer-changed') this.linkChanges++;
      else outbox.add(output);
      if (output.kind !== 'to-peer') continue;
      counters.meshPacketsSent++;
      counters.bytes.toPeers += output.datagram.length;
    }
  }

  private startLevel(gamestate: Gamestate, now: number): void {
    const { server, userinfo, shift, mesh, demos, context } = this;
    const publisher = new Publisher(gamestate, server, shift, context.outbox);
    const rewind = new Rewind({ server, userinfo, shift, mesh, own: publisher }, context);
    const renderer = new Renderer(
      { server, userinfo, mesh, demos, own: publisher, maxGainMs: rewind.maxGainMs },
      context,
    );
    // Asked again after each gamestate: one follows a download, which may have brought the map.
    this.level = { publisher, renderer, rewind, mapRequest: server.profile.map, map: 'loading' };
    context.outbox.add({ kind: 'need-map', request: this.level.mapRequest });
    this.tokenPolicy.noteGamestate(gamestate);
    demos.noteGamestate();
    mesh.setMap(undefined, now);
  }

  private noteSnapshot(snapshot: Snapshot, progress: Progress, now: number): void {
    const { level } = this;
    this.mesh.observe(summaryOf(snapshot, this.server.roster.spectators), now);
    if (!level) return;
    if (this.tokenPolicy.noteSnapshot(snapshot, now)) this.updateToken(now);
    level.publisher.noteSnapshot(snapshot);
    level.rewind.noteSnapshot(snapshot, level.renderer, now);
    level.renderer.noteSnapshot(snapshot, this.tokensOut, progress, now);
  }

  private get withheld(): Outlook | undefined {
    const { on, consent } = this.context.options;
    if (!on) return because('off');
    return consent === 'given' ? undefined : because(consent === 'awaited' ? 'consent' : 'no-consent');
  }

  private get mayLink(): boolean {
    return this.tokenPolicy.token !== undefined && !this.unevenField && !this.gameIsSilent;
  }

  private get tokensOut(): TokensOut {
    const { roster, ownSlot } = this.server;
    const others = roster.tokens.size - (roster.tokens.has(ownSlot) ? 1 : 0);
    return !this.mayLink || others === 0 ? 'none' : others + 1 < roster.names.size ? 'some' : 'all';
  }

  private updateToken(now: number): void {
    const { level, mesh, server, tokenPolicy } = this;
    if (!level) return;
    tokenPolicy.update(mesh.token, level.map, this.withheld);
    const plainPlayer = server.profile.levelField ? plainPlayerIn(server.roster, server.ownSlot) : undefined;
    this.unevenField = plainPlayer === undefined ? undefined : because('not-all', plainPlayer);
    mesh.setRelayPort(relayPortOf(ServerSettings.ofConfigstrings(server.configstrings)), now);
    mesh.setRoster(server.ownSlot, this.mayLink ? server.roster.tokens : new Map(), now);
    const rewinding = explainRewinding(server.profile, this.userinfo.get, this.context.options.view);
    if (rewinding) this.sayOnce(rewinding);
  }

  private sayOnce(message: string): void {
    if (!this.said.has(message)) this.context.outbox.report({ level: 'info', code: 'view', message });
    this.said.add(message);
  }
}
