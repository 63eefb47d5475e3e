// What real clients can be made to do through their consoles. They run at 125 fps and face along an axis.

import { Arena, arenaRoute } from '../../src/arena';
import type { Vec3 } from '../../src/common';
import type { Client } from '../../src/lab/engines';

const UNITS_PER_FRAME = 2.56;
/** `setviewpos` throws a player this far forwards. */
const THROW_UNITS = 110;
const CLOSE_ENOUGH_UNITS = 40;
const FRAMES_TO_STOP = 30;
/** The keys that lead ahead, left, back and right. */
const KEYS = ['forward', 'moveleft', 'back', 'moveright'];

export const hold = (key: string, frames: number): string[] => [`+${key}`, `wait ${2 * frames}`, `-${key}`];
export const pause = (frames: number): string => `wait ${2 * frames}`;

/** Puts two players face to face in the arena's hall. */
export async function faceOff(players: readonly Client[]): Promise<void> {
  const places = Arena.duel.map(({ origin: [x, y, z], yaw }, i) =>
    players[i].place([x, y - THROW_UNITS * Math.sin((yaw * Math.PI) / 180), z], yaw),
  );
  await Promise.all(places);
}

/** Walks through the arena without turning: each stretch of the route is one key, held for as long as it needs. */
export async function walk(player: Client, goal: Vec3): Promise<void> {
  let { eye, yaw } = await player.viewpos();
  for (const waypoint of arenaRoute(eye, goal)) {
    for (const axis of [0, 1]) {
      const distance = waypoint[axis] - eye[axis];
      if (Math.abs(distance) < CLOSE_ENOUGH_UNITS) continue;
      const quarterTurns = axis + (distance < 0 ? 2 : 0) - Math.round(yaw / 90);
      const key = KEYS[(quarterTurns + 8) % 4];
      await player.script([...hold(key, Math.round(Math.abs(distance) / UNITS_PER_FRAME)), pause(FRAMES_TO_STOP)]);
      ({ eye, yaw } = await player.viewpos());
    }
  }
}
