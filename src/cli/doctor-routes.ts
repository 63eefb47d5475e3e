// What `doctor` can tell of the ways to other players.

import { isIPv4 } from 'node:net';
import { type Endpoint, formatEndpoint } from '../common';
import { askServer } from '../host';
import { type Lease, NO_MAPPING, type NoMapping, PortMap } from '../host/port-map';
import { type AddressSettings, mapsPortFor } from '../host/public-address';
import { Udp } from '../host/udp';
import { scopeOf } from '../mesh';
import { RELAY_KEY, relayPortOf, relaySetting, ServerSettings } from '../profile';
import { printable } from '../q3proto';
import { relayAnswers } from '../relay/shell/knock';
import { type Finding, ok, skipped, warning } from './doctor-finding';

const FORWARD_BY_HAND = 'forward a UDP port by hand, and give it with --mesh and --advertise';

/** The checks `router`, `relay` and `route`, or none if the server does not answer. */
export async function examineRoutes(server: Endpoint, settings: AddressSettings): Promise<Finding[]> {
  const answer = await askServer(server);
  if (answer.info === undefined) return [];
  const [mapping, relay] = await Promise.all([
    mapsPortFor(settings, server) ? tryMapping(server) : undefined,
    checkRelay(answer.from, ServerSettings.ofStatus(answer.info)),
  ]);
  const open =
    typeof mapping === 'object' ||
    (mapping === 'not-needed' && isIPv4(server.address)) ||
    scopeOf(server.address) !== 'public';
  return [checkRouter(mapping), relay, checkRoute(settings.private === true, open, relay.status === 'ok')];
}

/** Borrows a port as `run` would, and gives it back. */
async function tryMapping(server: Endpoint): Promise<Lease | NoMapping> {
  const socket = await new Udp({ address: '0.0.0.0', port: 0 }).bind('for peers');
  let portMap: PortMap | undefined;
  try {
    return await new Promise((resolve) => (portMap = new PortMap(socket.bound, server, resolve)));
  } finally {
    await portMap?.close();
    socket.close();
  }
}

function checkRouter(mapping: Lease | NoMapping | undefined): Finding {
  if (mapping === undefined) {
    return skipped(
      'router',
      'Not asked for a port.',
      'It is asked only for a public server, and not with --private or --no-port-map.',
    );
  }
  if (typeof mapping === 'object') return ok('router', `It opens a port for peers, by ${mapping.protocol}.`);
  if (mapping === 'not-needed') return ok('router', NO_MAPPING[mapping]);
  const advice =
    mapping === 'second-router'
      ? 'Most players can be reached all the same. For the rest, you need IPv6 or a server with a relay.'
      : `Most players can be reached all the same. For the rest, turn on UPnP or NAT-PMP in the router, or ${FORWARD_BY_HAND}.`;
  return warning('router', NO_MAPPING[mapping], advice);
}

async function checkRelay(server: Endpoint, settings: ServerSettings): Promise<Finding> {
  const [said, port] = [relaySetting(settings), relayPortOf(settings)];
  if (said === '' || said === '0') {
    return skipped('relay', 'The server names none.', 'Its admin can start one with: q3mesh relay SERVER');
  }
  if (port === undefined || port === server.port) {
    const message = `The server has set ${RELAY_KEY} to "${printable(said)}", which sidecars ignore.`;
    return warning('relay', message, "Its admin must give only a port there, and not the game's own.");
  }
  const at = { address: server.address, port };
  return (await relayAnswers(at))
    ? ok('relay', `It answers at ${formatEndpoint(at)}.`)
    : warning(
        'relay',
        `The server names one at ${formatEndpoint(at)}, which does not answer.`,
        'Its admin should check that q3mesh relay runs, and that the firewall lets that UDP port in.',
      );
}

/** `open`: peers can call us, so their own routers do not matter. */
function checkRoute(isPrivate: boolean, open: boolean, relay: boolean): Finding {
  if (isPrivate) {
    return relay
      ? ok('route', 'Through the relay to everyone, as you are private.')
      : warning(
          'route',
          'None: --private meshes only through a relay.',
          'Leave out --private, or choose a server with a relay.',
        );
  }
  const rest = relay ? 'through the relay' : 'through the server, with no gain';
  return open
    ? ok('route', `Direct. To private players, ${rest}.`)
    : ok('route', `Direct where both routers allow it, and otherwise ${rest}.`);
}
