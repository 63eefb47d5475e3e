import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { systemProgram } from '../games';

/** Opens a page or a file as the desktop would. Resolves with whether it could, which may be when the browser ends. */
export async function openOnDesktop(target: string): Promise<boolean> {
  const [program, ...args] =
    process.platform === 'win32' ? [systemProgram('rundll32'), 'url.dll,FileProtocolHandler'] : ['xdg-open'];
  const opener = spawn(program, [...args, target], { stdio: 'ignore', detached: true });
  opener.unref();
  return once(opener, 'exit').then(
    ([status]) => status === 0,
    () => false,
  );
}
