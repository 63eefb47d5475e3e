import { atoi, infoGet, readConnectionless, writeConnect } from '../q3proto';
import type { Context } from './types';
import { Userinfo } from './userinfo';

const ANSWER_WAIT_MS = 2500;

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
  deadline: number | undefined;

  constructor(private readonly context: Context) {}

  fromClient(datagram: Buffer, now: number): void {
    const packet = readConnectionless(datagram);
    if (packet.command === 'getchallenge' || packet.command === 'connect') {
      if (!this.saidSilent) this.deadline ??= now + ANSWER_WAIT_MS;
    }
    const info = packet.command === 'connect' ? packet.args[0] : undefined;
    this.context.out.toServer(info === undefined ? datagram : this.connect(info));
  }

  fromServer(datagram: Buffer): Admission | undefined {
    this.context.out.toClient(datagram);
    this.deadline = undefined;
    this.saidSilent = false;

    const packet = readConnectionless(datagram);
    const asked = this.asked;
    if (packet.command !== 'connectresponse' || !asked) return undefined;
    // Old servers name no challenge. A wrong one answers an earlier attempt, and the game ignores it too.
    if (packet.args.length > 0 && atoi(packet.args[0]) !== asked.challenge) return undefined;
    this.asked = undefined;
    return asked;
  }

  tick(now: number): void {
    if (this.deadline === undefined || now < this.deadline) return;
    this.deadline = undefined;
    this.saidSilent = true;
    this.context.out.report({
      level: 'warn',
      code: 'server-silent',
      message: 'The server does not answer. Trying again for as long as the game does.',
    });
  }

  private connect(info: string): Buffer {
    const userinfo = new Userinfo(info, this.context.options.directGuid);
    if (userinfo.guidIsForeign && !this.asked) {
      this.context.out.report({
        level: 'warn',
        code: 'identity',
        message:
          "Cannot find the game's qkey file, so the server sees another cl_guid than when you connect directly. " +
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
