import { NO_CELL } from '../../src/frontier';
import { writeNote } from '../../src/mesh/frames';
import { CELL_WIDTH, linkedPair, MAP, Network, type Player } from './network';
import { overhear, sealerOf } from './wiretap';

const ECHO_BYTES = 21;
const NOTE_BYTES = 9;
const cellOf = (x: number) => Math.floor(x / CELL_WIDTH);

afterEach(() => jest.restoreAllMocks());

function apart(xA: number, xB: number) {
  const { network, a, b } = linkedPair();
  [a.origin, b.origin] = [
    [xA, 0, 0],
    [xB, 0, 0],
  ];
  const heard = overhear(network, b);
  network.play(50);
  return { network, a, b, heard };
}

function walk(network: Network, player: Player, to: number, speed = 500): void {
  while (player.origin[0] !== to) {
    const step = Math.max(-speed / 100, Math.min(speed / 100, to - player.origin[0]));
    player.origin = [player.origin[0] + step, 0, 0];
    network.run(10);
  }
}

describe('a hidden peer', () => {
  test('learns one cell, and then only that we are alive, however we move behind the frontier', () => {
    const { network, a, heard } = apart(500, 10_500);
    network.run(1000);
    walk(network, a, 3500);
    walk(network, a, 500);
    expect(heard.filter(({ pose }) => pose)).toEqual([]);
    expect(new Set(heard.map(({ note }) => note?.cell ?? 0))).toEqual(new Set([0]));
    const later = heard.filter(({ at }) => at > 1200);
    expect(later.map(({ bytes }) => bytes)).toEqual(Array(12).fill(ECHO_BYTES + NOTE_BYTES));
    expect(a.mesh.counters.framesSilent).toBeGreaterThan(1500);
  });

  test('gets poses only as the rules allow while we come and go, and has them before the server shows us', () => {
    const { network, a, b, heard } = apart(500, 10_500);
    const log: { at: number; x: number }[] = [];
    network.every(1, () => log.push({ at: network.now, x: a.origin[0] }));
    for (const to of [9800, 500, 9800, 4000]) walk(network, a, to, 1000);

    // A new round of the agreement is how a break shows on the wire.
    const breaks = heard.filter(({ note }, i) => note && note.round !== heard[i - 1]?.note?.round).map(({ at }) => at);
    const inSight = log.filter(({ x }) => cellOf(x) >= 9).map(({ at }) => at);
    const allowed = (at: number, x: number) =>
      (cellOf(x + 16) >= 9 && at > inSight[0]) ||
      inSight.some((seen) => seen < at && at - seen <= 50 + 500 + 10) ||
      breaks.some((broken) => broken <= at && at - broken <= 400);
    const poses = heard.flatMap(({ at, pose }) => (pose ? [{ at, x: pose.origin[0] }] : []));
    expect(poses.filter(({ at, x }) => !allowed(at, x))).toEqual([]);
    // A frontier that breaks far from the peer costs a round trip of poses.
    expect(poses.filter(({ x }) => cellOf(x) < 8).length).toBeLessThanOrEqual(4 * breaks.length);

    for (const entry of inSight.filter((at, i) => at - 1 !== inSight[i - 1])) {
      const beforeSnapshot = b.poses.filter(({ at }) => at > entry && at <= entry + 50);
      expect(beforeSnapshot.length).toBeGreaterThanOrEqual(4);
    }
    expect(b.statuses).toHaveLength(1);
  });

  test('that walks up to us has our poses before the server shows us', () => {
    const { network, b } = apart(500, 6500);
    walk(network, b, 2000, 1000);
    b.origin = [1990, 0, 0];
    const entry = network.now;
    network.run(50);
    expect(b.poses.filter(({ at }) => at > entry).length).toBeGreaterThanOrEqual(2);
  });

  test('is not told where we respawn', () => {
    const { network, a, heard } = apart(500, 10_500);
    network.run(1000);
    [a.origin, a.teleportBit] = [[7500, 0, 0], true];
    network.run(1000);
    expect(heard.at(-1)?.note?.cell).toBe(7);
    expect(heard.filter(({ pose }) => pose)).toEqual([]);
  });

  test('that saw us die is not told either', () => {
    const { network, a, heard } = apart(500, 600);
    network.run(1000);
    [a.origin, a.teleportBit] = [[7500, 0, 0], true];
    network.run(1000);
    expect(new Set(heard.flatMap(({ pose }) => pose?.origin[0] ?? []))).toEqual(new Set([500]));
  });

  test('that breaks frontiers as fast as it can gets rationed moments and four cells a second', () => {
    const { network, a, b, heard } = apart(500, 10_500);
    network.run(1000);
    const seal = sealerOf(b);
    const say = (round: number, cell: number, peerCell: number) =>
      a.receive(seal(writeNote({ round, cell, peerCell, wantsAnswer: 1 })), b.endpoint);
    let round = 100;
    // Its honest half keeps out of the agreement.
    const observe = b.mesh.observe.bind(b.mesh);
    jest.spyOn(b.mesh, 'observe').mockImplementation((view, now) => observe({ ...view, spectating: true }, now));
    network.every(100, () => {
      say(++round, 10, NO_CELL);
      say(++round, 1, NO_CELL);
    });
    network.run(60_000);
    const times = heard.filter(({ pose }) => pose).map(({ at }) => at);
    expect(times.length).toBeGreaterThan(0);
    expect(times.length * 8).toBeLessThanOrEqual((2 + 12) * 400);
    const offers = new Set(heard.filter(({ note }) => note && note.cell !== NO_CELL).map(({ note }) => note?.round));
    expect(offers.size).toBeLessThanOrEqual(4 * 61 + 1);
  });

  test('with no frontier between us costs no packet on a frame that says nothing new', () => {
    const { network, a, b, heard } = apart(500, 10_500);
    const open = {
      ...MAP,
      visibility: { ...MAP.visibility, hasData: false, sees: () => true, row: () => Uint32Array.of(0xfff) },
    };
    for (const player of [a, b]) player.do((mesh, now) => mesh.setMap(open, now));
    network.run(11_000);
    expect(a.mesh.counters).toMatchObject({ framesSilent: 0, posesSent: 0 });
    expect(heard.filter(({ at }) => at > 1200)).toHaveLength(10);
  });
});

describe('a spectator', () => {
  test('in full view gets keep-alives and nothing else, and sends nothing else', () => {
    const { network, a, b, heard } = apart(500, 600);
    network.spectators.add(b.slot);
    walk(network, a, 5000);
    expect(heard.map(({ bytes, echo }) => echo && bytes)).toEqual(Array(9).fill(ECHO_BYTES));
    expect(b.mesh.counters.posesSent).toBe(0);
  });

  test('stops getting poses with the snapshot that makes it one', () => {
    const { network, b, heard } = apart(500, 600);
    network.run(1000);
    network.spectators.add(b.slot);
    network.run(3000);
    expect(heard.findLast(({ pose, note }) => pose ?? note)?.at).toBeLessThanOrEqual(1200 + 50 + 50 + 10);
    expect(b.poses.length).toBeGreaterThan(100);
  });
});

test('among 64 players ours sends at frame rate to those in sight, and a keep-alive to each of the rest', () => {
  const network = new Network();
  const players = Array.from({ length: 64 }, (_, slot) => network.join(slot));
  const [us, ...others] = players;
  others.slice(3).forEach((player, i) => (player.origin = [3500 + (i % 9) * CELL_WIDTH, 0, 0]));
  us.setRoster(network.roster);
  for (const other of others) other.setRoster([[us.slot, us.mesh.token]]);
  network.play();
  network.run(1000);
  const before = us.mesh.counters.packetsSent;
  network.run(1000);
  expect(us.mesh.peers().filter(({ meshed }) => meshed)).toHaveLength(63);
  expect(us.mesh.counters.packetsSent - before).toBe(3 * 125 + 63);
});
