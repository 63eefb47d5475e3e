import fc from 'fast-check';
import { type Endpoint, sameEndpoint } from '../../src/common';
import { generateKeyPair } from '../../src/mesh/noise';
import {
  BundleWriter,
  type Join,
  joinKey,
  nameOf,
  readBundle,
  readCookie,
  readSeating,
  RELAYED_RATE,
  RelayType,
  writeJoin,
  writeKnock,
} from '../../src/mesh/relay-packets';
import { fingerprintOf } from '../../src/mesh/token';
import { relayPortOf, ServerSettings } from '../../src/profile';
import { type Admission, readPlayerList, Relay } from '../../src/relay';
import { seededBytes } from '../mesh/network';

const random = seededBytes('relay');
const PACKET = Buffer.alloc(72, 7);
let relay: Relay;
let now: number;

function start(admission: Partial<Admission> = {}): void {
  now = 0;
  relay = new Relay(random);
  relay.setAdmission({ slots: 64, players: undefined, ...admission }, now);
}
beforeEach(() => start());

function deliver(datagram: Buffer, from: Endpoint) {
  relay.receive(datagram, from, now);
  return [...relay.poll()];
}

/** Speaks the protocol step by step, and can leave steps out. */
class Caller {
  readonly key = generateKeyPair(random(32));
  readonly name = nameOf(fingerprintOf(this.key.publicKey));
  readonly ticket = random(4).readUInt32LE();
  private counter = 0;

  constructor(
    readonly slot: number,
    public at: Endpoint = { address: `203.0.113.${slot + 1}`, port: 1000 + slot },
  ) {}

  writeJoin(peers: Caller[], claims: Partial<Join> = {}): Buffer {
    const { cookie, relayKey } = readCookie(deliver(writeKnock(this.ticket), this.at)[0].datagram)!;
    const { ticket, slot, key } = this;
    const named = new Map(peers.map(({ slot, name }) => [slot, name]));
    const join = { ticket, cookie, publicKey: key.publicKey, counter: ++this.counter, slot, peers: named };
    return writeJoin({ ...join, ...claims }, joinKey(key, relayKey)!);
  }

  join(peers: Caller[] = [], claims: Partial<Join> = {}) {
    const answer = deliver(this.writeJoin(peers, claims), this.at).findLast(({ to }) => sameEndpoint(to, this.at));
    return answer && readSeating(answer.datagram)?.answer;
  }

  bundleFor(...slots: number[]): Buffer {
    const bundle = new BundleWriter(this.ticket);
    for (const slot of slots) bundle.add(slot, PACKET, 0, PACKET.length);
    return bundle.take();
  }

  reaches(other: Caller): boolean {
    return deliver(this.bundleFor(other.slot), this.at).some(({ to }) => sameEndpoint(to, other.at));
  }
}

function pair(): [Caller, Caller] {
  const [a, b] = [new Caller(0), new Caller(1)];
  a.join([b]);
  b.join([a]);
  return [a, b];
}

describe('forwarding', () => {
  test('begins when each has named the other, and ends when one stops', () => {
    const [a, b] = [new Caller(0), new Caller(1)];
    expect([a.join([b]), b.join([]), a.reaches(b), b.reaches(a)]).toEqual(['seated', 'seated', false, false]);
    b.join([a]);
    expect([a.reaches(b), b.reaches(a), relay.census.pairs]).toEqual([true, true, 1]);
    a.join([]);
    expect([a.reaches(b), b.reaches(a), relay.census.pairs]).toEqual([false, false, 0]);
  });

  test("gives the packet as it was, under the sender's slot and the receiver's own ticket", () => {
    const [a, b] = pair();
    expect(deliver(a.bundleFor(b.slot), a.at)).toEqual([{ datagram: b.bundleFor(a.slot), to: b.at }]);
  });

  test("needs the key of a fingerprint, which a reader of the token lacks, and the key's own slot", () => {
    const [a, b] = pair();
    const copier = new Caller(0, { address: '192.0.2.66', port: 6 });
    expect([copier.join([b], { publicKey: a.key.publicKey }), relay.totals.dropped]).toEqual([
      undefined,
      { forged: 1 },
    ]);
    expect([copier.join([b]), copier.reaches(b), b.reaches(a)]).toEqual(['seated', false, true]);
    a.join([b], { slot: 5 });
    expect(a.reaches(b)).toBe(false);
  });

  test('needs a cookie for that very address, and a fresh one', () => {
    const caller = new Caller(0);
    const join = caller.writeJoin([]);
    const typesFor = (from: Endpoint) => deliver(join, from).map(({ datagram }) => datagram[1]);
    expect(typesFor({ ...caller.at, port: 9 })).toEqual([RelayType.COOKIE]);
    now += 60_000;
    expect([typesFor(caller.at), relay.census.sidecars]).toEqual([[RelayType.COOKIE], 0]);
  });

  test('is not turned back by an old join, nor taken over by a ticket from elsewhere', () => {
    const [a, b] = [new Caller(0), new Caller(1)];
    const old = a.writeJoin([]);
    a.join([b]);
    b.join([a]);
    deliver(old, a.at);
    const other = new Caller(2);
    other.join([], { ticket: a.ticket });
    expect(deliver(a.bundleFor(b.slot), other.at).map(({ to }) => to)).toEqual([other.at]);
    expect([a.reaches(b), relay.totals.dropped]).toEqual([true, { replayed: 1, forged: 1, 'no-seat': 1 }]);
  });

  test('follows a sidecar to a new address that it has proved', () => {
    const [a, b] = pair();
    a.at = { address: '192.0.2.5', port: 5 };
    expect([a.reaches(b), a.join([b]), b.reaches(a), relay.census.sidecars]).toEqual([false, 'seated', true, 2]);
  });

  test("is limited for each player, and one who floods costs no other's packets", () => {
    const [a, b] = pair();
    const bundle = a.bundleFor(...Array(16).fill(b.slot));
    let [flooded, answered] = [0, 0];
    for (now = 0; now < 2000; now++) {
      for (const { datagram, to } of [...deliver(bundle, a.at), ...deliver(b.bundleFor(a.slot), b.at)]) {
        readBundle(datagram, () => (sameEndpoint(to, b.at) ? flooded++ : answered++));
      }
    }
    expect(flooded * PACKET.length).toBeLessThan(2 * RELAYED_RATE.perSecond + RELAYED_RATE.burst);
    expect(flooded * PACKET.length).toBeGreaterThan(1.9 * RELAYED_RATE.perSecond);
    expect(answered).toBeGreaterThan(1995);
  });

  test('gathers packets when it is busy, for 4 ms at most, and loses none', () => {
    const callers = Array.from({ length: 16 }, (_, slot) => new Caller(slot));
    for (const caller of callers) caller.join(callers.filter((other) => other !== caller));
    let [datagrams, packets] = [0, 0];
    for (let turn = 0; turn < 2000; turn++) {
      now = turn / 2;
      const sender = callers[turn % 16];
      relay.receive(sender.bundleFor(...callers.filter((it) => it !== sender).map(({ slot }) => slot)), sender.at, now);
      if (turn === 1999) relay.tick((now += 4));
      for (const { datagram } of relay.poll()) datagrams += Number(readBundle(datagram, () => packets++));
      // A turn is half a millisecond.
      expect(packets).toBeGreaterThanOrEqual(15 * (turn + 1 - 8));
    }
    expect(packets).toBe(30_000);
    expect(datagrams).toBeLessThan(9000);
  });
});

describe('a stranger', () => {
  const STRANGER = { address: '192.0.2.66', port: 6666 };

  test('gets no more bytes than it sent, and makes the relay send nothing to anybody else', () => {
    const [a] = pair();
    const samples = [
      writeKnock(1),
      a.writeJoin([]),
      a.bundleFor(1),
      Buffer.of(1, RelayType.LEAVE, ...a.bundleFor().subarray(2)),
    ];
    const edits = fc.array(fc.tuple(fc.nat(90), fc.nat(255)), { maxLength: 2 });
    const property = fc.property(fc.constantFrom(...samples), fc.nat(130), edits, (sample, length, changes) => {
      const datagram = Buffer.concat([sample], length > 110 ? sample.length : length);
      for (const [offset, value] of changes) datagram[offset] = value;
      now += 20;
      const answers = deliver(datagram, STRANGER);
      expect(answers.filter(({ to }) => to !== STRANGER)).toEqual([]);
      expect(Buffer.concat(answers.map((it) => it.datagram)).length).toBeLessThanOrEqual(datagram.length);
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
    expect(relay.census).toMatchObject({ sidecars: 2, pairs: 1 });
  });

  test('gets few answers, and none at an address that no datagram can come from', () => {
    let answers = 0;
    for (let port = 1; port <= 2000; port++) answers += deliver(writeKnock(1), { ...STRANGER, port }).length;
    expect(answers).toBe(256);
    for (const address of ['224.0.0.1', '255.255.255.255', '0.0.0.0']) {
      expect(deliver(writeKnock(1), { address, port: 1 })).toEqual([]);
    }
  });

  test('cannot set two relays talking to each other', () => {
    const caller = new Caller(0);
    const answers = [writeKnock(1), caller.bundleFor(1), caller.writeJoin([])].flatMap((it) => deliver(it, caller.at));
    expect(answers).toHaveLength(3);
    expect(answers.flatMap(({ datagram }) => deliver(datagram, STRANGER))).toEqual([]);
  });

  test('with a seat cannot make it throw', () => {
    const [a, b] = pair();
    const property = fc.property(
      fc.integer({ min: 16, max: 21 }),
      fc.uint8Array({ maxLength: 200, size: 'max' }),
      (type, body) => {
        const datagram = Buffer.concat([a.bundleFor(), body]);
        datagram[1] = type;
        deliver(datagram, a.at);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
    expect(a.join([b], { publicKey: Buffer.alloc(32), ticket: 1 })).toBeUndefined();
    expect(b.reaches(a)).toBe(true);
  });
});

describe('seats', () => {
  test("are as many as the server's slots, and a silent sidecar loses its own", () => {
    start({ slots: 2 });
    const [a] = pair();
    const third = new Caller(2);
    expect(third.join()).toBe('full');
    now = 6000;
    a.join();
    relay.tick((now = 7000));
    expect([relay.census.sidecars, third.join()]).toEqual([1, 'seated']);
    relay.setAdmission({ slots: 1, players: undefined }, now);
    expect(relay.census.sidecars).toBe(1);
    relay.tick((now = 20_000));
    expect([relay.census.sidecars, relay.deadline]).toEqual([0, undefined]);
  });

  test('cannot all be kept by one host', () => {
    start({ slots: 4 });
    const hog = (port: number) => new Caller(0, { address: '192.0.2.66', port }).join();
    expect([1, 2, 3, 4, 5].map(hog)).toEqual(['seated', 'seated', 'seated', 'seated', 'full']);
    expect([1, 2, 3, 4].map((slot) => new Caller(slot).join())).toEqual(['seated', 'seated', 'seated', 'full']);
    expect([hog(6), relay.census.sidecars]).toEqual(['full', 4]);
  });

  test("go to the server's players alone, if it lists them: one each, for as long as they play", () => {
    const [a, b] = [new Caller(0), new Caller(1)];
    start({ players: new Map([[a.at.address, 1]]) });
    expect([a.join([b]), relay.wantsPlayers, b.join([a]), relay.wantsPlayers]).toEqual([
      'seated',
      false,
      'unlisted',
      true,
    ]);
    expect(new Caller(2, { ...a.at, port: 2 }).join()).toBe('unlisted');
    relay.setAdmission({ slots: 8, players: new Map([[b.at.address, 1]]) }, now);
    expect([b.join([a]), a.reaches(b), relay.census.sidecars]).toEqual(['seated', false, 1]);
  });
});

describe("the server's status", () => {
  const table = (...lines: string[]) =>
    ['map: dm1', 'cl score ping name address rate', '-- ----- ---- ---', ...lines, '', ''].join('\n');

  test('gives the players at each address, whatever the engine and the names', () => {
    const status = table(
      ' 0     3   48 alice           ^7203.0.113.6                             25000',
      ' 1     0    0 7.7.7.7         ^7bot                                     16384',
      ' 2     0  CON 192.0.2.66 x    ^72001:db8:0::7                           25000',
      '  3     0   50 bob^7                0 203.0.113.6:27960     4711 25000',
      ' 4     0   50 carol [2001:db8::8]:27960 25000',
    );
    expect(readPlayerList(status)).toEqual(
      new Map([
        ['203.0.113.6', 2],
        ['2001:db8::7', 1],
        ['2001:db8::8', 1],
      ]),
    );
  });

  test('counts only when it is whole', () => {
    expect([table().slice(0, -1), 'Server is not running.\n\n', table()].map(readPlayerList)).toEqual([
      undefined,
      undefined,
      new Map(),
    ]);
  });
});

test.each([
  ['27990', '', 27990],
  [' 27990 ', 'q3mesh_relay=1', 27990],
  ['', 'Welcome! ^3q3mesh_relay=28000', 28000],
  ...['', '0', '65536', '-1', '1e3', '192.0.2.66:53'].map((value) => [value, '', undefined] as const),
])('the server names its relay with %j, or with the message %j', (value, motd, port) => {
  expect(relayPortOf(new ServerSettings(`\\q3mesh_relay\\${value}`, '', motd))).toBe(port);
});
