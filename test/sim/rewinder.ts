// The simulated server has no instant weapons. This adds them, and rewinds for them as each real game does.

import { Arena } from '../../src/arena';
import { lookAt, type Script, strafe } from '../../src/player';
import {
  type AskedTime,
  History,
  openArenaAsks,
  type Participant,
  type ParticipantOptions,
  type Simulation,
  type SimulationOptions,
} from '../../src/sim';
import { atoi, Button, infoGet, type Usercmd, Weapon } from '../../src/q3proto';
import type { Vec3 } from '../../src/common';

export interface RewindingGame {
  readonly server: NonNullable<SimulationOptions['server']>;
  readonly askedTime: AskedTime;
}

const ratmod = (fps: number): RewindingGame => ({
  server: { fps, serverinfo: { g_delagHitscan: '1', g_ratFlags: '8' } },
  askedTime: (time, userinfo, lastFrame) => (atoi(userinfo('cg_delag')) & 1 ? time : lastFrame),
});

const unknown = { game: 'baseq3', serverinfo: { gamename: 'unheard-of' } } as const;

export const GAMES = {
  OpenArena: { server: { serverinfo: { g_delagHitscan: '1' } }, askedTime: openArenaAsks },
  Ratmod: ratmod(40),
  'Ratmod at sv_fps 20': ratmod(20),
  baseq3a: { server: { game: 'baseq3', serverinfo: { g_unlagged: '1' } }, askedTime: (time) => time },
  'an unknown mod that rewinds': { server: unknown, askedTime: (time) => time },
  'an unknown mod that does not': { server: unknown, askedTime: () => Infinity },
} satisfies Record<string, RewindingGame>;

export interface Shot {
  readonly at: number;
  readonly mark: Participant;
  /** The middle of the mark, as it was tested, lay within a box of where the shooter saw it. */
  readonly hit: boolean;
  /** How much newer the tested world was than it would have been for the plain game's usercmd and userinfo. */
  readonly leadMs: number;
}

const HALF_A_BOX = 15;
const SHOT_INTERVAL_MS = 200;

export function joinRunner(sim: Simulation, name: string, x: number, options: Partial<ParticipantOptions> = {}) {
  const { origin, yaw } = Arena.duel[1];
  const start = { origin: [origin[0] + x, origin[1], origin[2]] as Vec3, yaw };
  const script = strafe(sim.random.fork(name), { range: 100 });
  return sim.join({ name, start, script, records: true, ...options });
}

/** One player with a railgun that reloads at once, and the server's verdict on each shot. */
export class Shooter {
  readonly player: Participant;
  readonly shots: Shot[] = [];
  /** Whom to shoot at. Undefined holds the fire. */
  mark: (shot: number) => Participant | undefined = () => undefined;
  feet: Script = () => ({});
  weapon: number = Weapon.RAILGUN;
  private readonly history: History;
  /** By the number that each shot carries in the upper bits of its buttons. */
  private readonly aimed = new Map<number, { mark: Participant; seenAt: Vec3; time: number }>();
  private fired = 0;
  private readyAt = 0;

  constructor(
    private readonly sim: Simulation,
    private readonly game: RewindingGame,
    private readonly options: Partial<ParticipantOptions> = {},
  ) {
    const script: Script = (frame) => ({ weapon: this.weapon, ...this.feet(frame), ...this.aim(frame) });
    this.player = sim.join({ name: 'shooter', start: Arena.duel[0], script, records: true, ...options });
    this.history = new History(sim);
    this.watchLevel();
  }

  /** Again after each new map or restart. */
  watchLevel(): void {
    const { level } = this.sim.server;
    const runUsercmd = level.runUsercmd.bind(level);
    this.history.watchLevel();
    level.runUsercmd = (avatar, cmd) => {
      if (avatar.slot !== this.player.game.clientNum || !avatar.alive) return runUsercmd(avatar, cmd);
      avatar.ps.weapon = cmd.weapon;
      if (cmd.buttons & Button.ATTACK) this.judge(cmd);
      runUsercmd(avatar, { ...cmd, buttons: 0 });
    };
  }

  /** Plays on for this long, and gives the shots of that time. */
  over(ms: number): Shot[] {
    const before = this.shots.length;
    this.sim.run(ms);
    return this.shots.slice(before);
  }

  private aim({ now, time, ps, entities }: Parameters<Script>[0]): ReturnType<Script> {
    const mark = this.mark(this.fired);
    const seenAt = entities.find(({ state }) => state.number === mark?.game.clientNum)?.origin;
    if (!mark || !seenAt || now < this.readyAt) return {};
    this.readyAt = now + SHOT_INTERVAL_MS;
    const number = this.fired++ % 16;
    this.aimed.set(number, { mark, seenAt, time });
    const eye: Vec3 = [ps.origin[0], ps.origin[1], ps.origin[2] + ps.viewheight];
    return { ...lookAt(eye, seenAt), buttons: Button.ATTACK | (number << 12) };
  }

  private judge({ serverTime, buttons }: Usercmd): void {
    const { sim, game, history } = this;
    const { mark, seenAt, time } = this.aimed.get(buttons >> 12)!;
    const slot = mark.game.clientNum!;
    const { lastFrame } = history;
    const { userinfo } = sim.server.clients.find(({ slot }) => slot === this.player.game.clientNum)!;
    const asked = game.askedTime(serverTime, (key) => infoGet(userinfo, key), lastFrame);
    const own: Record<string, string> = { cg_delag: '1', ...this.options.userinfo };
    const plain = game.askedTime(time, (key) => own[key] ?? '', lastFrame);

    const tested = history.originAt(slot, asked);
    const hit = Math.abs(tested[0] - seenAt[0]) <= HALF_A_BOX;
    this.shots.push({ at: sim.now, mark, hit, leadMs: asked === plain ? 0 : asked - plain });
  }
}

export const hitRate = (shots: readonly Shot[]): number => (100 * shots.filter(({ hit }) => hit).length) / shots.length;
