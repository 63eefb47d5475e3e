import type { Lab } from '../engines';
import { Namespace } from './namespace';
import { type MapperOptions, PortMapper } from './port-mapper';

export interface RouterOptions {
  /** Each flow gets a port of its own, so that STUN tells nothing of use. */
  randomPorts?: boolean;
  /** No input filter: a stranger's packet reaches the router's own stack, and is tracked. */
  lax?: boolean;
  /** The home has a public IPv6 prefix too, behind a stateful firewall. */
  ipv6?: boolean;
  /** It opens ports when asked. */
  mapper?: MapperOptions;
}

export interface Machine {
  readonly namespace: Namespace;
  readonly ipv4: string;
  readonly ipv6?: string;
}

const FORWARD = 'echo 1 >/proc/sys/net/ipv4/ip_forward; echo 1 >/proc/sys/net/ipv6/conf/all/forwarding';

/** miniupnpd refuses to work at an address that is set aside for documentation. No packet leaves the namespaces. */
const NETWORKS = { usual: '203.0.113', forMappers: '11.0.113' };

/** Puts a new machine on line `n` of the internet, as host 4n + 2 of the network. */
export async function connect(
  lab: Lab,
  internet: Namespace,
  n: number,
  label: string,
  network = NETWORKS.usual,
): Promise<Machine> {
  const namespace = await Namespace.make(lab, label);
  const [gateway, ipv4] = [1, 2].map((host) => `${network}.${4 * n + host}`);
  await internet.sh(
    FORWARD,
    `ip link add line${n} up type veth peer name wan netns ${namespace.pid}`,
    `ip address add ${gateway}/30 dev line${n}`,
  );
  await namespace.sh('ip link set wan up', `ip address add ${ipv4}/30 dev wan`, `ip route add default via ${gateway}`);
  return { namespace, ipv4 };
}

/** A Linux router that masquerades, with no hairpin, and the LAN behind it. */
export class Home {
  private machines = 0;

  private constructor(
    private readonly lab: Lab,
    readonly router: Machine,
    private readonly n: number,
    private readonly options: RouterOptions,
    readonly mapper: PortMapper | undefined,
  ) {}

  static async make(lab: Lab, internet: Namespace, n: number, options: RouterOptions): Promise<Home> {
    const router = await connect(lab, internet, n, 'router', options.mapper && NETWORKS.forMappers);
    const onlyAnswers = 'iifname wan meta l4proto udp ct state != established drop';
    await router.namespace.sh(
      FORWARD,
      'ip link add lan up type bridge',
      `ip address add 192.168.${n}.1/24 dev lan`,
      `nft 'table inet home {
        chain translate { type nat hook postrouting priority srcnat
          oifname wan meta nfproto ipv4 masquerade ${options.randomPorts ? 'fully-random' : ''}
        }
        chain forward { type filter hook forward priority filter; ct status dnat accept; ${onlyAnswers}; }
        chain input { type filter hook input priority filter; ${options.lax ? 'accept' : onlyAnswers}; }
      }'`,
    );
    if (options.ipv6) {
      await internet.sh(
        `ip address add fe80::1/64 dev line${n}`,
        `ip route add 2001:db8:${n}::/64 via fe80::2 dev line${n}`,
      );
      await router.namespace.sh(
        'ip address add fe80::2/64 dev wan',
        'ip route add default via fe80::1 dev wan',
        `ip address add 2001:db8:${n}::1/64 dev lan`,
      );
    }
    return new Home(
      lab,
      router,
      n,
      options,
      options.mapper && (await PortMapper.start(router.namespace, options.mapper)),
    );
  }

  async machine(): Promise<Machine> {
    const { n } = this;
    const host = 10 + this.machines++;
    const namespace = await Namespace.make(this.lab, 'machine');
    const [ipv4, ipv6] = [`192.168.${n}.${host}`, `2001:db8:${n}::${host}`];
    await this.router.namespace.sh(
      `ip link add port${host} up master lan type veth peer name eth netns ${namespace.pid}`,
    );
    await namespace.sh(
      'ip link set eth up',
      `ip address add ${ipv4}/24 dev eth`,
      `ip route add default via 192.168.${n}.1`,
    );
    if (!this.options.ipv6) return { namespace, ipv4 };
    // Like most systems it has several addresses, and does not send from the first in its list.
    await namespace.sh(
      `ip address add ${ipv6}/64 dev eth`,
      `ip address add 2001:db8:${n}::dead/64 dev eth preferred_lft 0`,
      `ip route add default via 2001:db8:${n}::1`,
    );
    return { namespace, ipv4, ipv6 };
  }

  /** The router forgets every flow, and from now on gives each socket a port other than its own. */
  async remap(): Promise<void> {
    await this.router.namespace.sh(
      `nft 'insert rule inet home translate oifname wan meta nfproto ipv4 meta l4proto udp masquerade to :20000-20999'`,
      'conntrack --flush',
    );
  }
}
