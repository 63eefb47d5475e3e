import { setTimeout as sleep } from 'node:timers/promises';
import { type Endpoint, sameEndpoint } from '../common';
import { isConnectionless, readConnectionless, writeConnectionless } from '../q3proto';
import { anyLocal, Udp } from './udp';

const WAIT_MS = 1000;
/** Sixty-four players take about 6000. */
const MAX_CHARS = 32_000;
const REFUSAL = /^(Bad rcon|No rcon)/i;

/**
 * Runs a command on the server, and gives what `read` makes of its answer, which may come in pieces. Undefined if that
 * is nothing. The answer can hold other players' passwords, so no text of it goes further than `read` takes it.
 * `lingerMs` is for an answer whose end cannot be told.
 */
export async function askByRcon<Answer>(
  server: Endpoint,
  password: string,
  command: string,
  read: (textSoFar: string) => Answer | undefined,
  lingerMs = 0,
): Promise<Answer | 'refused' | undefined> {
  const socket = await new Udp(anyLocal(server)).bind('to the server');
  let text = '';
  try {
    const answer = await socket.ask(
      writeConnectionless(`rcon "${password}" ${command}`),
      server,
      [WAIT_MS],
      (datagram, from) => {
        if (!sameEndpoint(from, server) || !isConnectionless(datagram) || text.length > MAX_CHARS) return undefined;
        const packet = readConnectionless(datagram);
        if (packet.command === 'print') text += packet.body;
        return REFUSAL.test(text) ? 'refused' : read(text);
      },
    );
    if (lingerMs === 0 || answer === undefined || answer === 'refused') return answer;
    await sleep(lingerMs);
    return read(text);
  } finally {
    socket.close();
  }
}
