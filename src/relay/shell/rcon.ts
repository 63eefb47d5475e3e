import { type Endpoint, sameEndpoint } from '../../common';
import { anyLocal, Udp } from '../../host/udp';
import { isConnectionless, readConnectionless, writeConnectionless } from '../../q3proto';
import { readPlayerList } from '../player-list';

const WAIT_MS = 1000;
/** Sixty-four players take about 6000. */
const MAX_CHARS = 32_000;
const REFUSAL = /^(Bad rcon|No rcon)/i;

/** The server's `status`, as the number of players at each address. No text of the server's leaves this function. */
export async function askPlayers(
  server: Endpoint,
  password: string,
): Promise<Map<string, number> | 'refused' | undefined> {
  const socket = await new Udp(anyLocal(server)).bind('to the server');
  let text = '';
  try {
    return await socket.ask(writeConnectionless(`rcon "${password}" status`), server, [WAIT_MS], (datagram, from) => {
      if (!sameEndpoint(from, server) || !isConnectionless(datagram) || text.length > MAX_CHARS) return undefined;
      const { command, body } = readConnectionless(datagram);
      if (command === 'print') text += body;
      return REFUSAL.test(text) ? 'refused' : readPlayerList(text);
    });
  } finally {
    socket.close();
  }
}
