import type { AddressInfo } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { type Command, InvalidArgumentError } from 'commander';
import { type Endpoint, formatEndpoint } from '../common';
import { askServer, type HostAndPort, resolve } from '../host';
import { reachedAt } from '../host/address';
import { anywhere } from '../host/own-addresses';
import { relayPortOf, ServerSettings } from '../profile';
import { Lifetime } from './lifetime';
import { type LogFlags, logOptions, makeLogger } from './log';
import { addressParser, serverArgument } from './options';
import { Outlet } from './outlet';
import { PASSWORD_VARIABLE, readPassword } from './rcon-password';

const DEFAULT_PORT = 27990;

interface RelayFlags extends LogFlags {
  readonly listen?: HostAndPort;
  readonly status?: HostAndPort;
}

export function register(program: Command): void {
  const command = program
    .command('relay')
    .description('for admins: beside a game server, carry the mesh of players who cannot reach each other')
    .addArgument(serverArgument())
    .option(
      '--listen <host:port>',
      `where sidecars reach it; by default any address, and the port that the server names or else ${DEFAULT_PORT}`,
      addressParser({ anyPort: true }),
    )
    .option('--status <host:port>', 'serve /healthz, /metrics and /status.json', addressParser({ anyPort: true }))
    .addHelpText('after', `\nWith the rcon password in ${PASSWORD_VARIABLE}, it serves only the server's own players.`)
    .action(relay);
  for (const option of logOptions()) command.addOption(option);
}

async function relay(serverAddress: HostAndPort, flags: RelayFlags): Promise<void> {
  const rconPassword = readPassword();
  const [{ RelayService }, { serveRelayStatus }] = await Promise.all([
    import('../relay/shell/service.js'),
    import('../relay/shell/status.js'),
  ]);
  // Under load V8 would grow its young generation for minutes, though no datagram outlives its turn.
  setFlagsFromString('--semi-space-growth-factor=1');
  const server = await resolve(serverAddress);
  const listen = flags.listen ? await resolve(flags.listen) : await usualPlace(server);
  if (listen.port === server.port) {
    throw new InvalidArgumentError(`Port ${listen.port} is the game server's. Give the relay another with --listen.`);
  }
  const statusAt = flags.status && (await resolve(flags.status));

  const outlet = new Outlet(process.stderr.fd);
  const log = makeLogger(flags, outlet);
  const service = await RelayService.open({ server, listen, rconPassword }, (level, message) =>
    log(level, message, { code: 'server' }),
  );
  const lifetime = new Lifetime(log, () => service.status.sidecars > 0);
  try {
    const http = statusAt && (await serveRelayStatus(statusAt, () => service.status));
    if (http) {
      const { address, port } = http.address() as AddressInfo;
      const at = formatEndpoint({ address: reachedAt(address), port });
      log('info', `Health and metrics: http://${at}/healthz and /metrics`, { code: 'status-page' });
    }
    const whom =
      rconPassword === undefined
        ? `any sidecar. With the rcon password in ${PASSWORD_VARIABLE} it would serve only the server's players`
        : "only the server's players";
    log('info', `Ready. The relay listens at ${formatEndpoint(service.address)} (UDP), and serves ${whom}.`, {
      code: 'ready',
    });
    await lifetime.over;
    http?.close().closeAllConnections();
  } finally {
    service.close();
    await outlet.flush();
    lifetime.close();
  }
}

async function usualPlace(server: Endpoint): Promise<Endpoint> {
  const { info = '' } = await askServer(server);
  return { ...anywhere(), port: relayPortOf(ServerSettings.ofStatus(info)) ?? DEFAULT_PORT };
}
