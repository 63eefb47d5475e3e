import { setTimeout as sleep } from 'node:timers/promises';
import { type ComposeService, planHosts } from '../../lan/plan';
import { Desk, type PlayerReport, Visit } from '../../src/lab/lan/desk';
import { LANES, Pacer } from '../../src/lab/lan/pacer';
import { conditionsTo } from '../../src/lab/lan/settings';
import { verdictOf, type Watcher, whatIsMissing } from '../../src/lab/lan/verdict';
import { Random } from '../../src/common';
import { EMPTY_PLAYERSTATE, PmType } from '../../src/q3proto';

describe('the verdict', () => {
  const watcher = (meshed: boolean, displayLagMs: number, reactionMs: number, keyChanges = 9): Watcher => ({
    name: 'w',
    meshed,
    lag: { displayLagMs, reactionMs, badShare: 0, frames: 500, keyChanges },
  });
  const plain = watcher(false, 120, 100);

  test.each([
    ['a gain in both figures', true, [watcher(true, 20, 15)]],
    ['a gain that extrapolation could give', false, [watcher(true, 20, 100)]],
    ['a gain in reaction alone', false, [watcher(true, 125, 15)]],
    ['a gain that luck could give', false, [watcher(true, 115, 95)]],
    ['one slow watcher among fast ones', false, [watcher(true, 20, 15), watcher(true, 120, 100)]],
    ['a watcher who timed no turn', false, [watcher(true, 20, NaN, 0)]],
    ['a watcher who saw nothing', false, [{ name: 'w', meshed: true, lag: undefined }]],
  ])('%s: %s', (_, passed, meshed) => {
    expect(verdictOf([...meshed, plain]).passed).toBe(passed);
  });

  test('waits until all play, and each sidecar has every other', () => {
    const a: PlayerReport = { name: 'a', running: true, meshedWith: ['b', 'guest'] };
    const b: PlayerReport = { name: 'b', running: true, meshedWith: ['a'] };
    const c: PlayerReport = { name: 'c', running: true };
    expect(whatIsMissing([a, b, c])).toBeUndefined();
    expect(whatIsMissing([a, b, { ...c, running: false }])).toBe('c is not playing');
    expect(whatIsMissing([a, { ...b, meshedWith: ['guest'] }, c])).toBe('the mesh has not formed between b and a');
  });
});

describe('the pacer', () => {
  const laneOf = (clientNum: number): number => {
    const { command } = new Pacer(new Random(1)).next({ ...EMPTY_PLAYERSTATE, clientNum });
    return Number(/setviewpos \S+ (\S+)/.exec(command)![1]);
  };

  test('gives each slot a lane of its own', () => {
    expect(new Set(Array.from({ length: LANES }, (_, slot) => laneOf(slot))).size).toBe(LANES);
  });

  test('turns about in its lane, and goes back after a push or a death', () => {
    const pacer = new Pacer(new Random(1));
    const inLane = { ...EMPTY_PLAYERSTATE, clientNum: 3, origin: [775, laneOf(3), -8] as const };
    expect([1, 2, 3].map(() => /\+(\w+)/.exec(pacer.next(inLane).command)![1])).toEqual(['back', 'forward', 'back']);
    expect(pacer.running).toBe(true);
    expect(pacer.next({ ...inLane, origin: [775, laneOf(3) + 30, -8] }).command).toContain('setviewpos');
    expect(pacer.next({ ...inLane, pm_type: PmType.DEAD }).command).toContain('setviewpos');
    expect(pacer.running).toBe(false);
  });
});

test('settings are read, and a bad one is named', () => {
  const env = { PEER_DELAY_MS: '3', PEER_JITTER_MS: '0.5', PEER_LOSS_PERCENT: '2' };
  expect(conditionsTo('PEER', env)).toEqual({ delayMs: 3, jitterMs: 0.5, loss: 0.02 });
  expect(() => conditionsTo('PEER', { ...env, PEER_DELAY_MS: '3ms' })).toThrow('PEER_DELAY_MS must be a number');
  expect(() => conditionsTo('SERVER', env)).toThrow('SERVER_DELAY_MS is not set');
});

test('a desk answers, and is deserted only when the last visitor has left', async () => {
  const at = { address: '127.0.0.1', port: 1 };
  const datagram = { timeMs: 1.5, from: at, to: at, payload: Buffer.of(0, 10, 255) };
  const desk = new Desk({ report: () => ({ name: 'a', running: true }), capture: () => [datagram] }, 0);
  const port = await desk.open({ ...at, port: 0 });
  const visit = () => Visit.to('player', { ...at, port }, AbortSignal.timeout(30_000));
  const [judge, guest] = [await visit(), await visit()];
  expect(await guest.report()).toEqual({ name: 'a', running: true });
  expect(await judge.capture()).toEqual([datagram]);

  judge.leave();
  await expect(judge.report()).rejects.toThrow('The player at 127.0.0.1 has left the match.');
  expect(await Promise.race([desk.deserted, sleep(50, 'still open')])).toBe('still open');
  guest.leave();
  await desk.deserted;
  desk.close();
});

describe('the plan for namespaces', () => {
  const started = { condition: 'service_started' };
  const services: Record<string, ComposeService> = {
    judge: {
      command: ['j'],
      depends_on: { player: started },
      environment: { OUT: '/capture', OTHER: '1' },
      volumes: [{ source: '/home/me/out', target: '/capture' }],
    },
    player: { command: ['p'], depends_on: { server: started }, deploy: { replicas: 2 } },
    server: { command: ['s'] },
  };

  test('starts each host after those that it needs, at an address of its own', () => {
    const hosts = planHosts(services);
    expect(hosts.map(({ name }) => name)).toEqual(['server-1', 'player-1', 'player-2', 'judge-1']);
    expect(new Set(hosts.map(({ address }) => address)).size).toBe(4);
    expect(hosts[3].environment).toEqual({ OUT: '/home/me/out', OTHER: '1' });
  });

  test('scales, within reason', () => {
    expect(planHosts(services, ['player=5'])).toHaveLength(7);
    expect(() => planHosts(services, ['players=5'])).toThrow('--scale SERVICE=NUMBER, for judge, player, server');
    expect(() => planHosts(services, ['player=99999999999'])).toThrow('room for 32 hosts');
  });
});
