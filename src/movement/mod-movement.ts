import type { Collision } from '../bsp';
import { copyPlayerState, PmFlag, PmType, type PlayerState, type Snapshot, type Usercmd } from '../q3proto';
import { type Cgame, QvmError } from '../qvm';
import { Stances } from './body';
import { endTimeOf, type Outcome, touchTriggers } from './move';
import type { Movement } from './movement';
import type { SolidSnapshot } from './outside-force';
import type { Physics } from './physics';
import type { ServerNews } from './server-news';
import type { World } from './world';

/** A mod's settings reach Pmove only through a whole frame, which costs as much as a hundred usercmds. */
const REFRESH_MS = 1000;
/** A setting passes from a configstring through a cvar to Pmove, one step in each frame. */
const FRAMES_AFTER_CHANGE = 3;
/** The mods that were tried show their Pmove in the first. */
const MAX_SEARCH_FRAMES = 200;

/** Moves the player by the mod's own Pmove. The mod runs only while it is asked to. */
export class ModMovement implements Movement {
  readonly name = 'mod';
  /** Why the mod's code was dropped. */
  failure: string | undefined;
  private prepared: Snapshot | undefined;
  private lastFrame = { serverTime: -Infinity, changes: -1, pmType: -1 };
  private framesDue = 0;
  private searchFrames = 0;

  constructor(
    private cgame: Cgame | undefined,
    private readonly news: ServerNews,
    private readonly collision: Collision,
  ) {}

  prepare({ snapshot }: SolidSnapshot): boolean {
    if (snapshot !== this.prepared) this.guarded((cgame) => this.refresh(cgame, snapshot));
    this.prepared = snapshot;
    return this.cgame?.hasPmove ?? false;
  }

  run(before: PlayerState, usercmd: Usercmd, world: World, physics: Physics): Outcome | undefined {
    if (usercmd.serverTime <= before.commandTime) return { ps: before, teleported: false };
    return this.guarded((cgame) => {
      if (!cgame.hasFuel) return undefined;
      const rounded = physics.fixedMs ? { ...usercmd, serverTime: endTimeOf(usercmd, physics) } : usercmd;
      const ps = copyPlayerState(cgame.pmove(before, rounded, world));
      const box = ps.pm_flags & PmFlag.DUCKED ? Stances.ducked : Stances.standing;
      return { ps, teleported: ps.pm_type === PmType.NORMAL && touchTriggers(ps, box, world) };
    });
  }

  private refresh(cgame: Cgame, snapshot: Snapshot): void {
    const { lastFrame, news, collision } = this;
    const { serverTime, ps } = snapshot;
    cgame.refuel();
    if (news.changes !== lastFrame.changes || ps.pm_type !== lastFrame.pmType) this.framesDue = FRAMES_AFTER_CHANGE;
    const due = !cgame.hasPmove || this.framesDue > 0 || serverTime >= lastFrame.serverTime + REFRESH_MS;
    if (!due || !cgame.hasFuel) return;

    this.framesDue = Math.max(this.framesDue - 1, 0);
    this.lastFrame = { serverTime, changes: news.changes, pmType: ps.pm_type };
    cgame.runFrame({ snapshot, configstrings: news.configstrings, commands: news.takeCommands(), collision });
    if (!cgame.hasPmove && ++this.searchFrames >= MAX_SEARCH_FRAMES) throw new QvmError('its Pmove was not found');
  }

  private guarded<T>(use: (cgame: Cgame) => T): T | undefined {
    try {
      return this.cgame && use(this.cgame);
    } catch (error) {
      if (!(error instanceof QvmError)) throw error;
      this.failure = error.message;
      this.cgame = undefined;
      return undefined;
    }
  }
}
