import { atoi, infoGet, readConnectionless, writeConnect } from '../q3proto';
import type { Context } from './context';
import { Userinfo } from './upstream/userinfo';

const ANSWER_WAIT_MS = 2500;

/** The server's own words, and those that it passes on from id's authorize server. */
const CD_KEY_REFUSAL = /cd.?key|unknown_to_auth/i;
const CD_KEY_ADVICE =
  "The server has id's authorize server check your CD key (sv_strictAuth), and the game presents its key only when " +
  'it connects to an internet address. Join this server directly.';

/** A `connect` that the server has accepted. */
export interface Admission {
  readonly challenge: number;
  readonly qport: number;
  readonly userinfo: Userinfo;
}

/** Passes connectionless packets both ways, and learns the channel's keys from those that set one up. */
export class Handshake {
  private asked: Admission | undefined;
  private saidSilent = false;
  /** Until the server has given a challenge. */
  private awaitsChallenge = false;
  private explainedCdKey = false;
  deadline: number | undefined;

  constructor(private readonly context: Context) {}

  fromGame(datagram: Buffer, now: number): void {
    const packet = readConnectionless(datagram);
    if (packet.command === 'getchallenge' || packet.command === 'connect') {
      if (!this.saidSilent) this.deadline ??= now + ANSWER_WAIT_MS;
    }
    if (packet.command === 'getchallenge') this.awaitsChallenge = true;
    const info = packet.command === 'connect' ? packet.args[0] : undefined;
    this.context.outbox.toServer(info === undefined ? datagram : this.connect(info));
  }

  fromServer(datagram: Buffer): Admission | undefined {
    this.context.outbox.toGame(datagram);
    this.deadline = undefined;
    this.saidSilent = false;

    const packet = readConnectionless(datagram);
    if (packet.command === 'challengeresponse') this.awaitsChallenge = this.explainedCdKey = false;
    if (packet.command === 'print' && this.awaitsChallenge) this.explainRefusal(packet.body);
    const asked = this.asked;
    if (packet.command !== 'connectresponse' || !asked) return undefined;
    // Old servers name no challenge. A wrong one answers an earlier attempt, and the game ignores it too.
    if (packet.args.length > 0 && atoi(packet.args[0]) !== asked.challenge) return undefined;
    this.asked = undefined;
    return asked;
  }

  expectNoAnswer(): void {
    this.deadline = undefined;
  }

  tick(now: number): void {
    if (this.deadline === undefined || now < this.deadline) return;
    this.deadline = undefined;
    this.saidSilent = true;
    this.context.outbox.report({
      level: 'warn',
      code: 'server-silent',
      message: 'The server does not answer. Trying again for as long as the game does.',
    });
  }

  private explainRefusal(text: string): void {
    if (this.explainedCdKey || !CD_KEY_REFUSAL.test(text)) return;
    this.explainedCdKey = true;
    this.context.outbox.report({ level: 'warn', code: 'cd-key', message: CD_KEY_ADVICE });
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
    };
    return writeConnect(userinfo.withDirectGuid(info));
  }
}
