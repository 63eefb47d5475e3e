export interface Endpoint {
  /** A numeric IPv4 or IPv6 address. */
  readonly address: string;
  readonly port: number;
}

export function sameEndpoint(a: Endpoint, b: Endpoint | undefined): boolean {
  return a.port === b?.port && a.address === b.address;
}

export function formatEndpoint({ address, port }: Endpoint): string {
  return address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
}
