import { type GameProfile, mayRewind } from '../../profile';
import type { View } from '../options';

/** What a player should know of a server that may rewind. It does not follow who is in sight. */
export function explainRewinding(
  profile: GameProfile,
  userinfo: (key: string) => string,
  view: View,
): string | undefined {
  if (!mayRewind(profile, userinfo)) return undefined;
  const { hitscan, toUsercmdTime, obeys } = profile.rewinding;
  const server = `This server (${profile.name}) ${hitscan === 'yes' ? 'rewinds' : 'may rewind'} shots`;
  if (!toUsercmdTime) {
    return view === 'fresh'
      ? `${server} in a way that q3mesh cannot set, so you must aim behind peers.`
      : `${server} in a way that q3mesh cannot set, so opponents stay where the plain game draws them. ` +
          'With --view fresh you see them sooner, and must aim behind them.';
  }
  const gives = `${server}. q3mesh has it rewind less for a peer who is drawn sooner, so aim at what you see.`;
  if (obeys.length > 0) return gives;
  return `${gives} The gain with instant weapons needs q3mesh at every opponent, and begins when you have stood still for a second.`;
}
