// What a data packet holds once decrypted: frames of a type (1 byte), a length (1 byte) and a body. A reader skips
// the types that it does not know and the end of a body that is longer than it expects. docs/mesh.md has the layouts.
import type { FrontierNote } from '../frontier';
import { clamp, type Vec3 } from '../common';
import type { Course, Pose } from './types';

export const MAP_ID_BYTES = 8;
export const NO_MAP = Buffer.alloc(MAP_ID_BYTES);

const Frame = {
  ECHO: { type: 1, bytes: 11 + MAP_ID_BYTES },
  GOODBYE: { type: 2, bytes: 0 },
  NOTE: { type: 3, bytes: 7 },
  POSE: { type: 4, bytes: 35 },
} as const;
/** With its course and posture, which an earlier release skips. */
const WHOLE_POSE = { ...Frame.POSE, bytes: 41 };
const BODY_BYTES = new Map<number, number>(Object.values(Frame).map(({ type, bytes }) => [type, bytes]));

const WORLD_LIMIT = 65536;
const SPEED_LIMIT = 10_000;
const CLOCK_LIMIT_MS = 2000;
const FIRST_MOVER = 64;
const LAST_MOVER = 1021;
const NO_MOVER = 0xffff;
const TELEPORT_FLAG = 8;
const DUCKED_FLAG = 16;
const WANTS_ALL_FLAG = 32;
/** Gravity is a whole number of these. */
const ACCELERATION_STEP = 40;
export const MAX_ACCELERATION = 127 * ACCELERATION_STEP;
const STEPS_PER_DEGREE = 65536 / 360;
const STEPS_PER_MS = 16;

/** The keep-alive. It measures the round trip, proves an address, and names the sender's map. */
export interface Echo {
  /** Random, so that only a receiver can repeat it. */
  readonly id: number;
  /** The last id that the sender received, and how long ago. */
  readonly repeats: number;
  readonly heldMs: number;
  readonly wantsAnswer: boolean;
  readonly mapId: Buffer;
}

export interface Frames {
  echo?: Echo;
  goodbye?: true;
  note?: FrontierNote;
  pose?: Pose;
}

function frame({ type, bytes }: { type: number; bytes: number }, fill?: (body: Buffer) => void): Buffer {
  const whole = Buffer.allocUnsafe(2 + bytes).fill(0);
  whole[0] = type;
  whole[1] = bytes;
  fill?.(whole.subarray(2));
  return whole;
}

export const GOODBYE = frame(Frame.GOODBYE);

export function writeEcho(echo: Echo): Buffer {
  return frame(Frame.ECHO, (body) => {
    body.writeUInt32LE(echo.id, 0);
    body.writeUInt32LE(echo.repeats, 4);
    body.writeUInt16LE(Math.max(0, Math.min(0xffff, Math.floor(echo.heldMs * STEPS_PER_MS))), 8);
    body[10] = Number(echo.wantsAnswer);
    echo.mapId.copy(body, 11);
  });
}

function readEcho(body: Buffer): Echo {
  return {
    id: body.readUInt32LE(0),
    repeats: body.readUInt32LE(4),
    heldMs: body.readUInt16LE(8) / STEPS_PER_MS,
    wantsAnswer: (body[10] & 1) !== 0,
    mapId: Buffer.from(body.subarray(11, 11 + MAP_ID_BYTES)),
  };
}

export function writeNote(note: FrontierNote): Buffer {
  return frame(Frame.NOTE, (body) => {
    body.writeUInt16LE(note.round, 0);
    body.writeUInt16LE(note.cell, 2);
    body.writeUInt16LE(note.peerCell, 4);
    body[6] = note.wantsAnswer;
  });
}

/** Every note that these widths can hold is safe for an Agreement. */
function readNote(body: Buffer): FrontierNote {
  return {
    round: body.readUInt16LE(0),
    cell: body.readUInt16LE(2),
    peerCell: body.readUInt16LE(4),
    wantsAnswer: body[6] & 1,
  };
}

/** Written so that NaN fails every comparison. */
function inRange({ commandTime, origin, velocity, pitch, yaw, movementDir, mover, basis }: Pose): boolean {
  const whole = (value: number, min: number, max: number): boolean =>
    Number.isInteger(value) && value >= min && value <= max;
  return (
    whole(commandTime, 0, 0x7fffffff) &&
    whole(basis.serverTime, 0, 0x7fffffff) &&
    whole(commandTime - basis.commandTime, 0, CLOCK_LIMIT_MS) &&
    Math.abs(commandTime - basis.serverTime) <= CLOCK_LIMIT_MS &&
    origin.every((value) => Math.abs(value) <= WORLD_LIMIT) &&
    velocity.every((value) => Math.abs(value) <= SPEED_LIMIT) &&
    Math.abs(pitch) <= 90 &&
    Number.isFinite(yaw) &&
    whole(movementDir, 0, 7) &&
    (mover === undefined || whole(mover, FIRST_MOVER, LAST_MOVER))
  );
}

/** Undefined for a pose that a peer would refuse. */
export function writePose(pose: Pose): Buffer | undefined {
  if (!inRange(pose)) return undefined;
  const { course, posture } = pose;
  return frame(course ? WHOLE_POSE : Frame.POSE, (body) => {
    body.writeInt32LE(pose.commandTime, 0);
    for (let axis = 0; axis < 3; axis++) {
      body.writeFloatLE(pose.origin[axis], 4 + 4 * axis);
      body.writeInt16LE(Math.round(pose.velocity[axis]), 16 + 2 * axis);
    }
    body.writeUInt16LE(Math.round(pose.pitch * STEPS_PER_DEGREE) & 0xffff, 22);
    body.writeUInt16LE(Math.round(pose.yaw * STEPS_PER_DEGREE) & 0xffff, 24);
    body[26] = pose.movementDir | (pose.teleportBit ? TELEPORT_FLAG : 0) | (posture?.ducked ? DUCKED_FLAG : 0);
    body.writeUInt16LE(pose.mover ?? NO_MOVER, 27);
    body.writeInt32LE(pose.basis.serverTime, 29);
    body.writeUInt16LE(pose.commandTime - pose.basis.commandTime, 33);
    if (!course) return;
    if (course.wantsAll) body[26] |= WANTS_ALL_FLAG;
    for (let axis = 0; axis < 3; axis++) {
      body.writeInt8(clamp(Math.round(course.acceleration[axis] / ACCELERATION_STEP), -127, 127), 35 + axis);
    }
    body[38] = clamp(course.frameMs, 1, 0xff);
    body[39] = clamp(course.heldMs, 0, 0xff);
    body[40] = posture?.legsAnim ?? 0;
  });
}

function readPose(body: Buffer): Pose {
  const commandTime = body.readInt32LE(0);
  const origin: Vec3 = [body.readFloatLE(4), body.readFloatLE(8), body.readFloatLE(12)];
  const velocity: Vec3 = [body.readInt16LE(16), body.readInt16LE(18), body.readInt16LE(20)];
  const mover = body.readUInt16LE(27);
  const isWhole = body.length >= WHOLE_POSE.bytes;
  return {
    commandTime,
    origin,
    velocity,
    pitch: body.readInt16LE(22) / STEPS_PER_DEGREE,
    yaw: body.readInt16LE(24) / STEPS_PER_DEGREE,
    movementDir: body[26] & 7,
    teleportBit: (body[26] & TELEPORT_FLAG) !== 0,
    mover: mover === NO_MOVER ? undefined : mover,
    basis: { serverTime: body.readInt32LE(29), commandTime: commandTime - body.readUInt16LE(33) },
    course: isWhole ? readCourse(body) : undefined,
    posture: isWhole && body[40] !== 0 ? { legsAnim: body[40], ducked: (body[26] & DUCKED_FLAG) !== 0 } : undefined,
  };
}

function readCourse(body: Buffer): Course {
  const along = (axis: number): number => body.readInt8(35 + axis) * ACCELERATION_STEP;
  return {
    acceleration: [along(0), along(1), along(2)],
    frameMs: Math.max(body[38], 1),
    heldMs: body[39],
    wantsAll: (body[26] & WANTS_ALL_FLAG) !== 0,
  };
}

/** One bad frame voids the whole packet. */
export function readFrames(data: Buffer): Frames | 'malformed' | 'out-of-range' {
  const frames: Frames = {};
  for (let offset = 0; offset + 2 <= data.length; offset += 2 + data[offset + 1]) {
    const type = data[offset];
    const body = data.subarray(offset + 2, offset + 2 + data[offset + 1]);
    const needed = BODY_BYTES.get(type);
    if (needed === undefined) continue;
    if (body.length < needed) return 'malformed';
    if (type === Frame.ECHO.type) frames.echo = readEcho(body);
    else if (type === Frame.GOODBYE.type) frames.goodbye = true;
    else if (type === Frame.NOTE.type) frames.note = readNote(body);
    else frames.pose = readPose(body);
  }
  return frames.pose && !inRange(frames.pose) ? 'out-of-range' : frames;
}
