// The protocols themselves meet a real router in test/engine/nat.test.ts. Nothing here asks one.

import { gatewaysIn } from '../../src/host/port-map/router';
import { mapsPortFor } from '../../src/host/public-address';

test.each([
  [
    'Linux',
    'Iface\tDestination\tGateway \tFlags\neth0\t00000000\t0101A8C0\t0003\t0\neth0\t0001A8C0\t00000000\t0001\t0\n',
  ],
  [
    'Windows',
    'Aktive Routen:\r\n     Netzwerkziel    Netzwerkmaske          Gateway    Schnittstelle Metrik\r\n' +
      '          0.0.0.0          0.0.0.0      192.168.1.1    192.168.1.20     25\r\n' +
      '          0.0.0.0          0.0.0.0   Auf Verbindung       10.8.0.2      5\r\n' +
      '          0.0.0.0        128.0.0.0         10.8.0.1        10.8.0.2      5\r\n',
  ],
  [
    'macOS',
    'Destination  Gateway  Flags  Netif\ndefault      192.168.1.1  UGScg  en0\ndefault      fe80::1%en0  UGcg  en0\n',
  ],
])("the router is found in a routing table in the form of %s's", (_, table) => {
  expect(gatewaysIn(table)).toEqual(['192.168.1.1']);
});

test('the router is asked only for a public server, and only if the player has no other wish', () => {
  const at = (address: string) => ({ address, port: 27960 });
  const servers = ['198.51.100.1', '2001:db8::1', '192.168.1.5', '100.64.0.1', '127.0.0.1'];
  expect(servers.map((address) => mapsPortFor({}, at(address)))).toEqual([true, true, false, false, false]);
  for (const settings of [{ portMap: false }, { private: true }, { advertise: at('203.0.113.1') }]) {
    expect(mapsPortFor(settings, at(servers[0]))).toBe(false);
  }
});
