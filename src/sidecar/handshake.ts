import {
  atoi,
  type Framing,
  infoGet,
  printable,
  readConnectionless,
  writeConnect,
  writeConnectionless,
} from '../q3proto';
import type { Context } from './context';
import { eventOf } from './report/log-lines';
import { because, type Outlook, withAdvice } from './report/outlook';
import { Userinfo } from './upstream/userinfo';

/**
 * A server may hold its challenge back for 5 s, to hear from id's authorize server, and the game asks every 3 s. So
 * we first ask it something else, and then still wait that out: a proxy may pass nothing but the game's own questions.
 */
const WAIT_MS = { toProbe: 2500, afterProbe: 4500 };
const PROBE_TAG = 'q3mesh';
/** The game has given up when it has missed two of its turns. */
const GIVEN_UP_MS = 7000;

/** The server's own words, and those that it passes on from id's authorize server. */
const CD_KEY_REFUSAL = /cd.?key|unknown_to_auth/i;
const PASSWORD_REFUSAL = /password/i;
export const MAX_REFUSAL_CHARS = 200;

/** How a game introduces itself to a server. */
export interface GameCard {
  /** What follows its own number in a `getchallenge`. */
  readonly gameName: string;
  /** That of a `connect`, as it would be now. */
  readonly userinfo: string;
  readonly framing: Framing;
}

/** A `connect` that the server has accepted. */
export interface Admission {
  readonly challenge: number;
  readonly qport: number;
  readonly userinfo: Userinfo;
  readonly card: Omit<GameCard, 'framing'>;
}

/** Passes connectionless packets both ways, and learns the channel's keys from those that set one up. */
export class Handshake {
  private asked: Admission | undefined;
  /** How the game's attempt to connect stands, and when it last asked. */
  private attempt: { outlook: Outlook; askedAt: number } | undefined;
  private gameName = '';
  private probed = false;
  /** The game's last question was to be let in. The answer to an rcon command is a `print` too. */
  private awaitsVerdict = false;
  deadline: number | undefined;

  constructor(private readonly context: Context) {}

  /** Undefined unless the game is trying to connect. */
  outlook(now: number): Outlook | undefined {
    return this.attempt && now - this.attempt.askedAt < GIVEN_UP_MS ? this.attempt.outlook : undefined;
  }

  fromGame(datagram: Buffer, now: number): void {
    const packet = readConnectionless(datagram);
    this.awaitsVerdict = packet.command === 'getchallenge' || packet.command === 'connect';
    if (this.awaitsVerdict) {
      this.attempt = { outlook: this.outlook(now) ?? because('connecting'), askedAt: now };
      if (this.attempt.outlook.cause !== 'no-answer') this.deadline ??= now + WAIT_MS.toProbe;
    }
    if (packet.command === 'getchallenge') this.gameName = packet.args[1] ?? '';
    const info = packet.command === 'connect' ? packet.args[0] : undefined;
    this.context.outbox.toServer(info === undefined ? datagram : this.connect(info));
  }

  fromServer(datagram: Buffer): Admission | undefined {
    const packet = readConnectionless(datagram);
    const answersProbe = packet.command === 'inforesponse' && infoGet(packet.body, 'challenge') === PROBE_TAG;
    if (!answersProbe) this.context.outbox.toGame(datagram);
    this.expectNoAnswer();
    if (this.attempt?.outlook.cause === 'no-answer') this.attempt.outlook = because('connecting');
    if (packet.command === 'print' && this.awaitsVerdict) this.explainRefusal(printable(packet.body));

    const asked = this.asked;
    if (packet.command !== 'connectresponse' || !asked) return undefined;
    // Old servers name no challenge. A wrong one answers an earlier attempt, and the game ignores it too.
    if (packet.args.length > 0 && atoi(packet.args[0]) !== asked.challenge) return undefined;
    this.asked = this.attempt = undefined;
    this.awaitsVerdict = false;
    return asked;
  }

  expectNoAnswer(): void {
    this.deadline = undefined;
    this.probed = false;
  }

  tick(now: number): void {
    if (this.deadline === undefined || now < this.deadline) return;
    if (this.probed) {
      this.expectNoAnswer();
      return this.conclude(because('no-answer'));
    }
    this.probed = true;
    this.deadline = now + WAIT_MS.afterProbe;
    this.context.outbox.toServer(writeConnectionless(`getinfo ${PROBE_TAG}`));
  }

  private explainRefusal(text: string): void {
    const cause = CD_KEY_REFUSAL.test(text) ? 'cd-key' : PASSWORD_REFUSAL.test(text) ? 'password' : 'refused';
    const outlook = because(cause, text.slice(0, MAX_REFUSAL_CHARS));
    this.conclude(outlook);
    // The game shows only the last such text while it connects.
    if (cause === 'password') this.context.outbox.tellPlayer(`${text.replace(/\.$/, '')}: ${withAdvice(outlook)}`);
  }

  private conclude(outlook: Outlook): void {
    const { attempt } = this;
    if (!attempt || attempt.outlook.cause === outlook.cause) return;
    attempt.outlook = outlook;
    this.context.outbox.report(eventOf(outlook)!);
  }

  private connect(info: string): Buffer {
    const userinfo = new Userinfo(info, this.context.options.directGuid);
    if (userinfo.guidIsForeign && !this.asked) {
      // Only Quake3e names itself.
      const file = infoGet(info, 'client') ? "Quake3e's q3key" : "the game's qkey";
      this.context.outbox.report({
        level: 'warn',
        code: 'identity',
        message:
          `Cannot find ${file} file, so the server sees another cl_guid than when you connect directly. ` +
          'Admin rights and statistics that rest on it will not apply. Give its folder with --game-path.',
      });
    }
    this.asked = {
      challenge: atoi(infoGet(info, 'challenge')),
      qport: atoi(infoGet(info, 'qport')) & 0xffff,
      userinfo,
      card: { gameName: this.gameName, userinfo: info },
    };
    return writeConnect(userinfo.withDirectGuid(info));
  }
}
