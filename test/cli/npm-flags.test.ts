import { spawnSync } from 'node:child_process';
import { MAIN, runCli } from '../support/cli';
import { folderWith } from './fixtures';

/** The real npm. This server is refused once the arguments have been read, so nothing is ever sent. */
const SERVER = '127.0.0.1:27961';
const WAS_READ = /The server and --listen are both/;

function npmStart(args: string[], npmrc = '') {
  const manifest = JSON.stringify({ scripts: { start: `node "${MAIN}"` } });
  const cwd = folderWith({ 'package.json': manifest, '.npmrc': npmrc });
  const env = { ...process.env, Q3MESH_NO_STUN: '1', npm_config_update_notifier: 'false' };
  return spawnSync('npm', ['--silent', 'start', ...args], { cwd, env, encoding: 'utf8' });
}

test.each([
  [['run', SERVER, '--no-mesh', '--room=hunter2', '--nomesh'], '--no-mesh, --nomesh, --room'],
  [['--room', 'hunter2', 'run', SERVER], '--room'],
])('npm start %j starts nothing, and keeps the secret', (args, kept) => {
  const { status, stdout, stderr } = npmStart(args);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(new RegExp(`^q3mesh: npm kept ${kept} for itself.*'--'.*\n$`));
  expect(stderr).not.toContain('hunter2');
});

test('no flag of any command is lost in silence', async () => {
  const commands = ['play', 'run', 'doctor', 'inspect', 'replay', 'map'];
  const helps = await Promise.all(commands.map(async (command) => (await runCli(command, '--help')).stdout));
  // npm reads --svg as -s -v -g, and --csv likewise, and then prints its version and starts nothing.
  const flags = [...new Set(helps.join('').match(/(?<=^ {2})--(?!no-|svg|csv)[\w-]+/gm))];
  expect(flags).toContain('--view');
  const { stderr } = npmStart([
    'inspect',
    ...flags.map((flag) => (/^--(json|lag)$/.test(flag) ? flag : `${flag}=aim`)),
  ]);
  expect(/npm kept (.*) for itself/.exec(stderr)?.[1].split(', ')).toEqual(expect.arrayContaining(flags));
});

test("flags after -- arrive, whatever npm's own settings are", () => {
  expect(npmStart(['--', 'run', SERVER, '--no-mesh'], 'viewer=browser\njson=true\n').stderr).toMatch(WAS_READ);
});
