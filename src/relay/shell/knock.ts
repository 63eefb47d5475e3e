import { randomInt } from 'node:crypto';
import { type Endpoint, sameEndpoint } from '../../common';
import { anyLocal, Udp } from '../../host/udp';
import { indexOf } from '../../mesh/packets';
import { RelayType, relayTypeOf, writeKnock } from '../../mesh/relay-packets';

const WAITS_MS = [700, 1300];

/** Whether a relay answers there. This takes no seat. */
export async function relayAnswers(at: Endpoint): Promise<boolean> {
  const socket = await new Udp(anyLocal(at)).bind('to the relay');
  const ticket = randomInt(2 ** 32);
  const isCookie = (datagram: Buffer, from: Endpoint): true | undefined =>
    (sameEndpoint(from, at) && relayTypeOf(datagram) === RelayType.COOKIE && indexOf(datagram) === ticket) || undefined;
  try {
    return (await socket.ask(writeKnock(ticket), at, WAITS_MS, isCookie)) ?? false;
  } finally {
    socket.close();
  }
}
