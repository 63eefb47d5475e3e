import {
  ClientEnd,
  type ClientMessage,
  ClientRule,
  Configstring,
  detectFraming,
  type Framing,
  infoGet,
  printable,
  ServerEnd,
  type ServerMessage,
  tokenize,
} from '../q3proto';
import { earliest, type Endpoint, formatEndpoint } from '../common';
import type { PeerStatus } from '../mesh';
import { takeConsoleCommands } from './console/commands';
import type { Context } from './context';
import { DemoWatch } from './demo-watch';
import { Downstream } from './downstream/downstream';
import type { Admission, GameCard } from './handshake';
import type { Opening } from './newcomer';
import { Overlay } from './overlay/overlay';
import { afterMoveTo, because, type Outlook } from './report/outlook';
import type { Report } from './report/report';
import { Reporter } from './report/reporter';
import { CommandShift, NO_SHIFT } from './rewind/command-shift';
import { ServerState } from './server-state';
import { Upstream } from './upstream/upstream';
import { NO_CHANGES } from './upstream/userinfo';

/** Before the first gamestate we have renumbered nothing, and can still step aside. */
const UNREADABLE_BEFORE_STEPPING_ASIDE = 3;

const REFERER_ADVICE =
  "The game may be fetching files from this server's web site, and names q3mesh's address as its Referer. If the site " +
  'refuses, join the server directly once to get the files.';

interface Legs {
  /** We are the server's client, */
  readonly toServer: ClientEnd;
  /** and the game's server. */
  readonly toGame: GameLeg;
  readonly upstream: Upstream;
  readonly downstream: Downstream;
}

/** The game's leg, on its way from one connection to the next. */
export interface GameLeg {
  readonly end: ServerEnd;
  readonly framing: Framing;
  readonly demos: DemoWatch;
}

/** One sequenced connection, ended on both sides: each leg has its own sequence numbers, keys and delta bases. */
export class Connection {
  open = true;
  /** Made when the game's first datagram has shown the framing. */
  private legs: Legs | undefined;
  /** Without it the connection only passes messages on. */
  private overlay: Overlay | undefined;
  private readonly server = new ServerState();
  private readonly reporter: Reporter;
  private readonly shift: CommandShift;
  /** The overlay's work waits for `resume`, so that it delays no packet to the server. */
  private unpublished: { readonly message: ClientMessage; readonly inOrder: boolean } | undefined;
  private mayInsert = false;
  private gameSequence = 0;
  /** Until the game has acknowledged this message, what it says is meant for the server that it comes from. */
  private firstOwnMessage: number | undefined;
  private cameByMove = false;
  private unreadableMessages = 0;
  private sawGamestate = false;
  /** A server that times a crashed game out sends no goodbye. */
  private timeoutAt: number;

  constructor(
    private readonly admission: Admission,
    private readonly context: Context,
    now: number,
  ) {
    this.reporter = new Reporter(this.server, admission.userinfo, context, now);
    this.timeoutAt = now + ClientRule.timeoutMs;
    this.shift = new CommandShift(context.options.recordedServer ?? false);
  }

  /** We cannot read this protocol. */
  get unreadable(): boolean {
    return this.unreadableMessages >= UNREADABLE_BEFORE_STEPPING_ASIDE;
  }

  get deadline(): number | undefined {
    return earliest(this.legs?.upstream.deadline, this.overlay?.deadline, this.reporter.deadline);
  }

  get report(): Report {
    return this.reporter.report;
  }

  /** Undefined unless the game is on the map, and so can be given another. */
  get card(): GameCard | undefined {
    const { card, userinfo } = this.admission;
    if (!this.legs || !this.open || this.reporter.liveness.gameLoads) return undefined;
    return {
      gameName: card.gameName,
      userinfo: userinfo.asAtConnect(card.userinfo),
      framing: this.legs.toGame.framing,
    };
  }

  peers(): PeerStatus[] {
    return this.overlay?.peers() ?? [];
  }

  /** True if the datagram held a new message. */
  fromGame(datagram: Buffer, now: number): boolean {
    const legs = this.legs ?? this.makeLegs(datagram);
    const arrival = legs.toGame.end.receive(datagram);
    if (arrival.kind === 'ignored') this.drop('game', arrival.reason);
    else if (!this.legs) this.start(legs);
    if (arrival.kind !== 'message') return false;

    const { sequence } = arrival;
    if (this.firstOwnMessage !== undefined) {
      this.gameSequence = sequence - 1;
      if (arrival.message.messageAck < this.firstOwnMessage) return true;
      this.firstOwnMessage = undefined;
    }
    const message = this.withoutOurCommands(arrival.message, now);
    const { toServer, upstream, downstream } = legs;
    const inOrder = sequence === this.gameSequence + 1;
    toServer.skip(sequence - this.gameSequence - 1);
    this.gameSequence = sequence;

    const heard = downstream.noteServerId(message.serverId);
    const messageAck = downstream.translateAck(message.messageAck);
    if (heard) this.withOverlay(now, (overlay) => overlay.noteAim(message.usercmds, upstream.holdsCommands, now));
    this.shift.noteUsercmds(message.usercmds, this.overlay?.shiftGoal ?? NO_SHIFT);
    const userinfo = this.overlay?.userinfoChanges ?? NO_CHANGES;
    const mayCommand = heard && upstream.mayCommand(message, userinfo, now);
    const ownCommand = mayCommand ? this.withOverlay(now, (overlay) => overlay.takeCommand(now)) : undefined;
    upstream.forward(message, { messageAck, heard, userinfo, ownCommand }, now);
    if (heard) this.unpublished = { message, inOrder };
    this.reporter.fromGame(message, heard, now);
    if (message.commands.some(({ text }) => text === 'disconnect')) this.noteLeaving(now);
    return true;
  }

  fromServer(datagram: Buffer, now: number): void {
    // The server may speak first. It repeats all that matters.
    if (!this.legs) return this.drop('server', 'framing-unknown');
    const arrival = this.legs.toServer.receive(datagram);
    if (arrival.kind === 'ignored') this.drop('server', arrival.reason);
    else if (arrival.kind === 'message') this.accept(arrival.sequence, arrival.message, now);
  }

  /** Returns why the datagram was of no use, if it was not. */
  fromPeer(datagram: Buffer, from: Endpoint, now: number): string | undefined {
    if (!this.overlay) return 'not-in-a-match';
    const refusal = this.withOverlay(now, (overlay) => overlay.fromPeer(datagram, from, now));
    this.mayInsert ||= refusal === undefined;
    return refusal;
  }

  tick(now: number): void {
    if (now >= (this.reporter.deadline ?? Infinity)) this.review(now);
    this.withOverlay(now, (overlay) => overlay.tick(now));
    this.legs?.upstream.tick(now);
    this.mayInsert = true;
  }

  /** Does the next piece of the work that waits: our pose to the peers, then a snapshot to the game. False if none did. */
  resume(now: number): boolean {
    const { legs, unpublished, mayInsert } = this;
    if (!legs || !(unpublished || mayInsert)) return false;
    const { downstream } = legs;
    this.unpublished = undefined;
    this.mayInsert = unpublished !== undefined;
    this.withOverlay(now, (overlay) => {
      if (unpublished) overlay.fromGame(unpublished.message, unpublished.inOrder, downstream.progress, now);
      else if (overlay.renderer?.inserting) downstream.insert(overlay.renderer, now);
    });
    return true;
  }

  /** A bug in the overlay costs the gain, and not the match. */
  withOverlay<T>(now: number, act: (overlay: Overlay) => T): T | undefined {
    const { overlay } = this;
    if (!overlay) return undefined;
    try {
      const { linkChanges } = overlay;
      const result = act(overlay);
      if (overlay.linkChanges !== linkChanges) this.reporter.hurry(now);
      return result;
    } catch (error) {
      this.reportBug(error);
      this.leaveMesh(now);
      return undefined;
    }
  }

  /** The legs go on, as both ends repeat their goodbyes. */
  leaveMesh(now: number): void {
    const { overlay } = this;
    this.overlay = undefined;
    try {
      overlay?.close(now);
    } catch (error) {
      // Peers notice our silence soon enough.
      this.reportBug(error);
    }
  }

  /** Another connection takes this one's place, with no goodbye. */
  abandon(now: number): void {
    this.reporter.end(undefined, now);
    this.leaveMesh(now);
  }

  /** The player's choices have changed. */
  reconsider(now: number): void {
    this.withOverlay(now, (overlay) => overlay.reconsider(now));
    this.reporter.hurry(now);
  }

  leave(now: number): void {
    this.part('q3mesh was closed', now);
  }

  /** Leaves the server, and keeps the game waiting for another. */
  release(now: number): GameLeg {
    this.part(undefined, now);
    return this.legs!.toGame;
  }

  /** In place of a handshake: the game gets the server's gamestate, as at a change of map. */
  adopt(toGame: GameLeg, { toServer, messages }: Opening, now: number): void {
    this.firstOwnMessage = toGame.end.sequence + 1;
    this.cameByMove = true;
    this.start(this.legsOf(toServer, toGame));
    for (const { sequence, message } of messages) this.accept(sequence, message, now);
  }

  private part(reasonForGame: string | undefined, now: number): void {
    this.abandon(now);
    if (!this.open || !this.legs) return;
    this.legs.upstream.disconnect(now);
    this.legs.downstream.finish(reasonForGame);
  }

  private accept(sequence: number, received: ServerMessage, now: number): void {
    const { upstream, downstream } = this.legs!;
    const message = this.shift.toGame(received);
    this.timeoutAt = now + ClientRule.timeoutMs;
    if (message.gamestate) this.sawGamestate = true;
    if (message.snapshot) this.context.counters.realSnapshots++;
    const factsChanged = this.server.note(message);
    this.reporter.fromServer(message, this.overlay?.renderer?.snaps !== undefined, now);
    upstream.noteAnswer(message, now);
    this.withOverlay(now, (overlay) => overlay.fromServer(message, factsChanged, downstream.progress, now));
    downstream.accept(sequence, message, this.overlay?.renderer?.inserting ?? false);
    this.withOverlay(now, (overlay) => overlay.tick(now));
    this.mayInsert = true;

    const farewell = message.commands.find(({ text }) => /^disconnect(\s|$)/.test(text));
    if (farewell) this.end(because('dropped', printable(tokenize(farewell.text)[1] ?? '') || 'it gave no reason'), now);
  }

  private review(now: number): void {
    const { reporter } = this;
    if (now >= this.timeoutAt) return this.end(because('timed-out'), now);
    reporter.review(this.overlay, this.legs?.downstream.progress, now);
    this.withOverlay(now, (overlay) => overlay.noteGameSilent(reporter.report.outlook.cause === 'game-silent', now));
  }

  private withoutOurCommands(message: ClientMessage, now: number): ClientMessage {
    if (message.commands.length === 0) return message;
    const { context, reporter } = this;
    return takeConsoleCommands(message, {
      context,
      list: () => reporter.list(),
      reconsider: () => this.reconsider(now),
    });
  }

  private reportBug(error: unknown): void {
    this.context.outbox.report({
      level: 'error',
      code: 'fault',
      message: `A bug in q3mesh (${printable(String(error))}). The match goes on through the server.`,
      stack: (error as Error).stack,
    });
  }

  private makeLegs(firstDatagram: Buffer): Legs {
    const { challenge, qport } = this.admission;
    const framing = detectFraming(firstDatagram, 'to-server', challenge);
    const keys = { challenge, qport, framing };
    return this.legsOf(new ClientEnd(keys), { end: new ServerEnd(keys), framing, demos: new DemoWatch() });
  }

  private legsOf(toServer: ClientEnd, toGame: GameLeg): Legs {
    const { server, context } = this;
    const upstream = new Upstream(toServer, this.admission.userinfo, this.shift, server, context);
    return { toServer, toGame, upstream, downstream: new Downstream(toGame.end, server, context) };
  }

  private start(legs: Legs): void {
    const { server, context } = this;
    this.legs = legs;
    context.outbox.report({ level: 'info', code: 'connected', message: 'The game is connected to the server.' });
    if (context.options.mesh)
      this.overlay = new Overlay(server, this.admission.userinfo, this.shift, legs.toGame.demos, context);
  }

  private noteLeaving(now: number): void {
    this.end(because('left'), now);
    // The game leaves for the time of a download over HTTP, or because that has failed.
    const offersHttp = infoGet(this.server.configstrings.get(Configstring.SERVERINFO), 'sv_dlURL') !== '';
    if (this.reporter.liveness.gameLoads && offersHttp)
      this.context.outbox.report({ level: 'info', code: 'download', message: REFERER_ADVICE });
  }

  private end(outlook: Outlook, now: number): void {
    const server = formatEndpoint(this.context.options.server);
    this.reporter.end(this.cameByMove ? afterMoveTo(server, outlook) : outlook, now);
    this.open = false;
    this.leaveMesh(now);
    this.legs?.downstream.flush();
  }

  private drop(source: 'game' | 'server', reason: string): void {
    this.context.counters.drop(source, reason);
    if (reason === 'unreadable' && !this.sawGamestate) this.unreadableMessages++;
  }
}
