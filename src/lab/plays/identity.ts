import { type Client, type Server, withLab } from '../engines';

export interface Identities {
  /** The `cl_guid` that the server sees. */
  readonly direct: string;
  readonly throughSidecar: string;
  readonly withoutQkey: string;
  /** What each sidecar logged about it. */
  readonly warnings: { readonly withQkey: string | undefined; readonly withoutQkey: string | undefined };
}

/** One game connects three times: directly, through a sidecar, and through one that looks in another player's folder. */
export function identities(): Promise<Identities> {
  return withLab(async (lab) => {
    const server = await lab.server();
    const [client, own, strangers] = await Promise.all([
      lab.client({ name: 'player', server, join: false }),
      lab.sidecar({ name: 'player', server }),
      lab.sidecar({ name: 'stranger', server }),
    ]);
    const direct = await guidThrough(server.address, client, server);
    const throughSidecar = await guidThrough(own.address, client, server);
    const withoutQkey = await guidThrough(strangers.address, client, server);
    const [withQkey, without] = [own, strangers].map(({ log }) => /.*qkey.*cl_guid.*/.exec(log)?.[0]);
    return { direct, throughSidecar, withoutQkey, warnings: { withQkey, withoutQkey: without } };
  });
}

async function guidThrough(address: string, client: Client, server: Server): Promise<string> {
  await client.join(address);
  const [, guid] = await server.ask(`dumpuser ${client.name}`, /cl_guid\s+([0-9A-F]{32})/);
  const since = server.mark();
  client.tell('disconnect');
  await server.waitFor(`ClientDisconnect: ${client.slot}`, since);
  return guid;
}
