import type { GameMap } from '../../src/bsp';
import type { Endpoint, Random } from '../../src/common';
import { DELAY_MS, eyeOf, type LiveNetwork, type LiveSocket } from '../../src/lab/match';
import { Mesh } from '../../src/mesh';
import { Predictor } from '../../src/movement';
import type { Script, ScriptedPlayer } from '../../src/player';
import type { Snapshot, Usercmd } from '../../src/q3proto';
import { poseOf, summaryOf } from '../../src/sidecar/overlay/sightings';
import { readRoster } from '../../src/sidecar/roster';
import { isActive } from '../../src/sidecar/snapshots';
import { Timer } from '../../src/virtual';

export interface PeerOptions {
  readonly name: string;
  readonly random: Random;
  readonly script: Script;
  readonly fps: number;
  readonly snaps: number;
  readonly map: GameMap;
  readonly server: Endpoint;
  /** Where this player's packets go in place of the server. */
  readonly forwarder?: Endpoint;
  readonly subjectSlot: () => number | undefined;
  /** A pose of the subject's has come in this datagram. */
  readonly onPose: (datagram: Buffer, commandTime: number) => void;
}

const PACKETS_PER_SECOND = 30;

/** Short values, so that the tokens of a full server fit into its configstrings. */
export const SHORT_USERINFO = { model: 'a', headmodel: 'a', team_model: 'a', team_headmodel: 'a' };

/**
 * To the subject's sidecar this is a whole peer: it has a token, a link, frontiers, and poses that the server bears out.
 * But it links with nobody else, draws nothing from the mesh, and sits beside the server, where there is little to
 * predict. So dozens fit on one core.
 */
export class Peer {
  readonly game: ScriptedPlayer;
  readonly mesh: Mesh;
  private readonly socket: LiveSocket;
  private readonly timer: Timer;
  private predictor: Predictor | undefined;
  private basis: Snapshot | undefined;
  private linking = false;

  constructor(
    private readonly network: LiveNetwork,
    private readonly options: PeerOptions,
  ) {
    const { name, random, script, fps, server, forwarder } = options;
    this.socket = network.open({ delayMs: DELAY_MS.peer }, (datagram, from) =>
      this.act((now) => this.mesh.receive(datagram, from, now), datagram),
    );
    this.mesh = new Mesh({ server, addresses: [this.socket], random: (count) => random.bytes(count) });
    this.timer = new Timer(network.loop, () => this.act((now) => this.mesh.tick(now)));
    this.act((now) => this.mesh.setMap(options.map, now));

    const uplink = network.open({}, (datagram) => this.game.receive(datagram, network.loop.now));
    // The game shows us each usercmd in a packet of its own. The server needs only those that repeat the ones before.
    const framesPerPacket = forwarder ? 1 : Math.ceil(fps / PACKETS_PER_SECOND);
    let frames = 0;
    const userinfo = { ...SHORT_USERINFO, snaps: `${options.snaps}`, color2: `5 ${this.mesh.token}` };
    this.game = network.play(
      { name, random, script, fps, userinfo, maxPackets: 'every frame', packetDup: framesPerPacket - 1 },
      {
        send: (datagram) => {
          if (!this.game.frame || ++frames % framesPerPacket === 0) uplink.send(datagram, forwarder ?? server);
        },
        snapshot: (snapshot) => this.act((now) => this.observe(snapshot, now)),
        usercmds: (usercmds) => this.act((now) => this.publish(usercmds, now)),
      },
    );
  }

  /** Makes a call into the mesh, carries out what comes of it, and sets a timer for its deadline. */
  private act(call: (now: number) => void, arrived?: Buffer): void {
    const { now } = this.network.loop;
    call(now);
    for (let output = this.mesh.poll(); output; output = this.mesh.poll()) {
      if (output.kind === 'to-peer') this.socket.send(output.datagram, output.to);
      else if (output.kind === 'pose' && arrived) this.options.onPose(arrived, output.pose.commandTime);
    }
    const { deadline = Infinity } = this.mesh;
    this.timer.set(deadline === Infinity ? undefined : Math.max(Math.ceil(deadline), Math.floor(now) + 1));
  }

  private observe(snapshot: Snapshot, now: number): void {
    if (!isActive(snapshot)) return;
    const subjectSlot = this.options.subjectSlot();
    if (!this.linking && subjectSlot !== undefined) this.link(subjectSlot, now);
    this.basis = snapshot;
    this.predictor ??= new Predictor(this.options.map.collision, this.game.physics);
    this.predictor.setSnapshot(snapshot);
    // Only the subject's sighting is used, and working out a crowd's is slow.
    const seesSubject = snapshot.entities.some(({ number }) => number === subjectSlot);
    this.mesh.observe(summaryOf(seesSubject ? snapshot : { ...snapshot, entities: [] }, new Set()), now);
  }

  private link(subjectSlot: number, now: number): void {
    const slots = [this.game.clientNum!, subjectSlot];
    const tokens = new Map([...readRoster(this.game.configstrings).tokens].filter(([slot]) => slots.includes(slot)));
    this.linking = tokens.size === slots.length;
    if (this.linking) this.mesh.setRoster(this.game.clientNum!, tokens, now);
  }

  private publish(usercmds: readonly Usercmd[], now: number): void {
    const { predictor, basis } = this;
    if (!predictor || !basis) return;
    predictor.addUsercmds(usercmds);
    const { state } = predictor;
    this.mesh.publish(state && poseOf(state, basis), eyeOf(state ?? basis.ps), now);
  }
}
