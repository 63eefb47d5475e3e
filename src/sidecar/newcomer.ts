import {
  atoi,
  ClientEnd,
  detectFraming,
  type Framing,
  infoGet,
  infoSet,
  isConnectionless,
  printable,
  readConnectionless,
  type ServerMessage,
  writeConnect,
  writeConnectionless,
} from '../q3proto';
import type { Context } from './context';
import { type Admission, type GameCard, MAX_REFUSAL_CHARS } from './handshake';
import { Userinfo } from './upstream/userinfo';

/** The first two share a server's allowance of one a second. */
const REPEAT_MS = { challenge: 1000, connect: 1000, gamestate: 300 };
/** A server may hold its challenge back for 5 s, and makes one who has just left wait for 3 s. */
const PATIENCE_MS = 8000;

/** A connection to a server that has got as far as a gamestate, and has no game yet. */
export interface Opening {
  readonly admission: Admission;
  readonly toServer: ClientEnd;
  /** From the gamestate on. */
  readonly messages: { readonly sequence: number; readonly message: ServerMessage }[];
}

/** Joins a server in a game's name, while that game still plays elsewhere. If it fails, the game has lost nothing. */
export class Newcomer {
  opening: Opening | undefined;
  private readonly nonce: number;
  private readonly giveUpAt: number;
  private admission: Admission | undefined;
  private stage: keyof typeof REPEAT_MS | 'over' = 'challenge';
  private toServer: ClientEnd | undefined;
  private framing: Framing | undefined;
  private repeatAt: number;

  constructor(
    private readonly game: GameCard,
    private readonly context: Context,
    now: number,
  ) {
    this.nonce = context.options.random(4).readInt32LE();
    this.giveUpAt = now + PATIENCE_MS;
    this.repeatAt = now;
  }

  get deadline(): number | undefined {
    return this.stage === 'over' ? undefined : this.repeatAt;
  }

  tick(now: number): void {
    if (this.stage === 'over' || now < this.repeatAt) return;
    if (now >= this.giveUpAt) {
      return this.end(this.stage === 'gamestate' ? 'it sends no map that q3mesh can read' : 'it does not answer');
    }
    this.repeatAt = now + REPEAT_MS[this.stage];
    for (const datagram of this.question()) this.context.outbox.toServer(datagram);
  }

  fromServer(datagram: Buffer, now: number): void {
    const { stage } = this;
    if (isConnectionless(datagram)) this.readAnswer(datagram);
    else if (this.toServer) this.readMessage(datagram);
    if (this.stage === stage) return;
    this.repeatAt = now;
    this.tick(now);
  }

  private question(): Buffer[] {
    const { admission, game } = this;
    if (!admission) return [writeConnectionless(`getchallenge ${this.nonce} ${game.gameName}`.trim())];
    // A server sends its gamestate to whoever names another serverId than its own.
    if (this.toServer) return this.toServer.send({ serverId: 0, usercmds: [] });
    const userinfo = infoSet(game.userinfo, 'challenge', String(admission.challenge));
    return [writeConnect(admission.userinfo.withDirectGuid(userinfo))];
  }

  private readAnswer(datagram: Buffer): void {
    const { command, args, body } = readConnectionless(datagram);
    const { stage, game } = this;
    if (stage !== 'challenge' && stage !== 'connect') return;
    if (command === 'print') this.end(`it says: ${printable(body).slice(0, MAX_REFUSAL_CHARS).replace(/\.$/, '')}`);
    else if (stage === 'challenge' && command === 'challengeresponse' && args.length > 0) {
      const userinfo = new Userinfo(game.userinfo, this.context.options.directGuid);
      this.admission = {
        challenge: atoi(args[0]),
        qport: atoi(infoGet(game.userinfo, 'qport')) & 0xffff,
        userinfo,
        card: game,
      };
      this.stage = 'connect';
    } else if (stage === 'connect' && command === 'connectresponse') {
      this.toServer = new ClientEnd({ ...this.admission!, framing: game.framing });
      this.stage = 'gamestate';
    }
  }

  private readMessage(datagram: Buffer): void {
    const admission = this.admission!;
    // Each leg has a framing of its own, so a server that speaks first may choose.
    if (!this.framing) {
      this.framing = detectFraming(datagram, 'to-client', admission.challenge);
      if (this.framing !== this.game.framing) this.toServer = new ClientEnd({ ...admission, framing: this.framing });
    }
    const toServer = this.toServer!;
    const arrival = toServer.receive(datagram);
    if (arrival.kind !== 'message') return;
    if (arrival.message.gamestate && this.stage === 'gamestate') {
      this.opening = { admission, toServer, messages: [] };
      this.end(undefined);
    }
    this.opening?.messages.push(arrival);
  }

  private end(failure: string | undefined): void {
    this.stage = 'over';
    this.context.outbox.add({ kind: 'joined', failure });
  }
}
