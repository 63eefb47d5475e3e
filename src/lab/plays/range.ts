import { Arena } from '../../arena';
import { Random } from '../../common';
import { strafe } from '../../player';
import { Configstring, infoGet, Team } from '../../q3proto';
import { sleep } from '../engines';
import type { Experiment, Match, MatchOptions, ScriptedClient, ScriptedClientOptions } from '../match';
import { Gunner, type Orders } from './gunner';

/** Servers that rewind, as their admins run them. */
export const REWINDING_SERVERS = {
  openarena: { mod: undefined, cvars: { g_delagHitscan: 1, sv_fps: 20 } },
  ratmod: { mod: 'ratmod', cvars: { sv_fps: 40 } },
  /** At the engine's own rate, where the userinfo is not enough. */
  'ratmod-20': { mod: 'ratmod', cvars: { sv_fps: 20 } },
  baseq3a: { mod: 'baseq3a', cvars: { sv_fps: 20 } },
} as const satisfies Record<string, MatchOptions>;

export type RewindingServer = (typeof REWINDING_SERVERS)[keyof typeof REWINDING_SERVERS];

const TEAM_GAME = {
  g_gametype: 3,
  g_teamForceBalance: 0,
  g_doWarmup: 0,
  g_warmup: 0,
  g_spawnprotect: 0,
  g_quadfactor: 0,
};
/** Gunners stand this far apart, and so out of one another's line of fire. */
const BOOTH = 64;
/** Two seconds for a sidecar to learn the game's clock, and one for a shift to rise. */
const SETTLE_MS = 4000;
const HEAL_MS = 1000;

/**
 * One server on which a red team shoots at a blue one. So gunners with a sidecar and without it fire at the same target
 * in the same seconds, and are no opponents of one another.
 */
export class Range {
  private readonly gunners: Gunner[] = [];
  private readonly targets: { client: ScriptedClient; reach: number }[] = [];
  private readonly meshed: ScriptedClient[] = [];
  private booths = 0;

  private constructor(
    readonly match: Match,
    private readonly snaps: number,
  ) {}

  static async open(experiment: Experiment, server: RewindingServer, options: MatchOptions = {}): Promise<Range> {
    const cvars = { ...TEAM_GAME, ...server.cvars, ...options.cvars };
    return new Range(await experiment.match({ ...options, mod: server.mod, cvars }), cvars.sv_fps);
  }

  async join(name: string, team: 'RED' | 'BLUE', options: ScriptedClientOptions): Promise<ScriptedClient> {
    const client = await this.match.scripted(name, { ...options, userinfo: { snaps: String(this.snaps) } });
    if (options.sidecar) this.meshed.push(client);
    client.command(`team ${team.toLowerCase()}`);
    const teamOf = (): string => infoGet(client.game.configstrings.get(Configstring.PLAYERS + client.slot), 't');
    await this.match.lab.until(`${name} to join a team`, () => teamOf() === String(Team[team]));
    return client;
  }

  /** It will strafe up to `reach` to either side of `x`. */
  async target(name: string, options: ScriptedClientOptions, x = 0, reach = 150): Promise<ScriptedClient> {
    const client = await this.join(name, 'BLUE', options);
    const { origin, yaw } = Arena.duel[1];
    await client.place([origin[0] + x, origin[1], origin[2]], yaw);
    this.targets.push({ client, reach });
    return client;
  }

  /** `nearer`: than the usual 400 units. */
  async gunner(name: string, options: ScriptedClientOptions, orders: Orders, nearer = 0): Promise<Gunner> {
    const booth = this.booths++;
    const x = BOOTH * (booth % 2 ? 1 : -1) * (0.5 + (booth >> 1));
    const client = await this.join(name, 'RED', options);
    const { origin, yaw } = Arena.duel[0];
    await client.place([origin[0] + x, origin[1] + nearer, origin[2]], yaw);
    return this.arm(client, orders);
  }

  arm(client: ScriptedClient, orders: Orders): Gunner {
    const gunner = new Gunner(client, orders);
    this.gunners.push(gunner);
    return gunner;
  }

  /** Gunners stand for a moment first, as after a death. */
  async start(): Promise<void> {
    await this.startTargets();
    await sleep(SETTLE_MS);
    for (const gunner of this.gunners) gunner.start();
  }

  /** They reverse every 200 to 600 ms, at random. */
  async startTargets(): Promise<void> {
    await this.match.mesh(...this.meshed);
    for (const { client, reach } of this.targets) {
      const run = strafe(new Random(client.name), { yaw: Arena.duel[1].yaw, range: reach });
      let healAt = -Infinity;
      client.script = (frame) => {
        if (frame.now < healAt) return run(frame);
        healAt = frame.now + HEAL_MS;
        return { ...run(frame), commands: ['give health'] };
      };
    }
  }
}
