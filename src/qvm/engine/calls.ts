// The system calls that get a real answer. All others (drawing, sound, keys, writing, commands) are answered with 0.

import type { Machine } from '../machine';

// prettier-ignore
export const Call = {
  ERROR: 1, MILLISECONDS: 2,
  CVAR_REGISTER: 3, CVAR_UPDATE: 4, CVAR_SET: 5, CVAR_VARIABLESTRINGBUFFER: 6,
  ARGC: 7, ARGV: 8, ARGS: 9,
  FS_FOPENFILE: 10, FS_READ: 11, FS_FCLOSEFILE: 13, FS_SEEK: 89,
  CM_NUMINLINEMODELS: 19, CM_INLINEMODEL: 20, CM_TEMPBOXMODEL: 22, CM_TEMPCAPSULEMODEL: 82,
  CM_POINTCONTENTS: 23, CM_TRANSFORMEDPOINTCONTENTS: 24,
  CM_BOXTRACE: 25, CM_TRANSFORMEDBOXTRACE: 26, CM_CAPSULETRACE: 83, CM_TRANSFORMEDCAPSULETRACE: 84,
  S_REGISTERSOUND: 34, R_REGISTERMODEL: 37, R_REGISTERSKIN: 38, R_REGISTERSHADER: 39, R_REGISTERSHADERNOMIP: 57,
  GETGLCONFIG: 49, GETGAMESTATE: 50, GETCURRENTSNAPSHOTNUMBER: 51, GETSNAPSHOT: 52, GETSERVERCOMMAND: 53,
  GETCURRENTCMDNUMBER: 54, GETUSERCMD: 55, MEMORY_REMAINING: 58, KEY_GETKEY: 63, SNAPVECTOR: 71,
  MEMSET: 100, MEMCPY: 101, STRNCPY: 102, SIN: 103, COS: 104, ATAN2: 105, SQRT: 106, FLOOR: 107, CEIL: 108, ACOS: 111,
  /** Our own two, which stand in for the callbacks of Pmove. */
  PMOVE_TRACE: 120, PMOVE_CONTENTS: 121,
} as const;

/** An answer reads its arguments from the machine. To return nothing is to return 0. */
export type Answers = Partial<Record<keyof typeof Call, (machine: Machine) => number | void>>;
