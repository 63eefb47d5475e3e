import {
  atoi,
  type ChannelKeys,
  type Framing,
  infoSet,
  printable,
  readConnectionless,
  writeConnect,
  writeConnectionless,
} from '../q3proto';

const RETRY_MS = 3000;

export interface Identity {
  readonly framing: Framing;
  readonly protocol: number;
  readonly qport: number;
  readonly nonce: number;
}

/** From `getchallenge` to `connectResponse`. Each question is repeated until it is answered. */
export class Handshake {
  /** The last thing that the server printed, which is how it refuses. */
  refusal: string | undefined;
  private challenge: number | undefined;
  private askedAt = -Infinity;

  constructor(private readonly identity: Identity) {}

  /** The packet that is due, if one is. */
  poll(localTime: number, userinfo: string): Buffer | undefined {
    if (localTime - this.askedAt < RETRY_MS) return undefined;
    this.askedAt = localTime;
    const { protocol, qport, nonce } = this.identity;
    if (this.challenge === undefined) return writeConnectionless(`getchallenge ${nonce} Quake3Arena`);
    const extras = Object.entries({ protocol, qport, challenge: this.challenge });
    return writeConnect(extras.reduce((info, [key, value]) => infoSet(info, key, String(value)), userinfo));
  }

  /** Takes a connectionless packet. Returns the channel's keys once the server has accepted us. */
  receive(datagram: Buffer): ChannelKeys | undefined {
    const { command, args, body } = readConnectionless(datagram);
    const { framing, qport, nonce } = this.identity;
    const { challenge } = this;
    if (command === 'print') this.refusal = printable(body.trim());
    if (command === 'challengeresponse' && challenge === undefined && (args.length < 2 || atoi(args[1]) === nonce)) {
      this.challenge = atoi(args[0] ?? '');
      this.askedAt = -Infinity;
    }
    if (command !== 'connectresponse' || challenge === undefined) return undefined;
    return framing === 'legacy' || atoi(args[0] ?? '') === challenge ? { framing, challenge, qport } : undefined;
  }
}
