// Noise_XX_25519_ChaChaPoly_SHA256, under the names of the Noise specification (revision 34, section 5).
//
//   -> e
//   <- e, ee, s, es
//   -> s, se
import { createHash, createHmac, createPrivateKey, createPublicKey, diffieHellman, type KeyObject } from 'node:crypto';
import { ChaCha20Poly1305 } from '@stablelib/chacha20poly1305';

export const DHLEN = 32;
export const TAGLEN = 16;
const PROTOCOL_NAME = 'Noise_XX_25519_ChaChaPoly_SHA256';
const XX = [['e'], ['e', 'ee', 's', 'es'], ['s', 'se']] as const;
const EMPTY = Buffer.alloc(0);
/** All of an X25519 private key's encoding but its 32 bytes (RFC 8410, section 7). */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b656e04220420', 'hex');

export interface KeyPair {
  readonly privateKey: KeyObject;
  readonly publicKey: Buffer;
}

/** GENERATE_KEYPAIR, from 32 random bytes. */
export function generateKeyPair(secret: Buffer): KeyPair {
  // A JWK would have to hold the public key already.
  const privateKey = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, secret]), format: 'der', type: 'pkcs8' });
  return { privateKey, publicKey: Buffer.from(privateKey.export({ format: 'jwk' }).x!, 'base64url') };
}

export function dh({ privateKey }: KeyPair, remote: Buffer): Buffer {
  const key = { kty: 'OKP', crv: 'X25519', x: remote.toString('base64url') };
  return diffieHellman({ privateKey, publicKey: createPublicKey({ key, format: 'jwk' }) });
}

function hkdf(chainingKey: Buffer, inputKeyMaterial: Buffer): [Buffer, Buffer] {
  const tempKey = createHmac('sha256', chainingKey).update(inputKeyMaterial).digest();
  const output1 = createHmac('sha256', tempKey).update('\x01').digest();
  return [output1, createHmac('sha256', tempKey).update(output1).update('\x02').digest()];
}

/** Datagrams are lost and reordered, so the caller names each nonce (section 11.4) and never encrypts twice with one. */
export class CipherState {
  /** Node's own sets up a native object for each packet, which takes twice as long for one of our size. */
  private readonly aead: ChaCha20Poly1305;
  private readonly nonce = Buffer.alloc(12);

  constructor(key: Buffer) {
    this.aead = new ChaCha20Poly1305(key);
  }

  encryptWithAd(n: number, ad: Buffer | undefined, plaintext: Buffer): Buffer {
    this.nonce.writeUInt32LE(n, 4);
    const ciphertext = Buffer.allocUnsafe(plaintext.length + TAGLEN);
    this.aead.seal(this.nonce, plaintext, ad, ciphertext);
    return ciphertext;
  }

  /** Undefined unless the ciphertext is authentic. */
  decryptWithAd(n: number, ad: Buffer | undefined, ciphertext: Buffer): Buffer | undefined {
    if (ciphertext.length < TAGLEN) return undefined;
    this.nonce.writeUInt32LE(n, 4);
    const plaintext = Buffer.allocUnsafe(ciphertext.length - TAGLEN);
    return this.aead.open(this.nonce, ciphertext, ad, plaintext) ? plaintext : undefined;
  }
}

class SymmetricState {
  // The protocol's name is exactly HASHLEN bytes long.
  h: Buffer = Buffer.from(PROTOCOL_NAME);
  private ck = this.h;
  private cipher: CipherState | undefined;
  private n = 0;

  get hasKey(): boolean {
    return this.cipher !== undefined;
  }

  mixKey(inputKeyMaterial: Buffer): void {
    const [ck, tempK] = hkdf(this.ck, inputKeyMaterial);
    this.ck = ck;
    this.cipher = new CipherState(tempK);
    this.n = 0;
  }

  mixHash(data: Buffer): void {
    this.h = createHash('sha256').update(this.h).update(data).digest();
  }

  encryptAndHash(plaintext: Buffer): Buffer {
    const ciphertext = this.cipher?.encryptWithAd(this.n++, this.h, plaintext) ?? plaintext;
    this.mixHash(ciphertext);
    return ciphertext;
  }

  decryptAndHash(ciphertext: Buffer): Buffer {
    const plaintext = this.cipher ? this.cipher.decryptWithAd(this.n++, this.h, ciphertext) : ciphertext;
    if (!plaintext) throw new Error('the handshake message is not authentic');
    this.mixHash(ciphertext);
    return plaintext;
  }

  split(): [CipherState, CipherState] {
    const [tempK1, tempK2] = hkdf(this.ck, EMPTY);
    return [new CipherState(tempK1), new CipherState(tempK2)];
  }
}

export class HandshakeState {
  private symmetric = new SymmetricState();
  private re: Buffer = EMPTY;
  private rs: Buffer = EMPTY;
  private step = 0;

  constructor(
    private readonly initiator: boolean,
    prologue: Buffer,
    private readonly s: KeyPair,
    private readonly e: KeyPair,
  ) {
    this.symmetric.mixHash(prologue);
  }

  get handshakeHash(): Buffer {
    return this.symmetric.h;
  }

  writeMessage(payload: Buffer = EMPTY): Buffer {
    const parts: Buffer[] = [];
    for (const token of XX[this.step++]) {
      if (token === 'e') {
        parts.push(this.e.publicKey);
        this.symmetric.mixHash(this.e.publicKey);
      } else if (token === 's') parts.push(this.symmetric.encryptAndHash(this.s.publicKey));
      else this.mixDh(token);
    }
    return Buffer.concat([...parts, this.symmetric.encryptAndHash(payload)]);
  }

  /**
   * The payload, or undefined if the message is not authentic or its static key is not the expected one.
   * Unlike in the specification a failure leaves the state as it was, so that a forged datagram aborts nothing.
   */
  readMessage(message: Buffer, isExpected: (rs: Buffer) => boolean): Buffer | undefined {
    const before = { symmetric: Object.assign(new SymmetricState(), this.symmetric), re: this.re, rs: this.rs };
    let offset = 0;
    const take = (length: number): Buffer => {
      if (offset + length > message.length) throw new Error('the handshake message is too short');
      return Buffer.from(message.subarray(offset, (offset += length)));
    };
    try {
      for (const token of XX[this.step]) {
        if (token === 'e') {
          this.re = take(DHLEN);
          this.symmetric.mixHash(this.re);
        } else if (token === 's') {
          this.rs = this.symmetric.decryptAndHash(take(DHLEN + (this.symmetric.hasKey ? TAGLEN : 0)));
          if (!isExpected(this.rs)) throw new Error('the static key is not the expected one');
        } else this.mixDh(token);
      }
      const payload = this.symmetric.decryptAndHash(message.subarray(offset));
      this.step++;
      return payload;
    } catch {
      Object.assign(this, before);
      return undefined;
    }
  }

  split(): { send: CipherState; receive: CipherState } {
    const [c1, c2] = this.symmetric.split();
    return this.initiator ? { send: c1, receive: c2 } : { send: c2, receive: c1 };
  }

  private mixDh(token: 'ee' | 'es' | 'se'): void {
    const [local, remote] = this.initiator ? [token[0], token[1]] : [token[1], token[0]];
    this.symmetric.mixKey(dh(local === 'e' ? this.e : this.s, remote === 'e' ? this.re : this.rs));
  }
}
