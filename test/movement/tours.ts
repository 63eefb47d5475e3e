// Scripted players on real servers.

import { LivePlayer, type PlayerObserver, type PlayerOptions, randomInput, type Script } from '../../src/player';
import type { Random } from '../../src/common';
import { type Lab, withLab } from '../../src/lab/engines';

export const VISIT_MS = 1200;

/** Runs an experiment in which scripted players join, and fails it if one of them is dropped. */
export function withPlayers<T>(
  experiment: (
    lab: Lab,
    join: (port: number, options: PlayerOptions, observer: PlayerObserver) => LivePlayer,
  ) => Promise<T>,
): Promise<T> {
  return withLab(async (lab) => {
    const joined: LivePlayer[] = [];
    try {
      return await experiment(lab, (port, options, observer) => {
        joined.push(new LivePlayer({ address: '127.0.0.1', port }, options, observer));
        return joined.at(-1)!;
      });
    } finally {
      await Promise.all(joined.map((live) => live.close()));
      expect(joined.flatMap(({ player }) => player.dropReason ?? [])).toEqual([]);
    }
  });
}

/** Random input, from one of `places` after another. It takes them off the list. */
export function tour(places: string[], random: Random): Script {
  const wander = randomInput(random);
  let moveOnAt = -Infinity;
  return (frame) => {
    if (frame.time < moveOnAt || places.length === 0) return wander(frame);
    moveOnAt = frame.time + VISIT_MS;
    return { ...wander(frame), commands: ['give health', `setviewpos ${places.shift()}`] };
  };
}
