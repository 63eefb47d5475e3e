import type { GameMap } from '../../src/bsp';
import { Recording } from '../../src/lag';
import type { Script, ScriptedPlayer } from '../../src/player';
import type { Endpoint, Random } from '../../src/common';
import type { SidecarEvent } from '../../src/sidecar';
import { Sidecar } from './built';
import type { News } from './news';
import { DELAY_MS, type Town } from './town';

export type Mode = 'plain' | 'mesh' | 'offload';

export interface MemberOptions {
  readonly name: string;
  readonly mode: Mode;
  readonly random: Random;
  readonly script: Script;
  readonly fps: number;
  readonly server: Endpoint;
  readonly map: GameMap;
}

/** IPv4 and UDP. */
const HEADER_BYTES = 28;

/** A scripted player on the real server. Unless it plays plainly, it is behind the sidecar's whole core. */
export class Member {
  readonly game: ScriptedPlayer;
  readonly core: InstanceType<typeof Sidecar> | undefined;
  /** Its own movement, by the clock of a packet capture. */
  readonly recording = new Recording();
  readonly events: SidecarEvent[] = [];
  readonly fromServer = { bytes: 0, datagrams: 0 };
  /** Set it to start listening. */
  news: News | undefined;

  constructor(town: Town, { name, mode, random, script, fps, server, map }: MemberOptions) {
    const { agenda } = town;
    const soon = (work: () => void): void => agenda.at(agenda.now, work);
    const toGame = (datagram: Buffer): void => soon(() => this.game.receive(datagram, agenda.now));
    let fromServer = toGame;
    const uplink = town.open(DELAY_MS.server, (datagram) => {
      this.fromServer.bytes += datagram.length + HEADER_BYTES;
      this.fromServer.datagrams++;
      fromServer(datagram);
    });
    const toServer = (datagram: Buffer): void => uplink.send(datagram, server);
    let fromGame = toServer;

    if (mode !== 'plain') {
      const mesh = town.open(DELAY_MS.peer, (datagram, from) => act((now) => core.fromPeer(datagram, from, now)));
      const core = new Sidecar(
        { server, meshAddresses: [mesh], offload: mode === 'offload', random: (count) => random.bytes(count) },
        {
          toGame: toGame,
          toServer,
          toPeer: mesh.send,
          needMap: (request) => soon(() => act((now) => core.mapLoaded(request, map, now))),
          report: (event) => this.events.push(event),
        },
      );
      const act = town.drive(core);
      fromServer = (datagram) => act((now) => core.fromServer(datagram, now));
      fromGame = (datagram) => soon(() => act((now) => core.fromGame(datagram, now)));
      this.core = core;
    }

    const { recording } = this;
    const { timeOrigin } = performance;
    this.game = town.play(
      { name, random: random.fork('game'), script, fps, maxPackets: this.core && 'every frame' },
      {
        send: fromGame,
        frame: (frame) => this.news?.frame(frame),
        gamestate: (gamestate, now) => recording.received({ gamestate }, timeOrigin + now),
        snapshot: (snapshot, now) => {
          this.news?.snapshot(snapshot);
          recording.received({ snapshot: { ...snapshot, entities: [] } }, timeOrigin + now);
        },
        usercmds: (usercmds, now) => recording.sent({ usercmds }, timeOrigin + now),
      },
    );
  }

  get links(): number {
    return this.core?.peers().filter(({ meshed }) => meshed).length ?? 0;
  }
}
