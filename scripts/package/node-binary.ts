// What a Node binary is, told by its bytes, since one of another system cannot be asked.

import { readFileSync, realpathSync, statSync } from 'node:fs';

/** Node turns into a single executable when the digit after this is 1. */
export const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
/** The first with assets. */
const OLDEST = '20.12.0';
const ADVICE = 'Give --node the binary from an archive of nodejs.org: bin/node, or node.exe.';
const PLATFORMS = { '7f454c46': 'linux', '4d5a': 'win32', cffaedfe: 'darwin' } as const;

export interface NodeBinary {
  readonly path: string;
  readonly bytes: Buffer;
  readonly platform: (typeof PLATFORMS)[keyof typeof PLATFORMS];
  readonly version: string;
}

export function readNodeBinary(given: string): NodeBinary {
  if (!statSync(given, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file ${given}. ${ADVICE}`);
  const path = realpathSync(given);
  const bytes = readFileSync(path);
  const platform = Object.entries(PLATFORMS).find(([magic]) => bytes.toString('hex', 0, 4).startsWith(magic))?.[1];
  const version = /node-v(\d+\.\d+\.\d+)-headers/.exec(bytes.toString('latin1'))?.[1];
  if (platform && !version && bytes.includes('libnode')) {
    throw new Error(`${given} has most of Node in a shared library, which a single file cannot hold. ${ADVICE}`);
  }
  if (!platform || !version) throw new Error(`${given} is no Node for Linux, Windows or macOS. ${ADVICE}`);
  refuseIfOld(version);
  if (!bytes.includes(`${FUSE}:0`)) {
    throw new Error(`${given} is a single executable already, or was built without that feature. ${ADVICE}`);
  }
  return { path, bytes, platform, version };
}

export function refuseIfOld(version: string): void {
  if (version.localeCompare(OLDEST, 'en', { numeric: true }) < 0) {
    throw new Error(`Node ${version} is too old for that: it takes ${OLDEST} or newer.`);
  }
}
