// Installs and builds whatever is missing or stale, so that a fresh clone needs only `npm start` or `npm test`.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';

const BUILT = 'dist/.built';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const builtFiles = () => readdirSync('dist', { recursive: true }).filter((name) => name.endsWith('.js'));
const isOrphan = (name) => !existsSync(join('src', name.replace(/js$/, 'ts')));

function run(command) {
  // Standard output is kept clear for the command that follows, which may print JSON.
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const outdated = modified('node_modules/.package-lock.json') < modified('package-lock.json');
// npm runs this file as `prepare`, and passes on its own settings, such as those of `npm install --global GIT_URL`.
if (outdated || !existsSync('node_modules/typescript')) run('npm ci --include=dev --ignore-scripts --global=false');

if (!process.argv.includes('--install-only')) {
  const sources = readdirSync('src', { recursive: true }).map((name) => join('src', name));
  if ([...sources, 'tsconfig.json', 'package-lock.json'].some((path) => modified(path) > modified(BUILT))) {
    // The compiler leaves what it made of a file that has since gone, and that would be packed.
    if (modified(BUILT) > 0 && builtFiles().some(isOrphan)) rmSync('dist', { recursive: true });
    run('npm run --silent build');
    writeFileSync(BUILT, '');
  }
}
