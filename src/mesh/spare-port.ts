import { BoundedMap, type Endpoint, formatEndpoint } from '../common';

/**
 * Once a router's change has spoilt our port, we show a spare one in the token. This says which of the two a datagram
 * leaves from: links that still work stay where they are, and whoever we punch for from now on meets the spare.
 */
export class SparePortUsers {
  private readonly users = new BoundedMap<string, true>(1024);

  /** Only an opener has `hops`. */
  sendsFromSpare(to: Endpoint, hops: number | undefined): boolean {
    if (hops) this.heard(to, true);
    return this.users.has(formatEndpoint(to));
  }

  heard(from: Endpoint, atSpare: boolean): void {
    if (atSpare) this.users.set(formatEndpoint(from), true);
    else this.users.delete(formatEndpoint(from));
  }
}
