import type { GameMap } from '../../src/bsp';
import type { Script, ScriptedPlayer } from '../../src/player';
import type { Endpoint, Random } from '../../src/common';
import type { Snapshot, Usercmd } from '../../src/q3proto';
import { Mesh, poseOf, Predictor, readRoster, sightingsOf, snapshots } from '../crowd/built';
import { DELAY_MS, type Town } from '../crowd/town';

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
  readonly mesh: InstanceType<typeof Mesh>;
  private readonly act: ReturnType<Town['drive']>;
  private predictor: InstanceType<typeof Predictor> | undefined;
  private basis: Snapshot | undefined;
  private linking = false;

  constructor(
    town: Town,
    private readonly options: PeerOptions,
  ) {
    const { name, random, script, fps, server, forwarder, onPose } = options;
    let arriving: Buffer;
    const port = town.open(DELAY_MS.peer, (datagram, from) => {
      arriving = datagram;
      this.act((now) => this.mesh.receive(datagram, from, now));
    });
    this.mesh = new Mesh(
      { server, addresses: [port], random: (count) => random.bytes(count) },
      { send: port.send, pose: (_, { commandTime }) => onPose(arriving, commandTime), peerChanged: () => {} },
    );
    this.act = town.drive(this.mesh);
    this.act((now) => this.mesh.setMap(options.map, now));

    const uplink = town.open(0, (d) => this.game.receive(d, town.agenda.now));
    // The game shows us each usercmd in a packet of its own. The server needs only those that repeat the ones before.
    const framesPerPacket = forwarder ? 1 : Math.ceil(fps / PACKETS_PER_SECOND);
    let frames = 0;
    const userinfo = { ...SHORT_USERINFO, snaps: `${options.snaps}`, color2: `5 ${this.mesh.token}` };
    this.game = town.play(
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

  private observe(snapshot: Snapshot, now: number): void {
    if (!snapshots.isActive(snapshot)) return;
    const { ps, serverTime } = snapshot;
    const subjectSlot = this.options.subjectSlot();
    if (!this.linking && subjectSlot !== undefined) this.link(subjectSlot, now);
    this.basis = snapshot;
    this.predictor ??= new Predictor(this.options.map.collision, this.game.physics);
    this.predictor.setSnapshot(snapshot);
    const entities = snapshot.entities.filter(({ number }) => number === subjectSlot);
    const players = entities.length > 0 ? sightingsOf(snapshot) : [];
    const us = { origin: ps.origin, eye: snapshots.eyeOf(ps), teleportBit: snapshots.teleportBitOf(ps) };
    this.mesh.observe({ serverTime, spectators: new Set(), spectating: false, players, ...us }, now);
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
    this.mesh.publish(state && poseOf(state, basis), snapshots.eyeOf(state ?? basis.ps), now);
  }
}
