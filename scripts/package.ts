// Makes the single executable. docs/executable.md says what it holds.

import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Command, type CommanderError } from 'commander';
import { makeBlob } from './package/blob';
import { bundle, embeddedPath } from './package/bundle';
import { inject } from './package/inject';
import { allLicences } from './package/licences';
import { type NodeBinary, readNodeBinary } from './package/node-binary';

const ROOT = resolve(__dirname, '..');
const EXIT = { failure: 1, wrongCall: 2 };

/** npm runs us in the project's folder, and the user's paths start from their own. */
const userPath = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);

async function main(): Promise<void> {
  const flags = new Command('npm run package --')
    .option('--node <binary>', 'the Node to build on, of any system (default: the one that runs this)', userPath)
    .option('--out <file>', 'the executable (default: build/q3mesh, or build/q3mesh.exe)', userPath)
    .showHelpAfterError("Put '--' before the flags, in PowerShell with the quotes.")
    .exitOverride(({ exitCode }: CommanderError) => process.exit(exitCode && EXIT.wrongCall))
    .parse()
    .opts<{ node?: string; out?: string }>();
  const node = readNodeBinary(flags.node ?? process.execPath);
  const out = flags.out ?? join(ROOT, 'build', node.platform === 'win32' ? 'q3mesh.exe' : 'q3mesh');
  checkPlace(out, node);

  const { code, files, libraries } = await bundle(ROOT, 'dist/cli/main.js');
  files.set(embeddedPath('LICENSE'), Buffer.from(allLicences(ROOT, libraries, node)));

  const work = mkdtempSync(join(tmpdir(), 'q3mesh-package-'));
  try {
    const executable = join(work, 'q3mesh.exe');
    await inject(node, makeBlob(code, files, node, work), executable);
    if (flags.node === undefined) execFileSync(executable, ['--version'], { stdio: ['ignore', 'ignore', 'inherit'] });
    // An earlier executable stays whole until the new one is, and may be running.
    copyFileSync(executable, `${out}.part`);
    renameSync(`${out}.part`, out);
  } finally {
    for (const path of [work, `${out}.part`]) rmSync(path, { recursive: true, force: true });
  }
  console.error(
    `Node ${node.version} for ${node.platform}, ${libraries.length} libraries, ${Math.round(statSync(out).size / 1e6)} MB`,
  );
  console.log(out);
}

function checkPlace(out: string, node: NodeBinary): void {
  mkdirSync(dirname(out), { recursive: true });
  const existing = statSync(out, { throwIfNoEntry: false });
  if (!existing) return;
  if (!existing.isFile()) throw new Error(`--out ${out} is not a file.`);
  if ([node.path, process.execPath].includes(realpathSync(out))) throw new Error(`--out ${out} is Node itself.`);
}

main().catch((error: Error) => {
  console.error(`Cannot package q3mesh. ${error.message}`);
  process.exitCode = EXIT.failure;
});
