import { randomBytes, randomInt } from 'node:crypto';
import { type Endpoint, formatEndpoint, sameEndpoint } from '../common';
import { infoGet, isConnectionless, readConnectionless, writeConnectionless } from '../q3proto';
import { cannotSend } from './route-watch';
import { mayFollow } from './server-address';
import { anyLocal, Udp } from './udp';

const TRIES = 2;
const WAIT_MS = 1000;

/** The serverinfo and where it came from, or a sentence that says why there is none. A proxy may pass only players. */
export type ServerAnswer =
  | { readonly info: string; readonly from: Endpoint }
  | { readonly info?: undefined; readonly trouble: string; readonly silence: 'unsent' | 'total' | 'status-only' };

export async function askServer(server: Endpoint): Promise<ServerAnswer> {
  const socket = await new Udp(anyLocal(server), { broadcast: true }).bind('to the server');
  try {
    for (let tries = 0; tries < TRIES; tries++) {
      const answer = await askOnce(socket, server);
      if (answer) return answer;
    }
    const at = formatEndpoint(server);
    return (await admitsPlayers(socket, server))
      ? { trouble: `The server ${at} lets players in, but tells nothing of itself.`, silence: 'status-only' }
      : { trouble: `The server ${at} does not answer.`, silence: 'total' };
  } finally {
    socket.close();
  }
}

/**
 * An answer from another address counts once that address has echoed a tag that only the server was sent. The tag goes
 * in a `getinfo`, since a full serverinfo has no room for it.
 */
function askOnce(socket: Udp, server: Endpoint): Promise<ServerAnswer | undefined> {
  const tag = randomBytes(8).toString('hex');
  let unproven: { info: string; from: Endpoint } | undefined;
  return new Promise((resolve) => {
    setTimeout(() => resolve(undefined), WAIT_MS).unref();
    socket.onError = (code) => resolve({ trouble: cannotSend(server, code), silence: 'unsent' });
    socket.onDatagram = (datagram, from) => {
      if (!isConnectionless(datagram)) return;
      const { command, body } = readConnectionless(datagram);
      const [info] = body.split('\n', 1);
      if (command === 'inforesponse' && sameEndpoint(from, unproven?.from) && infoGet(info, 'challenge') === tag) {
        resolve(unproven);
      }
      if (command !== 'statusresponse') return;
      if (sameEndpoint(from, server)) resolve({ info, from });
      else if (!unproven && mayFollow(server, from)) {
        unproven = { info, from };
        socket.send(writeConnectionless(`getinfo ${tag}`), server);
      }
    };
    socket.send(writeConnectionless('getstatus'), server);
  });
}

async function admitsPlayers(socket: Udp, server: Endpoint): Promise<boolean> {
  const nonce = String(randomInt(2 ** 31));
  const answer = await socket.ask(writeConnectionless(`getchallenge ${nonce}`), server, [WAIT_MS], (datagram, from) => {
    if (!isConnectionless(datagram)) return undefined;
    const { command, args } = readConnectionless(datagram);
    return command === 'challengeresponse' && (sameEndpoint(from, server) || args[1] === nonce) ? true : undefined;
  });
  return answer ?? false;
}
