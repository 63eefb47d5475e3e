import { redactCommand, withoutTokens } from '../capture';
import {
  type ChannelKeys,
  ClientEnd,
  type ClientMessage,
  infoSet,
  isConnectionless,
  tokenize,
  writeConnect,
} from '../q3proto';
import { Recording } from '../lag';

export type GamePacket = Pick<ClientMessage, 'serverId' | 'usercmds' | 'commands' | 'voice'>;

/** Says to one sidecar what the recorded game said, without its passwords, and keeps what it is shown. */
export class StandInClient {
  readonly recording = new Recording();
  private readonly end: ClientEnd;

  constructor(private readonly keys: ChannelKeys) {
    this.end = new ClientEnd(keys);
  }

  connect(recordedUserinfo: string): Buffer {
    const { challenge, qport } = this.keys;
    const [, userinfo = ''] = tokenize(cleaned(`userinfo "${recordedUserinfo}"`));
    return writeConnect(infoSet(infoSet(userinfo, 'challenge', String(challenge)), 'qport', String(qport)));
  }

  play({ serverId, usercmds, commands, voice }: GamePacket, now: number): Buffer[] {
    for (const { text } of commands) this.end.queueCommand(cleaned(text));
    this.recording.sent({ usercmds }, now);
    return this.end.send({ serverId, usercmds, voice });
  }

  receive(datagram: Buffer, now: number): void {
    if (isConnectionless(datagram)) return;
    const arrival = this.end.receive(datagram);
    if (arrival.kind === 'message') this.recording.received(arrival.message, now);
  }
}

function cleaned(command: string): string {
  const [name, userinfo = ''] = tokenize(command);
  return redactCommand(name === 'userinfo' ? `userinfo "${withoutTokens(userinfo, 'userinfo')}"` : command);
}
