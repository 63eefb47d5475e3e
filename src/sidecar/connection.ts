import {
  ClientEnd,
  type ClientMessage,
  Configstring,
  detectFraming,
  infoGet,
  printable,
  ServerEnd,
  tokenize,
} from '../q3proto';
import { Downstream } from './downstream/downstream';
import type { Admission } from './handshake';
import { Match } from './overlay/overlay';
import { type Context, DEFAULT_MAX_PACKETS, earliest } from './types';
import { Upstream } from './upstream/upstream';
import { ServerMeter, type Vitals } from './vitals';

/** Before the first gamestate we have renumbered nothing, and can still step aside. */
const UNREADABLE_BEFORE_STEPPING_ASIDE = 3;
/** The game's own `cl_timeout`. A server that times a crashed game out sends no goodbye. */
const SERVER_TIMEOUT_MS = 200_000;

const REFERER_ADVICE =
  "The game may be fetching files from this server's web site, and names q3mesh's address as its Referer. If the site " +
  'refuses, join the server directly once to get the files.';

interface Legs {
  /** We are the server's client, */
  readonly server: ClientEnd;
  /** and the game's server. */
  readonly game: ServerEnd;
  readonly upstream: Upstream;
  readonly downstream: Downstream;
}

/** One sequenced connection, ended on both sides: each leg has its own sequence numbers, keys and delta bases. */
export class Connection {
  /** All that the mesh adds. Without it the connection is a plain relay. */
  match: Match | undefined;
  open = true;
  /** Made when the game's first datagram has shown the framing. */
  private legs: Legs | undefined;
  private readonly meter = new ServerMeter();
  private gameSequence = 0;
  private unreadable = 0;
  private sawGamestate = false;
  /** From a gamestate that offers downloads over HTTP until the game has loaded the map. */
  private mayFetchOverHttp = false;
  private timeoutAt: number | undefined;

  constructor(
    private readonly admission: Admission,
    private readonly context: Context,
    private readonly stepAside: () => void,
  ) {}

  get deadline(): number | undefined {
    return earliest(this.legs?.upstream.deadline, this.match && earliest(this.match.deadline, this.timeoutAt));
  }

  vitals(now: number): Vitals {
    const { maxPackets = DEFAULT_MAX_PACKETS, offload = false } = this.context.options;
    return { ...this.meter.read(now), maxPackets, offload, mesh: this.match?.vitals() };
  }

  /** True if the datagram held a new message. */
  fromClient(datagram: Buffer, now: number): boolean {
    const legs = this.legs ?? this.makeLegs(datagram);
    const arrival = legs.game.receive(datagram);
    if (arrival.kind === 'ignored') this.drop('game', arrival.reason);
    else if (!this.legs) this.start(legs);
    if (arrival.kind !== 'message') return false;

    const { sequence, message } = arrival;
    const { server, upstream, downstream } = legs;
    const inOrder = sequence === this.gameSequence + 1;
    server.skip(sequence - this.gameSequence - 1);
    this.gameSequence = sequence;

    // The server ignores what comes under an old serverId.
    const heard = message.serverId === downstream.serverId;
    if (heard) downstream.hold.noteGamestateArrived();
    upstream.forward(message, downstream.acks.translate(message.messageAck), heard, now);
    if (heard) this.meter.fromClient(message, now);
    if (heard) this.inMatch(now, (match) => match.fromClient(message, inOrder, now));
    this.noteLeaving(message, heard, now);
    return true;
  }

  fromServer(datagram: Buffer, now: number): void {
    // The server may speak first. It repeats all that matters.
    if (!this.legs) return this.drop('server', 'framing-unknown');
    const arrival = this.legs.server.receive(datagram);
    if (arrival.kind === 'ignored') return this.drop('server', arrival.reason);
    if (arrival.kind === 'fragment') return;

    const { sequence, message } = arrival;
    this.timeoutAt = now + SERVER_TIMEOUT_MS;
    this.sawGamestate ||= message.gamestate !== undefined;
    if (message.gamestate) {
      const serverinfo = message.gamestate.configstrings.get(Configstring.SERVERINFO) ?? '';
      this.mayFetchOverHttp = infoGet(serverinfo, 'sv_dlURL') !== '';
    }
    if (message.snapshot) this.context.counters.realSnapshots++;
    this.meter.fromServer(message, now);
    this.legs.upstream.noteAnswer(message, now);
    const deferred = this.inMatch(now, (match) => match.fromServer(message, now)) ?? false;
    this.legs.downstream.accept(sequence, message, deferred);
    this.inMatch(now, (match) => match.tick(now));

    const farewell = message.commands.find(({ text }) => /^disconnect(\s|$)/.test(text));
    if (farewell) this.end(`The server ended the connection: ${printable(tokenize(farewell.text)[1] ?? '')}`, now);
  }

  tick(now: number): void {
    if (this.match && now >= (this.timeoutAt ?? Infinity)) this.end('The server has stopped answering.', now);
    this.inMatch(now, (match) => match.tick(now));
    this.legs?.upstream.tick(now);
  }

  /** A bug in the mesh's half of the sidecar costs the gain, and not the match. */
  inMatch<T>(now: number, act: (match: Match) => T): T | undefined {
    if (!this.match) return undefined;
    try {
      return act(this.match);
    } catch (error) {
      this.context.out.report({
        level: 'error',
        code: 'fault',
        message: `A bug in q3mesh (${printable(String(error))}). The match goes on through the server.`,
        stack: (error as Error).stack,
      });
      this.close(now);
      return undefined;
    }
  }

  /** Leaves the mesh. The legs go on relaying, as both ends repeat their goodbyes. */
  close(now: number): void {
    const match = this.match;
    this.match = undefined;
    this.admission.userinfo.token = this.admission.userinfo.snaps = undefined;
    try {
      match?.close(now);
    } catch {
      // Peers notice our silence soon enough.
    }
  }

  leave(now: number): void {
    this.close(now);
    if (!this.open || !this.legs) return;
    this.legs.upstream.disconnect(now);
    this.legs.downstream.disconnect('q3mesh was closed');
  }

  private makeLegs(firstDatagram: Buffer): Legs {
    const { challenge, qport, userinfo } = this.admission;
    const keys = { challenge, qport, framing: detectFraming(firstDatagram, 'to-server', challenge) };
    const server = new ClientEnd(keys);
    const game = new ServerEnd(keys);
    const downstream = new Downstream(game, this.context);
    const upstream = new Upstream(server, userinfo, this.context, () => downstream.floodProtects);
    return { server, game, upstream, downstream };
  }

  private start(legs: Legs): void {
    this.legs = legs;
    this.context.out.report({ level: 'info', code: 'connected', message: 'The game is connected to the server.' });
    if (this.context.options.mesh ?? true) {
      this.match = new Match(legs.downstream, this.admission.userinfo, this.context);
    }
  }

  private noteLeaving({ commands, usercmds }: ClientMessage, heard: boolean, now: number): void {
    if (heard && usercmds.length > 0) this.mayFetchOverHttp = false;
    if (!commands.some(({ text }) => text === 'disconnect')) return;
    this.end('The game has left the server.', now);
    // The game leaves for the time of such a download, or because it has failed.
    if (this.mayFetchOverHttp) this.context.out.report({ level: 'info', code: 'download', message: REFERER_ADVICE });
  }

  private end(message: string, now: number): void {
    if (this.open) this.context.out.report({ level: 'info', code: 'disconnected', message });
    this.open = false;
    this.close(now);
    this.legs?.downstream.flush();
  }

  private drop(source: 'game' | 'server', reason: string): void {
    this.context.counters.drop(source, reason);
    if (reason !== 'unreadable' || this.sawGamestate) return;
    if (++this.unreadable === UNREADABLE_BEFORE_STEPPING_ASIDE) this.stepAside();
  }
}
