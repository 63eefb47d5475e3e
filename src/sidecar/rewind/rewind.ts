import type { Collision } from '../../bsp';
import type { Mesh } from '../../mesh';
import { mayRewind } from '../../profile';
import { Button, type PlayerState, type Snapshot, type Usercmd, Weapon } from '../../q3proto';
import type { Context } from '../context';
import { opponentsOf } from '../roster';
import type { Figure, Offer } from '../scene/scene';
import type { ServerFacts } from '../server-state';
import { isLivingPlayer } from '../snapshots';
import { refusesUserinfo, type Setting, type UserinfoReader } from '../upstream/userinfo';
import { NO_SHIFT, type ShiftGoal, type ShiftReader } from './command-shift';
import { marksOf } from './crosshair';
import { Levers, type Timing } from './levers';
import { type Opponent, ShiftPlan } from './shift-plan';
import { ShotDelay } from './shot-delay';
import { ShotSetting } from './shot-setting';

/** A weapon may be ready this much sooner than the last snapshot says: the server carries over what a timer overshoots. */
const READY_EARLY_MS = 50;

/** After the server has refused a userinfo. It has a limit that we cannot see. */
const REFUSED_PAUSE_MS = 60_000;

/** What the rewind reads of the other parts. All of it changes as the match goes on. */
export interface RewindSources {
  readonly server: ServerFacts;
  readonly userinfo: UserinfoReader;
  readonly shift: ShiftReader;
  readonly mesh: Pick<Mesh, 'isMeshed'>;
  readonly own: {
    readonly predicted: PlayerState | undefined;
    readonly collision: Collision | undefined;
  };
}

/** What the game was last shown. */
export interface Picture {
  readonly snapshotIntervalMs: number;
  /** Undefined while the game draws that player by itself. */
  figureOf(slot: number): Figure | undefined;
  /** Undefined until a pose has come. */
  offerOf(slot: number): Offer | undefined;
}

/**
 * Keeps aim true, from one gamestate to the next. Where the server rewinds, it gives up as much of the player's
 * rewinding as the target is drawn fresher, and holds the picture of an opponent back where it cannot.
 */
export class Rewind {
  shiftGoal: ShiftGoal = NO_SHIFT;
  hasHeldRockets = false;
  private readonly shotSetting = new ShotSetting();
  private readonly plan = new ShiftPlan();
  private readonly shotDelay: ShotDelay;
  /** By the slots of opponents. */
  private limits = new Map<number, { readonly askableMs: number; readonly maxGainMs: number }>();
  private newest: { readonly snapshot: Snapshot; readonly levers: Levers } | undefined;
  private lastCmd: Usercmd | undefined;

  constructor(
    private readonly sources: RewindSources,
    private readonly context: Pick<Context, 'options'>,
  ) {
    this.shotDelay = new ShotDelay(context.options.maxPackets);
  }

  /** What the userinfo is to have in place of the player's own. */
  get setting(): Setting | undefined {
    return this.shotSetting.current;
  }

  /** How far ahead of the plain game's picture that player may be drawn. */
  readonly maxGainMs = (slot: number): number =>
    this.limits.get(slot)?.maxGainMs ?? this.newest?.levers.unrewoundGainMs ?? 0;

  noteSnapshot(snapshot: Snapshot, picture: Picture, now: number): void {
    const { server, userinfo, shift } = this.sources;
    const { snapshotIntervalMs } = picture;
    const levers = this.leversAt({
      shotDelayMs: this.shotDelay.note(snapshot, snapshotIntervalMs),
      snapshotIntervalMs,
    });
    this.newest = { snapshot, levers };
    const opponents = mayRewind(server.profile, userinfo.get) ? this.opponentsIn(snapshot, picture) : [];

    // While weapons change, the picture has to suit both.
    const weapons = [snapshot.ps.weapon, this.lastCmd?.weapon ?? snapshot.ps.weapon];
    const before = this.limits;
    this.limits = new Map();
    for (const { slot, offeredMs } of opponents) {
      const askableMs = this.shotSetting.isAvailable(now)
        ? levers.askableMs(offeredMs, before.get(slot)?.askableMs ?? 0)
        : 0;
      const gains = weapons.map((weapon) => levers.maxGainMs({ weapon, shiftMs: shift.ms }, askableMs));
      this.limits.set(slot, { askableMs, maxGainMs: Math.min(...gains) });
    }

    const { plan } = this;
    plan.update(opponents, (offeredMs) => levers.shiftFor(offeredMs, plan.ms), shift.ms, now);
    this.hasHeldRockets ||= this.lastCmd?.weapon === Weapon.ROCKET_LAUNCHER;
    this.shiftGoal = {
      ms: this.hasHeldRockets && levers.shiftSpoilsRocketJumps ? 0 : plan.ms,
      urgent: plan.urgent && weapons.some((weapon) => levers.rewinds(weapon)),
      fixedMs: server.profile.physics.fixedMs,
      predictsMissiles: server.profile.rewinding.predictsMissiles,
    };
  }

  noteCommand(text: string, now: number): void {
    if (refusesUserinfo(text)) this.shotSetting.pause(now, REFUSED_PAUSE_MS);
  }

  /**
   * Call it before the usercmds leave: a userinfo must travel with the shot that it is for. `commandsWait`: one of the
   * player's is being held for the last userinfo, and each further one would hold it longer.
   */
  noteUsercmds(usercmds: readonly Usercmd[], commandsWait: boolean, picture: Picture, now: number): void {
    const { lastCmd, newest } = this;
    this.lastCmd = usercmds.at(-1) ?? lastCmd;
    const shot = usercmds.findLast((cmd) => pulls(cmd) && cmd.serverTime > (lastCmd?.serverTime ?? -Infinity));
    if (!shot || !newest) return;

    const { levers, snapshot } = newest;
    const { ps } = snapshot;
    const { own, shift } = this.sources;
    const heeds = (weapon: number): boolean => levers.rewinds(weapon) && levers.heedsUserinfo(weapon);
    // A change of weapon may have ended since the snapshot.
    const { weapon } = ps.weaponTime > 0 || !heeds(ps.weapon) ? shot : ps;
    if (!heeds(weapon) || shot.serverTime < ps.commandTime + ps.weaponTime - READY_EARLY_MS) return;
    const figures = this.figuresIn(snapshot, picture).filter(({ slot }) => this.limits.has(slot));
    const marks = marksOf(shot, own.predicted ?? ps, figures, own.collision);
    const held = lastCmd !== undefined && pulls(lastCmd);
    const { setting, shotSetting } = this;
    shotSetting.noteShot(marks, held, { weapon, shiftMs: shift.ms }, levers, now);
    if (commandsWait && this.setting !== setting) shotSetting.pause(now);
  }

  private leversAt(timing: Timing): Levers {
    const { server, userinfo } = this.sources;
    return new Levers(server.profile, userinfo.get, this.context.options.view, timing);
  }

  private opponentsIn(snapshot: Snapshot, picture: Picture): Opponent[] {
    const { server, mesh } = this.sources;
    const figures = this.figuresIn(snapshot, picture);
    return opponentsOf(server.roster, server.ownSlot).map((slot) => {
      const offer = picture.offerOf(slot);
      const offeredMs = offer && mesh.isMeshed(slot) ? Math.max(0, offer.gainMs) : 0;
      return { slot, offeredMs, posedAt: offer?.at, gainMs: figures.find((it) => it.slot === slot)?.gainMs };
    });
  }

  private figuresIn({ entities }: Snapshot, picture: Picture): Figure[] {
    return entities
      .filter(isLivingPlayer)
      .map(({ number, pos }) => picture.figureOf(number) ?? { slot: number, origin: pos.trBase, gainMs: 0 });
  }
}

const pulls = ({ buttons }: Usercmd): boolean => (buttons & Button.ATTACK) !== 0;
