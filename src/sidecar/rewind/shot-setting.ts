import { Budget } from '../../mesh';
import { TOLERANCE_MS } from '../scene/view';
import type { Setting } from '../upstream/userinfo';
import type { Mark } from './crosshair';
import type { Levers, Standing } from './levers';

/** Quake3e holds up a client's usercmds after 5 userinfos and then 1 a second. The rest is left to the game and the token. */
const CHANGES = { burst: 3, perSecond: 0.9 };
/** One to leave the player's own setting, and one that is kept to return to it. */
const TO_LEAVE = 2;
/** With the trigger held, a mark is kept until another is this much nearer to the line of fire: half a box. */
const STICKY_UNITS = 15;
/** With the trigger held, a picture that is on its way is followed in steps. */
const STEP_MS = 250;
/** After the changes have run out, marks must change no faster than the budget allows for this long. */
const CALM_MS = 4000;

/**
 * The part of the userinfo that goes with a shot. The server runs a packet's commands before its usercmds, so each shot
 * can be tested at the moment at which its own mark is drawn, be that a fresh peer or a bot.
 */
export class ShotSetting {
  current: Setting | undefined;
  private readonly changes = new Budget(CHANGES);
  private changedAt = -Infinity;
  private mark = { slot: -1, since: -Infinity };
  private calmAt = -Infinity;

  /** False while marks change too fast. All opponents must then be drawn at the moment that needs no setting. */
  isAvailable(now: number): boolean {
    return now >= this.calmAt;
  }

  /** Changes are costing the player something, so have the picture do without them. */
  pause(now: number, ms = CALM_MS): void {
    this.calmAt = Math.max(this.calmAt, now + ms);
  }

  /** `held`: the usercmd before had the trigger down too. */
  noteShot(marks: readonly Mark[], held: boolean, standing: Standing, levers: Levers, now: number): void {
    const before = this.mark.slot;
    const mark = this.choose(marks, held, now);
    const errorOf = (setting: Setting | undefined): number => levers.errorMs(setting, mark?.gainMs ?? 0, standing);
    if (errorOf(this.current) === Infinity) this.change(undefined, now);
    if (!mark || (held && mark.slot === before && now - this.changedAt < STEP_MS)) return;

    const wanted = levers.settingFor(mark.gainMs, standing);
    if (errorOf(this.current) - errorOf(wanted) <= TOLERANCE_MS / 2) return;
    if (!wanted || now >= this.changes.readyAt(TO_LEAVE)) this.change(wanted, now);
    else if (errorOf(this.current) > TOLERANCE_MS) this.pause(now);
  }

  private choose(marks: readonly Mark[], held: boolean, now: number): Mark | undefined {
    const nearest = marks.at(0);
    const kept = marks.find(({ slot, missBy }) => slot === this.mark.slot && missBy < marks[0].missBy + STICKY_UNITS);
    if (!nearest || nearest.slot === this.mark.slot) return nearest;
    if (held && kept) return kept;
    const hurried = now - this.mark.since < 1000 / CHANGES.perSecond;
    if (hurried && !this.isAvailable(now)) this.pause(now);
    this.mark = { slot: nearest.slot, since: now };
    return nearest;
  }

  private change(setting: Setting | undefined, now: number): void {
    this.changes.spend(now);
    this.current = setting;
    this.changedAt = now;
  }
}
