import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { CaptureError, type Datagram, withoutTokens } from '../../src/capture';
import { replayCapture, type ReplayOptions, type ReplayResult } from '../../src/replay';
import { Userinfos } from '../../src/replay/tokens';
import { Unbundler } from '../../src/replay/unbundler';
import { EMPTY_USERCMD, isConnectionless, readConnectionless, writeConnect } from '../../src/q3proto';
import { Encoder } from '../../src/sidecar/downstream/encoder';
import { capturePath, datagramsOf, pcapOf } from '../support/captures';

const folder = mkdtempSync(join(tmpdir(), 'q3mesh-replay-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => jest.restoreAllMocks());

function replay(capture: Buffer | readonly Datagram[], options?: ReplayOptions): Promise<ReplayResult> {
  const path = join(folder, 'capture.pcap');
  writeFileSync(path, Buffer.isBuffer(capture) ? capture : pcapOf(capture));
  return replayCapture(path, options);
}

const violationsOf = ({ connections }: ReplayResult): string[] =>
  connections.flatMap(({ firstViolations }) => firstViolations.map(({ rule }) => rule));

/** Seven seconds of two players who join and begin to strafe. */
let duel: Datagram[];
let usual: ReplayResult;
const firstSeconds = (seconds: number): Datagram[] =>
  duel.filter(({ timeMs }) => timeMs < duel[0].timeMs + 1000 * seconds);

beforeAll(async () => {
  duel = await datagramsOf(capturePath('arena-baseq3'));
  duel = firstSeconds(7);
  usual = await replay(duel);
});

describe('a replay', () => {
  test('adds the delay between the peers to the meshed lag, and leaves the plain one alone', async () => {
    const { pairs } = await replay(duel, { peerDelayMs: 35 });
    expect(pairs).toHaveLength(2);
    pairs.forEach(({ plain, meshed }, i) => {
      expect(plain).toEqual(usual.pairs[i].plain);
      expect(meshed.reactionMs - usual.pairs[i].meshed.reactionMs).toBeGreaterThan(22);
      expect(meshed.reactionMs - usual.pairs[i].meshed.reactionMs).toBeLessThan(38);
    });
  });

  test('leaves a player without a sidecar as captured, and says if there is none in a slot', async () => {
    const { connections, pairs, warnings } = await replay(duel, { plain: [0, 1, 9] });
    expect(connections).toMatchObject(
      usual.connections.map(({ counters: { realSnapshots } }) => ({
        sidecar: false,
        counters: { realSnapshots, insertedSnapshots: 0, meshPacketsSent: 0 },
      })),
    );
    expect(pairs.map(({ meshed }) => meshed)).toEqual(usual.pairs.map(({ plain }) => plain));
    expect(warnings).toEqual([expect.stringMatching(/^slot 9 .* \(0, 1\)$/)]);
  });

  test.each([{ plain: [1] }, { faults: { loss: 1 } }])('gains nothing with %j', async (options) => {
    const { connections, pairs } = await replay(firstSeconds(5), options);
    expect(connections[0]).toMatchObject({ sidecar: true, counters: { insertedSnapshots: 0 }, violations: 0 });
    expect(pairs.map(({ plain, meshed }) => Math.abs(plain.displayLagMs - meshed.displayLagMs) < 2)).toEqual([
      true,
      true,
    ]);
  });

  test('finds the players of a match by what the server says, though each knows it by another address', async () => {
    const [{ from: alice, to: server }] = duel;
    const moved = { address: '192.0.2.1', port: server.port };
    const { pairs } = await replay(
      duel.map((datagram) => {
        if (datagram.from.port === alice.port) return { ...datagram, to: moved };
        return datagram.to.port === alice.port ? { ...datagram, from: moved } : datagram;
      }),
    );
    expect(pairs.map(({ meshed }) => meshed)).toEqual(usual.pairs.map(({ meshed }) => meshed));
  });

  test('keeps two matches apart, and measures the same across the edge of a piece', async () => {
    // Seven messages of another match, spread out so that its first minute ends while the players strafe.
    const other = await datagramsOf(capturePath('download'));
    const handshake = other.findIndex(({ payload }) => !isConnectionless(payload));
    const start = duel[0].timeMs - 54_500;
    const before = other
      .slice(0, handshake)
      .concat(
        other.filter(({ from, payload }) => from.port === other[0].from.port && !isConnectionless(payload)).slice(0, 7),
      )
      .map((datagram, i) => ({ ...datagram, timeMs: start + 9000 * Math.max(0, i - handshake) }));

    const { connections, pairs } = await replay([...before, ...duel]);
    expect(connections.map(({ clientNum }) => clientNum)).toEqual([undefined, 0, 1]);
    expect(pairs).toHaveLength(2);
    pairs.forEach(({ plain }, i) => {
      expect(plain.keyChanges).toBe(usual.pairs[i].plain.keyChanges);
      expect(plain.displayLagMs / usual.pairs[i].plain.displayLagMs).toBeCloseTo(1, 1);
    });
  });

  test('counts the breaches of a sidecar that loses snapshots', async () => {
    expect(violationsOf(usual)).toEqual([]);
    const { writeSnapshot } = Encoder.prototype;
    jest.spyOn(Encoder.prototype, 'writeSnapshot').mockImplementation(function (this: Encoder, snapshot) {
      if (snapshot.serverTime % 1000 >= 200) writeSnapshot.call(this, snapshot);
    });
    expect(violationsOf(await replay(firstSeconds(2)))).toContain('playerstate-skipped');
  });

  test('leaves passwords out of its output', async () => {
    const withPassword = firstSeconds(1).map((datagram) => {
      const packet = isConnectionless(datagram.payload) ? readConnectionless(datagram.payload) : undefined;
      if (packet?.command !== 'connect') return datagram;
      return { ...datagram, payload: writeConnect(`\\password\\hunter2${packet.args[0]}`) };
    });
    const output: Datagram[] = [];
    await replay(withPassword, { output: (datagrams) => void output.push(...datagrams) });
    const userinfos = output
      .filter(({ payload }) => isConnectionless(payload))
      .flatMap(({ payload }) => readConnectionless(payload).args);
    expect(userinfos[0]).toContain('\\password\\*');
    expect(userinfos.join()).not.toContain('hunter2');
  });

  test('does not sit through a clock that jumps by years', async () => {
    const datagrams = firstSeconds(3);
    const jumped = datagrams.map((each, i) =>
      i > datagrams.length - 20 ? { ...each, timeMs: each.timeMs + 1e11 } : each,
    );
    const { connections } = await replay(jumped);
    expect(connections.map(({ seconds }) => seconds < 15)).toEqual([true, true]);
  });

  test('of a file that is cut off gives what was readable, and says so', async () => {
    const result = await replay(pcapOf(firstSeconds(2)).subarray(0, -5));
    expect(result.connections[0].counters.realSnapshots).toBeGreaterThan(10);
    expect(violationsOf(result)).toEqual([]);
    expect(result.warnings[0]).toMatch(/truncated/);
  });

  test('of a capture that starts in mid-connection says so', async () => {
    const { connections, warnings } = await replay(duel.slice(-200));
    expect(connections).toEqual([]);
    expect(warnings[0]).toMatch(/starts in mid-connection/);
  });

  test('of a damaged capture gives a result or a clear error', async () => {
    const clean = pcapOf(firstSeconds(2.5));
    const damage = fc.array(fc.tuple(fc.nat(clean.length - 1), fc.integer({ min: 1, max: 255 })), {
      minLength: 1,
      maxLength: 6,
    });
    const property = fc.asyncProperty(damage, async (flips) => {
      const bytes = Buffer.from(clean);
      for (const [at, bits] of flips) bytes[at] ^= bits;
      const outcome = await replay(bytes).catch((error: unknown) => error);
      if (!(outcome instanceof CaptureError)) expect(outcome).toHaveProperty('connections');
    });
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });
});

describe('the unbundler', () => {
  const packet = (times: number[], serverId = 1) => ({
    serverId,
    usercmds: times.map((serverTime) => ({ ...EMPTY_USERCMD, serverTime })),
    commands: [{ number: 1, text: 'score' }],
    voice: [],
  });
  function split(times: number[], now: number, serverId = 1): unknown[] {
    const unbundler = new Unbundler();
    unbundler.split(packet([92, 100]), 1000);
    return unbundler
      .split(packet(times, serverId), now)
      .map(({ now, packet }) => [now, packet.usercmds.map(({ serverTime }) => serverTime), packet.commands.length]);
  }

  test('sends each usercmd in its own frame, with the one before, and commands with the last', () => {
    expect(split([92, 100, 108, 120, 124], 1024)).toEqual([
      [1012, [100, 108], 0],
      [1016, [108, 120], 0],
      [1024, [120, 124], 1],
    ]);
  });

  test("spreads frames evenly where the game's clock jumped", () => {
    expect(split([108, 516], 1016)).toEqual([
      [1008, [100, 108], 0],
      [1016, [108, 516], 1],
    ]);
  });

  test('leaves a packet whole when time starts anew', () => {
    expect(split([0, 0], 1040)).toEqual([[1040, [0, 0], 1]]);
    expect(split([108, 116], 1040, 2)).toEqual([[1040, [108, 116], 1]]);
  });
});

describe('tokens', () => {
  const [old, fresh] = [`q1${'A'.repeat(30)}`, `q1${'B'.repeat(30)}`];

  test("of the recording give way to the replay's", () => {
    const userinfos = new Userinfos();
    const recorded = `n\\alice\\c2\\5 ${old}\\hc\\100`;
    expect(userinfos.configstring(3, recorded)).toBe('n\\alice\\c2\\5\\hc\\100');
    userinfos.set(3, `\\color2\\5 ${fresh}`);
    expect(userinfos.configstring(3, recorded)).toBe(`n\\alice\\c2\\5 ${fresh}\\hc\\100`);
    expect(userinfos.configstring(3, '')).toBe('');
    expect(withoutTokens(`\\g_redteam\\Stroggs ${old}`, 'userinfo')).toBe('\\g_redteam\\Stroggs');
  });
});
