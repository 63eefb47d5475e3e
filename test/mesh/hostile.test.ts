import fc from 'fast-check';
import { type Endpoint, sameEndpoint } from '../../src/common';
import { NO_MAP, writeEcho, writePose } from '../../src/mesh/frames';
import { HandshakeState } from '../../src/mesh/noise';
import { HELLO_PADDING, writeHello } from '../../src/mesh/packets';
import { LinkKeys } from '../../src/mesh/link-keys';
import { readToken, writeToken, type Token } from '../../src/mesh/token';
import { linkedPair, meshed, Network, poseAt, seededBytes, type Player } from './network';
import { sealerOf } from './wiretap';

const STRANGER: Endpoint = { address: '192.0.2.66', port: 6666 };
const random = seededBytes('hostile');
const identityOf = ({ slot, mesh }: Player) => ({ slot, fingerprint: (readToken(mesh.token) as Token).fingerprint });
/** Anyone on the server can write this. */
const helloAs = (sender: Player, receiver: Player, key = random(32)) =>
  writeHello(random(4).readUInt32LE(), identityOf(sender), identityOf(receiver), Buffer.concat([key, HELLO_PADDING]));

afterEach(() => jest.restoreAllMocks());

function playingPair() {
  const pair = linkedPair();
  pair.network.play();
  pair.network.run(503);
  return pair;
}

function expectUndisturbed({ network, a, b }: ReturnType<typeof linkedPair>): void {
  const before = b.poses.length;
  network.run(2000);
  expect(b.poses.length - before).toBe(250);
  expect([a.statuses.length, b.statuses.length]).toEqual([1, 1]);
}

describe('from an onlooker', () => {
  test('replays of the whole conversation change nothing', () => {
    const pair = playingPair();
    const { network, a, b } = pair;
    const delivered = network.sentTo(b.endpoint).filter(({ at }) => at < network.now - 10);
    const before = b.poses.length;
    for (const from of [a.endpoint, STRANGER]) {
      for (const { data } of delivered) {
        const reason = b.receive(data, from);
        if (data[1] === 4) expect(reason).toBe('replayed');
      }
    }
    expect(b.poses).toHaveLength(before);
    expectUndisturbed(pair);
  });

  test('no flipped bit or cut gets a fresh packet accepted, or spoils the true one', () => {
    const { network, a, b } = playingPair();
    network.blocks = () => true;
    network.run(20);
    const { data } = network.sentTo(b.endpoint).at(-1)!;
    for (let bit = 0; bit < data.length * 8; bit++) {
      const damaged = Buffer.from(data);
      damaged[bit >> 3] ^= 1 << (bit & 7);
      expect(b.receive(damaged, a.endpoint)).toBeDefined();
    }
    for (let length = 0; length < data.length; length++)
      expect(b.receive(data.subarray(0, length), a.endpoint)).toBeDefined();
    expect(b.receive(Buffer.concat([data, Buffer.alloc(1400)]), a.endpoint)).toBe('too-long');
    expect(b.receive(data, a.endpoint)).toBeUndefined();
  });

  test('mutated copies of every packet, arriving first, do not keep a link from forming', () => {
    const edits = fc.array(fc.tuple(fc.nat(120), fc.integer({ min: 1, max: 255 })), { minLength: 1, maxLength: 4 });
    const property = fc.property(edits, fc.integer({ min: -40, max: 40 }), (changes, growth) => {
      const network = new Network();
      const [a, b] = [network.join(0), network.join(1)];
      network.blocks = ({ data, to }) => {
        const mutated = Buffer.concat([data], data.length + growth);
        for (const [offset, mask] of changes) mutated[offset % mutated.length] ^= mask;
        network.after(1, () =>
          network.players.find(({ endpoint }) => sameEndpoint(endpoint, to))?.receive(mutated, STRANGER),
        );
        return false;
      };
      network.announce();
      network.run(200);
      expect(meshed(a, b)).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test('a fresh packet resent from another address does not take the link there', () => {
    const pair = playingPair();
    const { network, b } = pair;
    network.blocks = ({ data, to }) => {
      if (sameEndpoint(to, b.endpoint)) network.after(1, () => b.receive(data, STRANGER));
      return false;
    };
    network.run(5000);
    expect(network.sentTo(STRANGER).length).toBeLessThanOrEqual(6);
    network.blocks = () => false;
    network.run(100);
    expectUndisturbed(pair);
  });
});

describe('from another player', () => {
  test('a forged hello gets an answer no longer than itself, and no link', () => {
    const pair = playingPair();
    const hello = helloAs(pair.a, pair.b);
    expect(pair.b.receive(hello, STRANGER)).toBeUndefined();
    expect(pair.b.receive(helloAs(pair.a, pair.b, Buffer.alloc(32)), STRANGER)).toBe('forged');
    expect(pair.b.receive(hello, { address: '224.0.0.1', port: 1 })).toBe('bad-source');
    expect(pair.b.receive(hello, { ...STRANGER, port: 0 })).toBe('bad-source');
    expectUndisturbed(pair);
    expect(pair.network.sentTo(STRANGER).map(({ data }) => data.length)).toEqual([hello.length]);
  });

  test('a sidecar that claims the slot of another never links', () => {
    const network = new Network();
    const [owner, victim] = [network.join(0), network.join(1)];
    const roster = network.roster;
    const impostor = network.join(0, { endpoint: STRANGER });
    for (const player of [impostor, victim]) player.setRoster(roster);
    network.play();
    network.run(1000);
    expect([victim.mesh.isMeshed(0), victim.poses]).toEqual([false, []]);
    owner.setRoster(roster);
    network.run(100);
    expect(meshed(owner, victim)).toBe(true);
  });

  test("nor does it link by presenting the owner's fingerprint", () => {
    const network = new Network();
    const [owner, victim] = [network.join(0, { advertise: [STRANGER] }), network.join(1)];
    const roster = network.roster;
    const impostor = network.join(0, { endpoint: STRANGER });
    identityOf(owner).fingerprint.copy(impostor.mesh['own'].station.fingerprint);
    for (const player of [impostor, victim]) player.setRoster(roster);
    network.run(5000);
    expect(victim.mesh.isMeshed(0)).toBe(false);
    expect(new Set(victim.drops)).toEqual(new Set(['forged']));
  });

  test.each(['first', 'later'])('a copied token that comes %s neither gains a slot nor costs one', (when) => {
    const network = new Network();
    const [owner, victim] = [network.join(5), network.join(6)];
    const copies: [number, string][] = [
      [1, owner.mesh.token],
      [9, writeToken({ ...identityOf(owner), addresses: [STRANGER] })],
      [2, victim.mesh.token],
    ];
    for (const player of network.players) player.setRoster(when === 'first' ? copies : network.roster);
    network.play();
    network.run(500);
    for (const player of network.players) player.setRoster([...copies, ...network.roster]);
    network.run(6000);
    for (const player of network.players) player.setRoster(network.roster);
    expect(victim.statuses.filter(({ slot, meshed }) => meshed || slot === 5)).toMatchObject([
      { slot: 5, meshed: true },
    ]);
    expect(new Set(victim.poses.map(({ slot }) => slot))).toEqual(new Set([5]));
  });
});

describe('from a linked peer', () => {
  function tampering() {
    const { network, a, b } = playingPair();
    network.blocks = () => true;
    const seal = sealerOf(a);
    const pose = () => writePose(poseAt(a.origin, (network.now += 1)))!;
    return { network, a, b, seal, pose, send: (frames: Buffer) => b.receive(seal(frames), a.endpoint) };
  }

  test.each<[string, (body: Buffer) => unknown]>([
    ['a NaN origin', (body) => body.writeFloatLE(NaN, 8)],
    ['an infinite origin', (body) => body.writeFloatLE(-Infinity, 12)],
    ['an origin outside the world', (body) => body.writeFloatLE(70_000, 4)],
    ['an absurd speed', (body) => body.writeInt16LE(20_000, 18)],
    ['a pitch beyond the vertical', (body) => body.writeInt16LE(17_000, 22)],
    ['a player for a lift', (body) => body.writeUInt16LE(3, 27)],
    ['a lift that is no entity', (body) => body.writeUInt16LE(1024, 27)],
    ['a negative time', (body) => body.writeInt32LE(-1, 0)],
    ['a time far from its snapshot', (body) => body.writeInt32LE(0x7fffffff, 0)],
    ['a basis long past', (body) => body.writeUInt16LE(60_000, 33)],
  ])('%s is refused', (_, spoil) => {
    const { b, pose, send } = tampering();
    const [frame, before] = [pose(), b.poses.length];
    spoil(frame.subarray(2));
    expect(send(frame)).toBe('out-of-range');
    expect(send(pose())).toBeUndefined();
    expect(b.poses).toHaveLength(before + 1);
  });

  test('we send no pose that is out of range ourselves', () => {
    const { network, a } = playingPair();
    const before = network.sent.length;
    a.do((mesh, now) => mesh.publish(poseAt([NaN, 0, 0], now + 1), a.origin, now));
    a.do((mesh, now) => mesh.publish(poseAt(a.origin, now + 2, { yaw: NaN }), a.origin, now));
    expect(network.sent).toHaveLength(before);
  });

  test('every field of a pose arrives', () => {
    const { b, network, send } = tampering();
    const rest = {
      velocity: [-320, 1, 270],
      pitch: -45,
      yaw: -90,
      movementDir: 7,
      teleportBit: true,
      mover: 99,
    } as const;
    const pose = poseAt([500.125, -3.5, 24.125], network.now, rest);
    send(writePose(pose)!);
    expect(b.poses.at(-1)?.pose).toEqual(pose);
  });

  test('unknown frames, longer frames and trailing bytes are passed over, and a short frame is not', () => {
    const { b, pose, send } = tampering();
    const longer = Buffer.concat([pose(), Buffer.of(1, 2, 3)]);
    longer[1] += 3;
    const before = b.poses.length;
    expect(send(Buffer.concat([Buffer.of(200, 2, 4, 35), longer, Buffer.of(0, 0, 0)]))).toBeUndefined();
    expect(send(pose().subarray(0, -1))).toBe('malformed');
    expect(b.poses).toHaveLength(before + 1);
  });

  test('no plaintext makes the mesh throw', () => {
    const { send, b } = tampering();
    const frame = fc.tuple(fc.constantFrom(0, 1, 3, 4, 9), fc.uint8Array({ maxLength: 40, size: 'max' }));
    const property = fc.property(fc.array(frame, { maxLength: 4 }), (frames) => {
      send(Buffer.concat(frames.flatMap(([type, body]) => [Buffer.of(type, body.length), body])));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
    expect(b.poses.every(({ pose }) => pose.origin.every(Number.isFinite))).toBe(true);
  });

  test('it cannot aim our poses at a third party by forging its source', () => {
    const { network, a, b } = playingPair();
    const seal = sealerOf(a);
    let bytes = 0;
    network.every(100, () => {
      const packet = seal(writeEcho({ id: 1, repeats: 0, heldMs: 0, wantsAnswer: true, mapId: NO_MAP }));
      bytes += packet.length;
      b.receive(packet, STRANGER);
    });
    network.run(5000);
    expect(network.sentTo(STRANGER).reduce((sum, { data }) => sum + data.length, 0)).toBeLessThanOrEqual(bytes);
  });
});

describe('a flood of 5000 packets in a second', () => {
  function flood(
    packet: (pair: ReturnType<typeof linkedPair>) => Buffer,
    from: (i: number) => Endpoint = () => STRANGER,
  ) {
    const pair = playingPair();
    const { network, b } = pair;
    const handshakes = jest.spyOn(HandshakeState.prototype, 'readMessage');
    const decryptions = jest.spyOn(LinkKeys.prototype, 'open');
    const before = b.poses.length;
    for (let ms = 0; ms < 1000; ms++) {
      const data = packet(pair);
      for (let i = 0; i < 5; i++) b.receive(data, from(ms * 5 + i));
      network.run(1);
    }
    expect(b.poses.length - before).toBe(125);
    const work = { handshakes: handshakes.mock.calls.length, decryptions: decryptions.mock.calls.length - 252 };
    const newcomer = network.join(2);
    network.announce();
    network.run(100);
    expect(meshed(newcomer, b)).toBe(true);
    return { ...work, answers: network.sent.filter(({ to }) => to.address === STRANGER.address).length };
  }

  test('from a stranger costs no key exchange, no decryption and no answer', () => {
    const work = flood(() => Buffer.concat([Buffer.of(1, 1 + (random(1)[0] & 3)), random(104)]));
    expect(work).toEqual({ handshakes: 0, decryptions: 0, answers: 0 });
  });

  test('of hellos from a player costs a few key exchanges', () => {
    expect(flood(({ a, b }) => helloAs(a, b)).handshakes).toBeLessThanOrEqual(18);
  });

  test('of hellos from all the ports of one host is held to the budget of a host', () => {
    const work = flood(
      ({ a, b }) => helloAs(a, b),
      (i) => ({ ...STRANGER, port: 1 + i }),
    );
    expect(work.answers).toBeLessThanOrEqual(220);
  });

  test('with the index of a live session costs a few decryptions', () => {
    const work = flood(({ network, b }) =>
      Buffer.concat([network.sentTo(b.endpoint).at(-1)!.data.subarray(0, 6), random(60)]),
    );
    expect(work.decryptions).toBeLessThanOrEqual(100);
  });
});
