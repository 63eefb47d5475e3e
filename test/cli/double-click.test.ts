import { isFromDesktop } from '../../src/cli/double-click';

const PROGRAM = 'C:\\Users\\Zoë\\q3mesh.exe';
const [CONSOLE, NONE, PIPED] = [
  [true, true, true],
  [false, false, false],
  [true, false, true],
];

test.each([
  ['Explorer, through a shortcut', true, 'Explorer.EXE', 'q3mesh - Shortcut', CONSOLE],
  ["a browser's downloads", true, 'firefox.exe', PROGRAM.toLowerCase(), CONSOLE],
  ['cmd', false, 'cmd.exe', `Command Prompt - ${PROGRAM}`, CONSOLE],
  ['PowerShell', false, 'pwsh.exe', 'PowerShell', CONSOLE],
  ['a program that takes our output', false, 'python.exe', PROGRAM, PIPED],
])('on Windows, a start by %s is a double click: %s', (_, expected, parent, title, terminals) => {
  const start = { platform: 'win32', env: {}, program: PROGRAM, terminals };
  expect(isFromDesktop({ ...start, parentName: () => parent, consoleTitle: () => title })).toBe(expected);
});

test.each([
  ['a file manager', true, 'Thunar', { DISPLAY: ':0' }, NONE],
  ["the user's systemd", true, 'systemd', { WAYLAND_DISPLAY: 'wayland-0' }, NONE],
  ['a service', false, 'systemd', {}, NONE],
  ['a script', false, 'bash', { DISPLAY: ':0' }, NONE],
  ['a job whose shell has ended', false, 'systemd', { DISPLAY: ':0' }, PIPED],
])('on Linux, a start by %s is a double click: %s', (_, expected, parent, env, terminals) => {
  const start = { platform: 'linux', env, program: '/q3mesh', terminals };
  expect(isFromDesktop({ ...start, parentName: () => parent, consoleTitle: () => '' })).toBe(expected);
});
