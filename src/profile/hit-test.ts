import { atoi, Weapon } from '../q3proto';
import type { Answer } from './games';
import type { GameProfile } from './profile';

/** `cg_delag`: 1 asks for all weapons, and the other bits for one each. */
const DELAG_ALL = 1;
const DELAG_BITS: Readonly<Record<number, number | undefined>> = {
  [Weapon.MACHINEGUN]: 2,
  [Weapon.SHOTGUN]: 4,
  [Weapon.LIGHTNING]: 8,
  [Weapon.RAILGUN]: 16,
  [Weapon.CHAINGUN]: 64,
};

type Userinfo = (key: string) => string;

export const isHitscan = ({ rewinding: { hitscanWeapons } }: GameProfile, weapon: number): boolean =>
  hitscanWeapons === 'any' || hitscanWeapons.includes(weapon);

/** Whether the server rewinds this player's shots with that weapon. */
export function rewindsShots(profile: GameProfile, userinfo: Userinfo, weapon: number): Answer {
  const { obeys, hitscan, missiles } = profile.rewinding;
  if (!isHitscan(profile, weapon)) return missiles;
  if (hitscan === 'no' || !obeys.includes('cg_delag')) return hitscan;
  const delag = userinfo('cg_delag');
  if (delag === '') return 'unknown';
  return atoi(delag) & (DELAG_ALL | (DELAG_BITS[weapon] ?? 0)) ? hitscan : 'no';
}

/** Whether the server may rewind any of this player's shots. What we do not know counts as yes. */
export const mayRewind = (profile: GameProfile, userinfo: Userinfo): boolean =>
  Object.values(Weapon).some((weapon) => rewindsShots(profile, userinfo, weapon) !== 'no');
