import { atoi } from '../q3proto';
import type { GameProfile } from './profile';

/** `cg_delag`: 1 asks for all weapons, and the other bits for one each. */
const DELAG_BITS = { all: 1, machinegun: 2, shotgun: 4, lightning: 8, railgun: 16, nailgun: 32, chaingun: 64 };
const ANY_DELAG = Object.values(DELAG_BITS).reduce((bits, bit) => bits | bit);

type Userinfo = (key: string) => string;

/** Whether the server may rewind any of this player's shots. What we do not know counts as yes. */
export function mayRewind({ rewinding }: GameProfile, userinfo: Userinfo): boolean {
  const delag = userinfo('cg_delag');
  const declines = rewinding.obeys.includes('cg_delag') && delag !== '' && (atoi(delag) & ANY_DELAG) === 0;
  return rewinding.missiles !== 'no' || (rewinding.hitscan !== 'no' && !declines);
}

/**
 * How far the world that a shot is tested against is ahead of the plain game's picture, in ms: the least over all
 * weapons, and over all that the server may be doing. `shotDelayMs` is the server's time when a usercmd reaches it,
 * minus the usercmd's own.
 */
export function testedLeadMs(profile: GameProfile, userinfo: Userinfo, shotDelayMs: number): number {
  const { unrewound, obeys } = profile.rewinding;
  const unrewoundMs = shotDelayMs - (unrewound === 'last-frame' ? profile.serverFrameMs : 0);
  const rewoundMs = obeys.includes('cg_cmdTimeNudge') ? atoi(userinfo('cg_cmdTimeNudge')) : 0;
  return Math.max(0, mayRewind(profile, userinfo) ? Math.min(rewoundMs, unrewoundMs) : unrewoundMs);
}
