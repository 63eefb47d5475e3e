// One player who runs, strafes and is shot at, a server, and a watcher whose mesh judges the player.
// The movement is a caricature of the game's, with its speed, acceleration and friction.
import { Random, sameEndpoint, type Vec3 } from '../../src/common';
import type { Pose, Sighting } from '../../src/mesh';
import { linkedPair, type Network, type Player } from './network';

const FRAME_MS = 50;
const RUN_SPEED = 320;

interface Body {
  readonly commandTime: number;
  readonly origin: Vec3;
  readonly velocity: Vec3;
  readonly teleportBit: boolean;
  readonly alive: boolean;
  /** Knockback suspends friction. */
  readonly slidesUntil: number;
  /** Where a hook pulls the player, and how fast. */
  readonly hook?: { readonly at: Vec3; readonly speed: number };
}

interface Usercmd {
  readonly time: number;
  readonly heading: number;
  readonly racing: Vec3;
}

export interface DuelOptions {
  game: 'baseq3' | 'openarena';
  seed?: number;
  fps?: number;
  serverDelay?: number;
  meshDelay?: number;
  jitter?: number;
  loss?: number;
  /** In units a second, on top of all other movement: a lap of a racing map. */
  racing?: number;
  serverFrameMs?: number;
}

/** What to publish, given the true pose and the true pose of some milliseconds ago. */
export type Lie = (pose: Pose, ago: (ms: number) => Pose) => Pose;

export function add(a: Vec3, b: Vec3, scale = 1): Vec3 {
  return [a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale];
}

function move(body: Body, { time, heading, racing }: Usercmd): Body {
  const seconds = (time - body.commandTime) / 1000;
  if (!body.alive) return { ...body, commandTime: time };
  if (body.hook) {
    const way = add(body.hook.at, body.origin, -1);
    const velocity = add([0, 0, 0], way, Math.min(body.hook.speed / Math.hypot(...way), 10));
    return { ...body, commandTime: time, velocity, origin: add(body.origin, velocity, seconds) };
  }
  const sliding = time < body.slidesUntil;
  const wish: Vec3 = [Math.cos(heading), Math.sin(heading), 0];
  const own = add(body.velocity, racing, -1);
  let velocity = sliding ? own : add(own, own, -Math.min(1, 6 * seconds));
  const missing = Math.max(0, RUN_SPEED - velocity[0] * wish[0] - velocity[1] * wish[1]);
  velocity = add(velocity, wish, Math.min(missing, (sliding ? 1 : 10) * RUN_SPEED * seconds));
  velocity = add(velocity, racing);
  return { ...body, commandTime: time, velocity, origin: add(body.origin, velocity, seconds) };
}

export class Duel {
  readonly network: Network;
  readonly mover: Player;
  readonly watcher: Player;
  lie: Lie | undefined;
  /** The worst error of the player's own predictions so far. */
  worstMiss = 0;

  private readonly random: Random;
  private readonly options: Required<DuelOptions>;
  private onServer: Body;
  private disturbedUntil = 0;
  private painAt = -Infinity;
  private snapshot: { serverTime: number; body: Body } | undefined;
  private usercmds: Usercmd[] = [];
  private readonly truth: Pose[] = [];
  private heading = { value: 0, until: 0 };
  private readonly stalledUntil = { mesh: 0, uplink: 0, moverDownlink: 0, watcherDownlink: 0 };
  private uplinkLostUntil = 0;
  private queue = { delay: 0, drainedAt: 0 };
  private shownTime = 0;
  private lastRun: { commandTime: number; serverTime: number } | undefined;

  constructor(options: DuelOptions) {
    this.options = {
      seed: 1,
      fps: 125,
      serverDelay: 25,
      meshDelay: 3,
      jitter: 0,
      loss: 0,
      racing: 0,
      serverFrameMs: FRAME_MS,
      ...options,
    };
    const { seed, fps, meshDelay, jitter, loss } = this.options;
    ({
      network: this.network,
      a: this.mover,
      b: this.watcher,
    } = linkedPair(seed, { delayMs: meshDelay + jitter / 2, jitterMs: jitter / 2, loss }));
    this.random = new Random(seed).fork('duel');
    const { network } = this;
    const rest = { velocity: [0, 0, 0], teleportBit: false, alive: true, slidesUntil: 0 } as const;
    this.onServer = { commandTime: network.now, origin: [500, 0, 0], ...rest };
    network.holds = ({ to }) =>
      Math.max(sameEndpoint(to, this.watcher.endpoint) ? this.queued : 0, this.stalledUntil.mesh - network.now);
    network.every(Math.round(1000 / fps), () => this.clientFrame());
    network.every(16, () => this.clientPacket());
    network.every(this.options.serverFrameMs, () => this.serverFrame());
    do network.run(500);
    while (this.watcher.poses.length === 0);
  }

  get caughtAt(): number | undefined {
    return this.watcher.statuses.find(({ reason }) => reason?.startsWith('its positions'))?.at;
  }

  /** The game announces pain at most every 700 ms, and never a hit that armour or a team rule absorbs. */
  knock(speed: number, announced = true): void {
    const { now } = this.network;
    const angle = this.random.next() * 2 * Math.PI;
    const velocity = add(this.onServer.velocity, [Math.cos(angle), Math.sin(angle), 0], speed);
    this.onServer = { ...this.onServer, velocity, slidesUntil: now + Math.max(50, Math.min(200, speed * 0.4)) };
    if (!announced || now < this.painAt + 700) return;
    this.painAt = now;
    this.disturbedUntil = Math.max(this.disturbedUntil, now + FRAME_MS);
  }

  /** Another player or a lift moves ours for a while, without a change of velocity. */
  shove(duration: number): void {
    this.disturbedUntil = this.network.now + duration + FRAME_MS;
    for (let after = 0; after < duration; after += 10) {
      this.network.after(
        after,
        () => (this.onServer = { ...this.onServer, origin: add(this.onServer.origin, [0, 0, 3]) }),
      );
    }
  }

  /** Only the server knows when a hook takes hold and when it lets go, and no snapshot tells others. */
  hook(speed: number, duration: number): void {
    const angle = this.random.next() * 2 * Math.PI;
    const at = add(this.onServer.origin, [Math.cos(angle), Math.sin(angle), 0], 1500);
    this.onServer = { ...this.onServer, hook: { at, speed } };
    this.network.after(duration, () => (this.onServer = { ...this.onServer, hook: undefined }));
  }

  teleport(): void {
    const { origin, teleportBit } = this.onServer;
    this.onServer = { ...this.onServer, origin: add(origin, [0, 900, 0]), teleportBit: !teleportBit, alive: true };
  }

  die(): void {
    this.onServer = { ...this.onServer, alive: false };
    this.network.after(1700, () => this.teleport());
  }

  stall(path: keyof Duel['stalledUntil'], duration: number): void {
    this.stalledUntil[path] = this.network.now + duration;
  }

  loseUplink(duration: number): void {
    this.uplinkLostUntil = this.network.now + duration;
  }

  /** A queue on the way from the player to the watcher only. */
  congest(delay: number, duration: number): void {
    this.queue = { delay: Math.max(delay, this.queued), drainedAt: this.network.now + duration + delay };
  }

  private get queued(): number {
    return Math.max(0, Math.min(this.queue.delay, this.queue.drainedAt - this.network.now));
  }

  private viaServerLink(path: keyof Duel['stalledUntil'], arrive: () => void): void {
    const { serverDelay, jitter, loss } = this.options;
    if (this.random.next() < loss) return;
    const stall = Math.max(0, this.stalledUntil[path] - this.network.now);
    this.network.after(serverDelay + (stall > 0 ? stall : jitter * this.random.next()), arrive);
  }

  private clientFrame(): void {
    const time = Math.round(this.network.now);
    if (time >= this.heading.until) {
      const turn = this.random.next() < 0.7 ? Math.PI : this.random.next() * 2 * Math.PI;
      this.heading = { value: this.heading.value + turn, until: time + 200 + 600 * this.random.next() };
    }
    const racing = add([0, 0, 0], [Math.cos(time / 1000), Math.sin(time / 1000), 0], this.options.racing);
    this.usercmds.push({ time, heading: this.heading.value, racing });
    if (!this.snapshot) return;
    const { serverTime, body: base } = this.snapshot;
    this.usercmds = this.usercmds.filter((cmd) => cmd.time > base.commandTime);
    const { commandTime, origin, velocity, teleportBit } = this.usercmds.reduce(move, base);
    const basis = { serverTime, commandTime: base.commandTime };
    const pose = {
      commandTime,
      origin,
      velocity,
      teleportBit,
      basis,
      pitch: 0,
      yaw: 0,
      movementDir: 0,
      mover: undefined,
    };
    this.truth.push(pose);
    const ago = (ms: number) => this.truth.findLast((old) => old.commandTime <= commandTime - ms) ?? pose;
    const told = this.lie?.(pose, ago) ?? pose;
    this.mover.do((mesh, now) => mesh.publish(base.alive ? told : undefined, [0, 0, 0], now));
  }

  /** A packet repeats the usercmds of the one before it. */
  private clientPacket(): void {
    const { now } = this.network;
    const usercmds = this.usercmds.filter(({ time }) => time > now - 34);
    if (now < this.uplinkLostUntil) return;
    this.viaServerLink('uplink', () => {
      for (const cmd of usercmds) if (cmd.time > this.onServer.commandTime) this.onServer = move(this.onServer, cmd);
    });
  }

  private serverFrame(): void {
    const body = this.onServer;
    const serverTime = Math.round(this.network.now);
    const predicted = this.truth.findLast((pose) => pose.commandTime <= body.commandTime);
    if (predicted?.commandTime === body.commandTime && predicted.teleportBit === body.teleportBit) {
      this.worstMiss = Math.max(this.worstMiss, Math.hypot(...add(predicted.origin, body.origin, -1)));
    }
    const openarena = this.options.game === 'openarena';
    if (body.commandTime > (this.lastRun?.commandTime ?? 0))
      this.lastRun = { commandTime: body.commandTime, serverTime };
    const movedOn = openarena
      ? Math.min(2 * this.options.serverFrameMs, serverTime - (this.lastRun?.serverTime ?? serverTime))
      : 0;
    const [x, y, z] = add(body.origin, body.velocity, movedOn / 1000).map(Math.trunc);
    const sighting: Sighting = {
      ...{ slot: 0, origin: [x, y, z], velocity: body.velocity, teleportBit: body.teleportBit, alive: body.alive },
      ...{ commandTime: openarena ? undefined : body.commandTime, disturbed: serverTime <= this.disturbedUntil },
    };
    const view = {
      serverTime,
      spectators: new Set<number>(),
      spectating: false,
      origin: [0, 0, 0],
      eye: [0, 0, 0],
    } as const;
    this.viaServerLink('watcherDownlink', () => {
      if (serverTime <= this.shownTime) return;
      this.shownTime = serverTime;
      this.watcher.do((mesh, now) => mesh.observe({ ...view, teleportBit: false, players: [sighting] }, now));
    });
    this.viaServerLink('moverDownlink', () => {
      if (serverTime <= (this.snapshot?.serverTime ?? 0)) return;
      this.snapshot = { serverTime, body };
      const players = [{ ...sighting, slot: 1 }];
      this.mover.do((mesh, now) => mesh.observe({ ...view, teleportBit: body.teleportBit, players }, now));
    });
  }
}

/** Every mishap that an honest player meets, one after another at random. */
export function brawl(duel: Duel, duration: number, seed: number): void {
  const random = new Random(seed);
  const { network } = duel;
  const volley = (speed: number, interval: number, shots: number) => {
    for (let shot = 0; shot < shots; shot++) network.after(shot * interval, () => duel.knock(speed));
  };
  const mishaps = [
    () => volley(500, 800, 2),
    () => volley(100, 100, 12),
    () => volley(40, 50, 30),
    () => duel.knock(900, false),
    () => duel.shove(600),
    () => duel.teleport(),
    () => duel.die(),
    () => duel.stall('mesh', 500),
    () => duel.stall('uplink', 500),
    () => duel.stall('moverDownlink', 500),
    () => duel.stall('watcherDownlink', 500),
    () => duel.loseUplink(50 + 450 * random.next()),
    () => duel.congest(100 + 300 * random.next(), 200 + 1000 * random.next()),
  ];
  for (const end = network.now + duration; network.now < end; network.run(200 + 1300 * random.next())) {
    mishaps[Math.floor(random.next() * mishaps.length)]();
  }
}

const shifted = (pose: Pose, times: number, basisServerTime: number): Pose => ({
  ...pose,
  commandTime: pose.commandTime + times,
  basis: { serverTime: pose.basis.serverTime + basisServerTime, commandTime: pose.basis.commandTime + times },
});

export const LIES = {
  'beside its track': (pose) => ({ ...pose, origin: add(pose.origin, [0, 32, 0]) }),
  'along its track': (pose) => ({ ...pose, origin: add(pose.origin, [32, 0, 0]) }),
  'late, with true times': (_, ago) => ago(200),
  'late, with the times of now': (pose, ago) => ({ ...pose, origin: ago(200).origin, velocity: ago(200).velocity }),
  'late, with all times shifted': (_, ago) => shifted(ago(200), 200, 200),
  'late, with its usercmd times shifted': (_, ago) => shifted(ago(200), 200, 0),
  'late, with only commandTime forged': (pose, ago) => ({ ...ago(200), commandTime: pose.commandTime }),
} satisfies Record<string, Lie>;
