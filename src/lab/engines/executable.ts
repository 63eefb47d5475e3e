import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { DIST, type Workspace } from './workspace';

/** Makes the single executable from dist, on this Node or another. Gives its path. */
export function packageInto(workspace: Workspace, name: string, node?: string): string {
  const flags = ['--out', join(workspace.folder, name), ...(node === undefined ? [] : ['--node', node])];
  const output = execFileSync('npm', ['run', '--ignore-scripts', 'package', '--', ...flags], {
    cwd: join(DIST, '..'),
    stdio: 'pipe',
    encoding: 'utf8',
  });
  return output.trimEnd().split('\n').at(-1)!;
}
