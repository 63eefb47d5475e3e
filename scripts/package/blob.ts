// The blob is Node's own container for the script and the files of a single executable.

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type NodeBinary, refuseIfOld } from './node-binary';

const SCRIPT = 'q3mesh.js';
const MAGIC_AND_FLAGS_BYTES = 8;
const LENGTH_BYTES = 8;
/**
 * Since Node 20 the header has gained a byte for each of these settings, in the middle of several release lines. A Node
 * that reads one holds its name. The values are the defaults.
 */
const LATER_SETTINGS = { execArgvExtension: 1, mainFormat: 0 };
/** A newer Node may have changed more. */
const NEWEST_KNOWN = 26;

/** `work` is a folder for Node's input and output. */
export function makeBlob(code: string, files: ReadonlyMap<string, Buffer>, target: NodeBinary, work: string): Buffer {
  refuseIfOld(process.versions.node);
  const assets: Record<string, string> = {};
  const keys = ['keys', JSON.stringify([...files.keys()])] as const;
  for (const [n, [key, content]] of [...files, keys].entries())
    writeFileSync(join(work, (assets[key] = `${n}`)), content);
  writeFileSync(join(work, SCRIPT), code);
  // No code cache and no snapshot, which would run only on this system.
  const config = { main: SCRIPT, output: 'blob', assets, disableExperimentalSEAWarning: true };
  writeFileSync(join(work, 'config.json'), JSON.stringify(config));
  execFileSync(process.execPath, ['--experimental-sea-config', 'config.json'], { cwd: work, stdio: 'pipe' });
  const blob = readFileSync(join(work, 'blob'));
  return target.version === process.versions.node ? blob : withHeaderFor(target, blob);
}

function withHeaderFor({ version, bytes }: NodeBinary, blob: Buffer): Buffer {
  if ([version, process.versions.node].some((each) => Number.parseInt(each) > NEWEST_KNOWN)) {
    throw new Error(
      `After Node ${NEWEST_KNOWN}, the Node that packages must have the same version as --node: ${version}.`,
    );
  }
  const settings = Object.entries(LATER_SETTINGS).flatMap(([name, value]) => (bytes.includes(name) ? [value] : []));
  const body = blob.subarray(blob.indexOf(SCRIPT) - LENGTH_BYTES);
  return Buffer.concat([blob.subarray(0, MAGIC_AND_FLAGS_BYTES), Buffer.from(settings), body]);
}
