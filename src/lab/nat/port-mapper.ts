import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Program } from '../engines';
import type { Namespace } from './namespace';

export type MapProtocol = 'PCP' | 'NAT-PMP' | 'UPnP 1' | 'UPnP 2';

export interface MapperOptions {
  /** The only one that the router answers. */
  readonly protocol: MapProtocol;
  /** More lines for its configuration. */
  readonly settings?: readonly string[];
}

/** Debian's miniupnpd on a router. */
export class PortMapper {
  private daemon!: Program;

  private constructor(
    private readonly router: Namespace,
    private readonly config: string,
  ) {}

  static async start(router: Namespace, { protocol, settings = [] }: MapperOptions): Promise<PortMapper> {
    const upnp = protocol.startsWith('UPnP');
    const config = join(router.lab.folder, router.lab.uniqueName('miniupnpd.conf'));
    const lines = [
      ...['ext_ifname=wan', 'listening_ip=lan', 'ipv6_disable=yes', 'secure_mode=yes'],
      ...['uuid=00000000-0000-4000-8000-000000000001', 'upnp_table_name=mapper', 'upnp_nat_table_name=mapper'],
      ...['upnp_forward_chain=opened', 'upnp_nat_chain=inward', 'upnp_nat_postrouting_chain=outward'],
      `enable_upnp=${upnp ? 'yes' : 'no'}`,
      `enable_natpmp=${upnp ? 'no' : 'yes'}`,
      `force_igd_desc_v1=${protocol === 'UPnP 1' ? 'yes' : 'no'}`,
      ...settings,
    ];
    writeFileSync(config, `${lines.join('\n')}\n`);
    // One setting turns on both PCP and NAT-PMP. The first byte of a request tells them apart.
    const unspoken = `udp dport 5351 @th,64,8 ${protocol === 'PCP' ? 0 : 2} drop`;
    await router.sh(`nft 'table inet mapper {
      chain opened {}; chain inward {}; chain outward {}
      chain prerouting { type nat hook prerouting priority dstnat; jump inward; }
      chain input { type filter hook input priority filter; ${unspoken}; }
    }'`);
    const mapper = new PortMapper(router, config);
    await mapper.launch();
    return mapper;
  }

  get log(): string {
    return this.daemon.log;
  }

  /** The rules by which it leads ports into the home. */
  async mappings(): Promise<string[]> {
    return (await this.router.sh('nft list chain inet mapper inward')).match(/dport \d+.* dnat .*/g) ?? [];
  }

  /** It forgets every port. */
  async restart(): Promise<void> {
    await this.daemon.stop('SIGKILL');
    await this.router.sh(
      'nft flush chain inet mapper inward',
      'nft flush chain inet mapper opened',
      'conntrack --flush',
    );
    await this.launch();
  }

  private async launch(): Promise<void> {
    const pidFile = join(this.router.lab.folder, this.router.lab.uniqueName('miniupnpd.pid'));
    this.daemon = this.router.run('miniupnpd', ['miniupnpd', '-d', '-f', this.config, '-P', pidFile]);
    await this.router.lab.until('miniupnpd', async () => /:(1900|5351) /.test(await this.router.sh('ss -uln')));
  }
}
