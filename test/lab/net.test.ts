import { createSocket, type RemoteInfo, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { type Conditions, EventQueue, Path } from '../../src/virtual';
import { DelayProxy } from '../../src/lab/net';
import { Random } from '../../src/common';

describe('a path', () => {
  const fates = (conditions: Conditions, seed = 1): (number | undefined)[] => {
    const path = new Path(conditions, new Random(seed));
    return Array.from({ length: 10_000 }, () => path.arrival(1000));
  };
  const rough = { delayMs: 25, jitterMs: 5, loss: 0.03 };

  test('delays exactly when it has no jitter', () => {
    expect(new Set(fates({ delayMs: 2.5 }))).toEqual(new Set([1002.5]));
  });

  test('spreads arrivals evenly over the jitter, and loses its share', () => {
    const arrivals = fates(rough).filter((time) => time !== undefined);
    expect(1 - arrivals.length / 10_000).toBeCloseTo(0.03, 2);
    expect(Math.min(...arrivals)).toBeCloseTo(1020, 1);
    expect(Math.max(...arrivals)).toBeCloseTo(1030, 1);
    expect(arrivals.filter((time) => time < 1022.5).length / arrivals.length).toBeCloseTo(0.25, 1);
  });

  test('never delivers before the sending', () => {
    expect(fates({ delayMs: 1, jitterMs: 5 }).every((time) => time! >= 1000)).toBe(true);
  });

  test('repeats for a seed', () => {
    expect(fates(rough, 7)).toEqual(fates(rough, 7));
    expect(fates(rough, 7)).not.toEqual(fates(rough, 8));
  });

  test('lets nothing through while cut, and then goes on as if it never was', () => {
    const path = new Path({ ...rough, cut: true }, new Random(1));
    for (let n = 0; n < 100; n++) expect(path.arrival(1000)).toBeUndefined();
    path.conditions = rough;
    expect(Array.from({ length: 100 }, () => path.arrival(1000))).toEqual(fates(rough).slice(100, 200));
  });
});

test('a schedule gives what is due by time, and then by order of adding', () => {
  const schedule = new EventQueue<string>();
  for (const [time, item] of [[5, 'b'] as const, [9, 'd'] as const, [1, 'a'] as const, [5, 'c'] as const]) {
    schedule.add(time, item);
  }
  expect([...schedule.due(0)]).toEqual([]);
  expect([...schedule.due(5)]).toEqual(['a', 'b', 'c']);
  expect(schedule.deadline).toBe(9);
  expect([...schedule.due(9)]).toEqual(['d']);
  expect(schedule.deadline).toBeUndefined();
});

describe('the delay proxy', () => {
  const address = '127.0.0.1';
  let proxy: DelayProxy;
  let sockets: Socket[];

  beforeEach(async () => {
    proxy = new DelayProxy(new Random(1));
    sockets = [0, 1, 2].map(() => createSocket('udp4').bind(0, address));
    await Promise.all(sockets.map((socket) => once(socket, 'listening')));
  });

  afterEach(async () => {
    await proxy.close();
    for (const socket of sockets) socket.close();
  });

  async function routeTo(target: Socket, forth: Conditions, back?: Conditions, port = 0): Promise<number> {
    return (await proxy.route({ listen: { address, port }, target: target.address(), forth, back })).port;
  }

  /** Sends a text, and reports the next datagram that `receiver` gets. */
  async function pass(sender: Socket, port: number, receiver: Socket, text = 'hello') {
    const sentMs = performance.now();
    sender.send(text, port, address);
    const [datagram, from] = (await once(receiver, 'message')) as [Buffer, RemoteInfo];
    return { text: datagram.toString(), fromPort: from.port, tookMs: performance.now() - sentMs };
  }

  test('holds each direction for its delay, and keeps senders apart', async () => {
    const [server, alice, bob] = sockets;
    const port = await routeTo(server, { delayMs: 10 }, { delayMs: 30 });
    const [fromAlice, fromBob] = [await pass(alice, port, server), await pass(bob, port, server)];
    expect(fromAlice.tookMs).toBeGreaterThanOrEqual(10);
    expect(fromAlice.fromPort).not.toBe(fromBob.fromPort);
    expect((await pass(alice, port, server)).fromPort).toBe(fromAlice.fromPort);

    const answer = await pass(server, fromBob.fromPort, bob, 'for bob');
    expect(answer).toMatchObject({ text: 'for bob', fromPort: port });
    expect(answer.tookMs).toBeGreaterThanOrEqual(30);
  });

  test('shows peers to each other at their own routes, so an answer is delayed too', async () => {
    const [alice, bob] = sockets;
    const [toAlice, toBob] = [await routeTo(alice, { delayMs: 20 }), await routeTo(bob, { delayMs: 20 })];
    const greeting = await pass(alice, toBob, bob);
    const answer = await pass(bob, greeting.fromPort, alice);
    expect([greeting.fromPort, answer.fromPort]).toEqual([toAlice, toBob]);
    expect(Math.min(greeting.tookMs, answer.tookMs)).toBeGreaterThanOrEqual(20);
  });

  test('cuts one direction and restores it', async () => {
    const [alice, bob, stranger] = sockets;
    const [toAlice, toBob] = [await routeTo(alice, {}), await routeTo(bob, { cut: true })];
    await new Promise((sent) => alice.send('lost', toBob, address, sent));
    // Two more passages also give the proxy its turn to read the first datagram.
    expect((await pass(bob, toAlice, alice, 'heard')).text).toBe('heard');
    await pass(stranger, toAlice, alice);
    await routeTo(bob, {}, undefined, toBob);
    expect((await pass(alice, toBob, bob, 'back')).text).toBe('back');
  });

  test('refuses a port that is in use', async () => {
    await expect(routeTo(sockets[0], {}, {}, sockets[1].address().port)).rejects.toThrow('EADDRINUSE');
  });
});
