// In a room, a token's addresses are encrypted and authenticated in the SIV manner (RFC 5297) with HMAC-SHA-256:
//
//   tag = HMAC(key, 1, the plain token)      addresses ^= HMAC(key, 2, the token up to and with the tag)
//
// The tag takes the place of the fingerprint's last bytes, so a room costs no space. It is also the nonce, so other
// addresses under the same fingerprint get another key stream.
import { createHmac, scrypt, timingSafeEqual } from 'node:crypto';

export const ROOM_TAG_BYTES = 4;
const KEY_BYTES = 32;
/** Anyone who sees a token can try secrets on it, so each try costs 16 MiB and five passes over them. */
const SCRYPT_COST = { N: 2 ** 14, r: 8, p: 5 };
const Purpose = { TAG: 1, STREAM: 2, HELLO: 3 } as const;

/** Those who share a secret. Only they can read each other's tokens, and only they get an answer. */
export class Room {
  readonly helloKey: Buffer;

  constructor(private readonly key: Buffer) {
    this.helloKey = this.hmac(Purpose.HELLO);
  }

  /** Slow on purpose, and off the event loop. */
  static fromSecret(secret: string): Promise<Room> {
    return new Promise((resolve, reject) =>
      scrypt(secret.normalize('NFC'), 'q3mesh room', KEY_BYTES, SCRYPT_COST, (error, key) =>
        error ? reject(error) : resolve(new Room(key)),
      ),
    );
  }

  /** `head` stays readable, and the tag and the hidden `body`, of at most 32 bytes, follow it. */
  seal(head: Buffer, body: Buffer): Buffer {
    const tag = this.tagOf(head, body);
    return Buffer.concat([head, tag, this.mask(head, tag, body)]);
  }

  /** The body, or undefined if it was sealed in another room or changed since. */
  open(head: Buffer, sealed: Buffer): Buffer | undefined {
    const tag = sealed.subarray(0, ROOM_TAG_BYTES);
    const body = this.mask(head, tag, sealed.subarray(ROOM_TAG_BYTES));
    return timingSafeEqual(tag, this.tagOf(head, body)) ? body : undefined;
  }

  private tagOf(head: Buffer, body: Buffer): Buffer {
    return this.hmac(Purpose.TAG, head, body).subarray(0, ROOM_TAG_BYTES);
  }

  private mask(head: Buffer, tag: Buffer, body: Buffer): Buffer {
    const stream = this.hmac(Purpose.STREAM, head, tag);
    return Buffer.from(body.map((byte, i) => byte ^ stream[i]));
  }

  private hmac(purpose: number, ...parts: Buffer[]): Buffer {
    return createHmac('sha256', this.key)
      .update(Buffer.concat([Buffer.of(purpose), ...parts]))
      .digest();
  }
}
