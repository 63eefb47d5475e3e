import { win32 } from 'node:path';

/** One of Windows' own. By its name alone, a namesake in the current folder would run, and that may be Downloads. */
export const systemProgram = (name: string): string =>
  win32.join(process.env.SystemRoot || 'C:\\Windows', 'System32', `${name}.exe`);
