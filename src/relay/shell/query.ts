import type { Endpoint } from '../../mesh';
import { isConnectionless, readConnectionless, writeConnectionless } from '../../q3proto';
import { anyLocal, Udp } from './udp';

const TRIES = 2;
const WAIT_MS = 1000;

/** Asks a server for its serverinfo. Undefined if it does not answer. */
export async function queryServer(server: Endpoint): Promise<string | undefined> {
  const socket = await new Udp(anyLocal(server)).bind('to the server');
  try {
    for (let tries = 0; tries < TRIES; tries++) {
      const info = await new Promise<string | undefined>((resolve) => {
        setTimeout(() => resolve(undefined), WAIT_MS).unref();
        socket.onDatagram = (datagram, from) => {
          if (from.address !== server.address || from.port !== server.port || !isConnectionless(datagram)) return;
          const { command, body } = readConnectionless(datagram);
          if (command === 'statusresponse') resolve(body.split('\n', 1)[0]);
        };
        socket.send(writeConnectionless('getstatus'), server);
      });
      if (info !== undefined) return info;
    }
    return undefined;
  } finally {
    socket.close();
  }
}
