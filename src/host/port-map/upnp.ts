import { randomInt } from 'node:crypto';
import { globalAgent } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Device, Ssdp } from 'nat-upnp-rejetto';
import { type Home, LEASE_SECONDS, type Lease, type Lender } from './lender';

/** A router of the second version answers to this too. */
const GATEWAY = 'urn:schemas-upnp-org:device:InternetGatewayDevice:1';
/** A search is multicast, which Wi-Fi loses easily, and a router may take a second to answer it. */
const SEARCH = { tries: 2, waitMs: 1200 };
const ACTION_MS = 3000;
const PORT_IS_TAKEN = 718;
const OTHER_PORTS = { tries: 2, from: 49152, below: 65536 };

/** UPnP's Internet Gateway Device, in either version. */
export class UpnpLender implements Lender {
  private device: Device | undefined;
  private port: number;

  constructor(
    private readonly home: Home,
    private readonly stopSearch: AbortSignal,
  ) {
    this.port = home.inside.port;
  }

  async borrow(): Promise<Lease | 'refused' | undefined> {
    this.device ??= await this.search();
    if (!this.device) return undefined;
    try {
      const { NewExternalIPAddress: address } = await this.run('GetExternalIPAddress', {});
      await this.add(OTHER_PORTS.tries);
      return { protocol: 'UPnP', outside: { address: String(address), port: this.port }, seconds: LEASE_SECONDS };
    } catch {
      // After a restart the router may listen elsewhere.
      this.device = undefined;
      return 'refused';
    }
  }

  async giveBack(): Promise<void> {
    await this.run('DeletePortMapping', this.mapping);
  }

  private get mapping(): Record<string, string | number> {
    return { NewRemoteHost: '', NewExternalPort: this.port, NewProtocol: 'UDP' };
  }

  private async add(otherPorts: number): Promise<void> {
    const { address, port } = this.home.inside;
    try {
      await this.run('AddPortMapping', {
        ...this.mapping,
        ...{ NewInternalPort: port, NewInternalClient: address, NewEnabled: 1 },
        ...{ NewPortMappingDescription: 'q3mesh', NewLeaseDuration: LEASE_SECONDS },
      });
    } catch (fault) {
      if ((fault as { errorCode?: number }).errorCode !== PORT_IS_TAKEN || otherPorts === 0) throw fault;
      this.port = randomInt(OTHER_PORTS.from, OTHER_PORTS.below);
      await this.add(otherPorts - 1);
    }
  }

  private async run(action: string, args: Record<string, string | number>): Promise<Record<string, unknown>> {
    // The library waits for ever, and its open request would keep us from exiting. Nothing else here asks by HTTP.
    const giveUp = setTimeout(() => globalAgent.destroy(), ACTION_MS);
    try {
      return (await this.device!.run(action, Object.entries(args)))[`${action}Response`] ?? {};
    } finally {
      clearTimeout(giveUp);
    }
  }

  /** Any device on the network can answer, and name any URL. Only one at the router's own address is followed. */
  private async search(): Promise<Device | undefined> {
    const ssdp = new Ssdp();
    const found = new AbortController();
    const signal = AbortSignal.any([found.signal, this.stopSearch]);
    let device: Device | undefined;
    for (let tries = 0; tries < SEARCH.tries && !signal.aborted; tries++) {
      ssdp.search(GATEWAY).on('device', ({ location }) => {
        if (!URL.canParse(location) || new URL(location).origin.replace(/:\d+$/, '') !== `http://${this.home.router}`)
          return;
        device ??= new Device(location);
        found.abort();
      });
      await sleep(SEARCH.waitMs, undefined, { signal }).catch(() => {});
    }
    // The library binds its sockets in a later turn, and throws there if they have been closed.
    await sleep(0);
    ssdp.close();
    return device;
  }
}
