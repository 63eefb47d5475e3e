import type { Usercmd } from '../../q3proto';
import type { Script } from '../../player';
import type { Avatar } from './avatar';
import { shortAngle } from './vector';

/** A bot thinks once in each server frame, inside the server. Its script is shown no other entities. */
export function botUsercmd(script: Script, { ps, usercmd }: Avatar, time: number, now: number): Usercmd {
  const input = script({ now, time, ps, predictionError: 0, entities: [], events: [], starved: false });
  const angle = (axis: number, degrees: number | undefined): number =>
    degrees === undefined ? usercmd.angles[axis] : (shortAngle(degrees) - ps.delta_angles[axis]) & 0xffff;
  return {
    serverTime: time,
    angles: [angle(0, input.pitch), angle(1, input.yaw), 0],
    forwardmove: input.forward ?? 0,
    rightmove: input.right ?? 0,
    upmove: input.up ?? 0,
    buttons: input.buttons ?? 0,
    weapon: ps.weapon,
  };
}
