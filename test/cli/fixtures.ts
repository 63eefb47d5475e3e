import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readConnectionless, writeConnectionless } from '../../src/q3proto';
import { Cli } from '../support/cli';

// What the tests of the commands set up. All of it is undone after each test.

const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export const at = (socket: Socket): string => `127.0.0.1:${socket.address().port}`;

export async function bound(): Promise<Socket> {
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  cleanups.push(() => socket.close());
  await once(socket, 'listening');
  return socket;
}

/** Takes the port that the sidecar wants by default, unless something else has it already. */
export async function takeDefaultPort(): Promise<void> {
  const socket = createSocket('udp4').bind(27961, '127.0.0.1');
  cleanups.push(() => socket.close());
  await once(socket, 'listening').catch(() => {});
}

/** Answers `getstatus` with this serverinfo, and any other connectionless packet by naming its command. */
export async function mockServer(serverinfo: Record<string, string | number> = {}): Promise<Socket> {
  const server = await bound();
  const info = Object.entries(serverinfo).flat().join('\\');
  server.on('message', (datagram, from) => {
    const { command } = readConnectionless(datagram);
    const answer = command === 'getstatus' ? `statusResponse\n\\${info}\n` : `print\n${command}`;
    server.send(writeConnectionless(answer), from.port, from.address);
  });
  return server;
}

/** Sends until there is an answer, as a game does. */
export async function ask(game: Socket, port: number, text: string): Promise<string> {
  const repeat = setInterval(() => game.send(writeConnectionless(text), port, '127.0.0.1'), 50);
  cleanups.push(() => clearInterval(repeat));
  const [answer] = await once(game, 'message').finally(() => clearInterval(repeat));
  return readConnectionless(answer).body;
}

export async function until(condition: () => unknown): Promise<void> {
  const ended = new AbortController();
  cleanups.push(() => ended.abort());
  while (!condition()) await sleep(20, undefined, { signal: ended.signal });
}

export const afterThisTest = (cleanup: () => unknown): void => void cleanups.push(cleanup);

/** A new folder with these files, all of them executable. */
export function folderWith(files: Record<string, string | Uint8Array> = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'q3mesh-')));
  cleanups.push(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode: 0o755 });
  }
  return folder;
}

export function startCli(args: readonly string[], env: Record<string, string> = {}): Cli {
  const cli = new Cli(args, env);
  cleanups.push(() => cli.stop('SIGKILL'));
  return cli;
}
