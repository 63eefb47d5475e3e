import { type GameProfile, isHitscan, rewindsShots } from '../../profile';
import { atoi, ServerRule, Weapon } from '../../q3proto';
import type { View } from '../options';
import { isWorthDrawing } from '../scene/peer-picture';
import { maxGainMs, TOLERANCE_MS } from '../scene/view';
import type { Setting } from '../upstream/userinfo';

/** How far a picture may fall short of a lead that it is to be tested at. The shot itself comes a frame after it. */
const SHORTFALL_MS = { toBegin: 18, toGoOn: 24 };
/** A shot may reach the server this much sooner than they do on average. */
const JITTER_MS = 8;
/** `g_lagLightning`, which no server publishes, rewinds that weapon by this much less. */
const LIGHTNING_LEAD_MS = 50;
/** A missile takes half of this to reach anyone, so a picture this far ahead is no further from the hit than the plain one. */
const MISSILE_GAIN_MS = 100;
/** A shift has side effects. It begins for this much more gain than the userinfo can give, and ends with less. */
const WORTHWHILE_SHIFT_MS = { toBegin: 15, toGoOn: 8 };
const NO_DELAG: Setting = { key: 'cg_delag', value: '0' };

export interface Timing {
  /** The server's time when a usercmd reaches it, minus the game's in it. No lead is greater. */
  readonly shotDelayMs: number;
  readonly snapshotIntervalMs: number;
}

/** What stands already when a shot is fired. */
export interface Standing {
  readonly weapon: number;
  /** Of the usercmds. */
  readonly shiftMs: number;
}

/**
 * What the server can be asked to test a shot against, and so how far ahead a peer may be drawn. A *lead* is that of
 * the tested world and a *gain* that of the picture, both in ms from the plain game's picture. See docs/rewinding.md.
 */
export class Levers {
  constructor(
    private readonly profile: GameProfile,
    /** The game's own. */
    private readonly userinfo: (key: string) => string,
    private readonly view: View,
    private readonly timing: Timing,
  ) {}

  /** For whom no shot is rewound, such as a teammate. */
  get unrewoundGainMs(): number {
    return maxGainMs(this.view, this.unrewoundLeadMs);
  }

  /** A rocket that starts later pushes less. Where the userinfo gives most of the gain, the rest is not worth that. */
  get shiftSpoilsRocketJumps(): boolean {
    return this.profile.rewinding.missiles !== 'no' && this.obeys('cg_delag');
  }

  rewinds(weapon: number): boolean {
    return rewindsShots(this.profile, this.userinfo, weapon) !== 'no';
  }

  /** For an opponent, if a shot is tested at `askableMs` or else at the shift. */
  maxGainMs({ weapon, shiftMs }: Standing, askableMs: number): number {
    const rewinds = rewindsShots(this.profile, this.userinfo, weapon);
    if (this.view === 'fresh' || rewinds === 'no') return this.unrewoundGainMs;
    if (!isHitscan(this.profile, weapon)) return Math.min(shiftMs + MISSILE_GAIN_MS, this.unrewoundGainMs);
    const mayAsk = this.obeys('cg_cmdTimeNudge') || (this.obeys('cg_delag') && this.mayDecline(weapon));
    const gainMs = Math.max(shiftMs, mayAsk ? askableMs : 0) + TOLERANCE_MS;
    return rewinds === 'yes' ? gainMs : Math.min(gainMs, this.unrewoundGainMs);
  }

  /** The greatest lead that the userinfo can ask for against one whom the mesh has `offeredMs` ahead. */
  askableMs(offeredMs: number, beforeMs: number): number {
    if (this.obeys('cg_cmdTimeNudge')) return this.greatestLeadMs(offeredMs, beforeMs);
    const leadMs = this.unrewoundLeadMs;
    return this.obeys('cg_delag') && reaches(offeredMs, leadMs, beforeMs > 0) ? leadMs : 0;
  }

  /** The shift that suits opponents of whom the least fresh is `offeredMs` ahead. */
  shiftFor(offeredMs: number, beforeMs: number): number {
    const { profile, timing } = this;
    const needed = Object.values(Weapon).some((weapon) => isHitscan(profile, weapon) && this.rewinds(weapon));
    // The nudge does all that a shift can, and leaves movement alone.
    if (!needed || !profile.rewinding.toUsercmdTime || this.obeys('cg_cmdTimeNudge')) return 0;
    const gainMs = Math.min(offeredMs, profile.rewinding.hitscan === 'yes' ? Infinity : this.unrewoundGainMs);
    // The server would cut a greater one short, and with it the player's moves.
    const shiftMs = Math.min(gainMs, this.greatestLeadMs(gainMs, beforeMs), ServerRule.usercmdAheadMs);
    const shifted = beforeMs > 0;
    const moreMs = shiftMs - (this.askableMs(offeredMs, 0) + TOLERANCE_MS);
    const worthwhile = moreMs >= WORTHWHILE_SHIFT_MS[shifted ? 'toGoOn' : 'toBegin'];
    return worthwhile && isWorthDrawing(offeredMs, shiftMs, timing.snapshotIntervalMs, shifted) ? shiftMs : 0;
  }

  /** What a player who holds a rewound weapon comes to after a while. */
  usualMaxGainMs(offeredMs: number, mayShift: boolean): number {
    const shiftMs = mayShift ? this.shiftFor(offeredMs, 0) : 0;
    return this.maxGainMs({ weapon: Weapon.RAILGUN, shiftMs }, this.askableMs(offeredMs, 0));
  }

  /** What has a shot tested nearest to a target that is drawn `gainMs` ahead. Undefined: the player's own userinfo. */
  settingFor(gainMs: number, standing: Standing): Setting | undefined {
    const errorOf = (setting: Setting | undefined): number => this.errorMs(setting, gainMs, standing);
    if (errorOf(undefined) <= TOLERANCE_MS) return undefined;
    const nudges = [Math.min(gainMs, this.recordedLeadMs), gainMs].map((leadMs) => ({
      key: 'cg_cmdTimeNudge',
      value: String(this.ownNudgeMs + Math.round(leadMs)),
    }));
    const choices = [undefined, ...(this.obeys('cg_cmdTimeNudge') ? nudges : [NO_DELAG])];
    return choices.reduce((best, choice) => (errorOf(choice) < errorOf(best) ? choice : best));
  }

  /** How far from such a target the shot may be tested under that setting. Infinity where it must not stand. */
  errorMs(setting: Setting | undefined, gainMs: number, { weapon, shiftMs }: Standing): number {
    if (setting?.key === NO_DELAG.key)
      return this.mayDecline(weapon) ? Math.abs(this.unrewoundLeadMs - gainMs) : Infinity;
    const leadMs = setting ? atoi(setting.value) - this.ownNudgeMs : shiftMs;
    if (leadMs < 0) return Infinity;
    const { shotDelayMs } = this.timing;
    const askedErrorMs = Math.abs(Math.min(leadMs, shotDelayMs) - gainMs);
    const mayBeLive = leadMs > this.recordedLeadMs + JITTER_MS / 2;
    return mayBeLive ? Math.max(askedErrorMs, Math.abs(shotDelayMs - gainMs)) : askedErrorMs;
  }

  heedsUserinfo(weapon: number): boolean {
    return this.profile.rewinding.obeys.length > 0 && isHitscan(this.profile, weapon);
  }

  /** The server records players once a frame. For a time after its last record it tests them where they are now. */
  private get recordedLeadMs(): number {
    return Math.max(0, this.timing.shotDelayMs - this.frameMs - JITTER_MS);
  }

  private get unrewoundLeadMs(): number {
    return Math.max(0, this.timing.shotDelayMs - (this.profile.rewinding.unrewound === 'live' ? 0 : this.frameMs));
  }

  /** Not every game publishes it, but no frame is longer than the time between two snapshots. */
  private get frameMs(): number {
    return Math.min(this.profile.serverFrameMs, this.timing.snapshotIntervalMs);
  }

  private get ownNudgeMs(): number {
    return atoi(this.userinfo('cg_cmdTimeNudge'));
  }

  /** Between the last record and the present, luck decides which of the two a shot meets. */
  private greatestLeadMs(offeredMs: number, beforeMs: number): number {
    const { recordedLeadMs } = this;
    const { shotDelayMs } = this.timing;
    return reaches(offeredMs, shotDelayMs, beforeMs > recordedLeadMs + JITTER_MS) ? shotDelayMs : recordedLeadMs;
  }

  /** Close to the server, a shot that is not rewound could meet an older world than one that is. */
  private mayDecline(weapon: number): boolean {
    return this.unrewoundLeadMs > (weapon === Weapon.LIGHTNING ? LIGHTNING_LEAD_MS : 0) + TOLERANCE_MS;
  }

  private obeys(key: 'cg_delag' | 'cg_cmdTimeNudge'): boolean {
    return this.profile.rewinding.obeys.includes(key);
  }
}

const reaches = (gainMs: number, leadMs: number, didBefore: boolean): boolean =>
  gainMs >= leadMs - (didBefore ? SHORTFALL_MS.toGoOn : SHORTFALL_MS.toBegin);
