import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const ROOT = join(__dirname, '..');
/** Exists only inside the LAN's own network namespace. The bridge is host 1. */
export const SUBNET = '10.77.0';
const MAX_HOSTS = 32;

/** What the runner reads of a service in the output of `docker-compose config`. */
export interface ComposeService {
  readonly entrypoint?: readonly string[] | null;
  readonly command: readonly string[];
  readonly environment?: Readonly<Record<string, string>>;
  readonly deploy?: { readonly replicas?: number };
  readonly depends_on?: Readonly<Record<string, { readonly condition: string }>>;
  readonly healthcheck?: { readonly test: readonly string[] };
  readonly volumes?: readonly { readonly source: string; readonly target: string }[];
  readonly ports?: readonly { readonly host_ip: string; readonly published: string; readonly target: number }[];
}

/** What would be a container. */
export interface Host extends ComposeService {
  readonly service: string;
  readonly name: string;
  readonly address: string;
}

/** The services, as Compose resolves them from the file, the environment and `options` such as `--profile`. */
export function resolveServices(options: readonly string[] = [], env = process.env): Record<string, ComposeService> {
  const args = [...options, 'config', '--format', 'json'];
  const { error, status, stdout, stderr } = spawnSync('docker-compose', args, { cwd: ROOT, env, encoding: 'utf8' });
  if (error) throw new Error('Cannot run docker-compose. It needs no Docker engine: docs/lan.md says how to get it.');
  if (status !== 0) throw new Error(stderr.trim());
  return JSON.parse(stdout).services;
}

/** The hosts, each after those that it depends on. `scales` are as for Compose's `--scale`. */
export function planHosts(services: Record<string, ComposeService>, scales: readonly string[] = []): Host[] {
  const counts = new Map(Object.entries(services).map(([name, { deploy }]) => [name, deploy?.replicas ?? 1]));
  for (const scale of scales) {
    const [, name = '', count] = /^(.+)=(\d+)$/.exec(scale) ?? [];
    if (!counts.has(name)) throw new Error(`Write --scale SERVICE=NUMBER, for ${[...counts.keys()].join(', ')}.`);
    counts.set(name, Number(count));
  }
  if ([...counts.values()].reduce((sum, count) => sum + count) > MAX_HOSTS) {
    throw new Error(`The LAN has room for ${MAX_HOSTS} hosts.`);
  }

  const withNeeds = (name: string): string[] => [
    ...Object.keys(services[name].depends_on ?? {}).flatMap(withNeeds),
    name,
  ];
  return [...new Set(Object.keys(services).flatMap(withNeeds))]
    .flatMap((service) =>
      Array.from({ length: counts.get(service)! }, (_, n) => ({ service, name: `${service}-${n + 1}` })),
    )
    .map((host, i) => ({ ...unmounted(services[host.service]), ...host, address: `${SUBNET}.${i + 2}` }));
}

/** Nothing is mounted: a variable that names a mount's target gets its source. */
function unmounted(service: ComposeService): ComposeService {
  const outside = (value: string): string => service.volumes?.find(({ target }) => target === value)?.source ?? value;
  const variables = Object.entries(service.environment ?? {}).map(([name, value]) => [name, outside(value)]);
  return { ...service, environment: Object.fromEntries(variables) };
}
