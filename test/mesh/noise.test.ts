import { generateKeyPair, HandshakeState } from '../../src/mesh/noise';
import { ReplayWindow } from '../../src/mesh/link-keys';

const hex = (text: string) => Buffer.from(text, 'hex');
const anyKey = () => true;

// The vector for Noise_XX_25519_ChaChaPoly_SHA256 that the Cacophony library publishes.
const PROLOGUE = hex('4a6f686e2047616c74');
const HANDSHAKE_HASH = 'c8e5f64e846193be2a834104c2a009868d6c9f3bd3c186299888b488b2f1f58e';
const MESSAGES = [
  [
    '4c756477696720766f6e204d69736573',
    'ca35def5ae56cec33dc2036731ab14896bc4c75dbb07a61f879f8e3afa4c79444c756477696720766f6e204d69736573',
  ],
  [
    '4d757272617920526f746862617264',
    '95ebc60d2b1fa672c1f46a8aa265ef51bfe38e7ccb39ec5be34069f14480884381cbad1f276e038c48378ffce2b65285e08d6b68aaa3629a5a8639392490e5b9bd5269c2f1e4f488ed8831161f19b7815528f8982ffe09be9b5c412f8a0db50f8814c7194e83f23dbd8d162c9326ad',
  ],
  [
    '462e20412e20486179656b',
    'c7195ffacac1307ff99046f219750fc47693e23c3cb08b89c2af808b444850a80ae475b9df0f169ae80a89be0865b57f58c9fea0d4ec82a286427402f113e4b6ae769a1d95941d49b25030',
  ],
  ['4361726c204d656e676572', '96763ed773f8e47bb3712f0e29b3060ffc956ffc146cee53d5e1df'],
  ['4a65616e2d426170746973746520536179', '3e40f15f6f3a46ae446b253bf8b1d9ffb6ed9b174d272328ff91a7e2e5c79c07f5'],
  [
    '457567656e2042f6686d20766f6e2042617765726b',
    'eb3f3515110702e047a6c9da4478b6ead94873c11c0f2d710ddb3f09fce024b3a58502ae3f',
  ],
].map(([payload, ciphertext]) => ({ payload: hex(payload), ciphertext: hex(ciphertext) }));

function sides(): HandshakeState[] {
  return [
    [
      'e61ef9919cde45dd5f82166404bd08e38bceb5dfdfded0a34c8df7ed542214d1',
      '893e28b9dc6ca8d611ab664754b8ceb7bac5117349a4439a6b0569da977c464a',
    ],
    [
      '4a3acbfdb163dec651dfa3194dece676d437029c62a408b4c5ea9114246e4893',
      'bbdb4cdbd309f1a1f2e1456967fe288cadd6f712d65dc7b7793d5e63da6b375b',
    ],
  ].map(([s, e], side) => new HandshakeState(side === 0, PROLOGUE, generateKeyPair(hex(s)), generateKeyPair(hex(e))));
}

test('the handshake and the transport match the published vector', () => {
  const states = sides();
  MESSAGES.slice(0, 3).forEach(({ payload, ciphertext }, i) => {
    expect(states[i % 2].writeMessage(payload)).toEqual(ciphertext);
    expect(states[1 - (i % 2)].readMessage(ciphertext, anyKey)).toEqual(payload);
  });
  expect(states.map((state) => state.handshakeHash.toString('hex'))).toEqual([HANDSHAKE_HASH, HANDSHAKE_HASH]);

  const ciphers = states.map((state) => state.split());
  MESSAGES.slice(3).forEach(({ payload, ciphertext }, i) => {
    expect(ciphers[1 - (i % 2)].send.encryptWithAd(i >> 1, undefined, payload)).toEqual(ciphertext);
    expect(ciphers[i % 2].receive.decryptWithAd(i >> 1, undefined, ciphertext)).toEqual(payload);
  });
});

test('a damaged message or an unexpected key is refused, and the true message still counts afterwards', () => {
  const [initiator] = sides();
  initiator.writeMessage(MESSAGES[0].payload);
  const { payload, ciphertext } = MESSAGES[1];
  for (let i = 0; i < ciphertext.length; i++) {
    const damaged = Buffer.from(ciphertext);
    damaged[i] ^= 1;
    expect(initiator.readMessage(damaged, anyKey)).toBeUndefined();
    expect(initiator.readMessage(ciphertext.subarray(0, i), anyKey)).toBeUndefined();
  }
  expect(initiator.readMessage(ciphertext, () => false)).toBeUndefined();
  expect(initiator.readMessage(ciphertext, anyKey)).toEqual(payload);
});

test('the replay window admits each recent counter once', () => {
  const window = new ReplayWindow();
  const accept = (counter: number) => window.admits(counter) && (window.record(counter), true);
  expect([0, 0, 5, 3, 3, 5].map(accept)).toEqual([true, false, true, true, false, false]);
  expect([1000, 744, 745, 745, 4, 0xffffffff, 1001].map(accept)).toEqual([
    true,
    false,
    true,
    false,
    false,
    true,
    false,
  ]);
});
