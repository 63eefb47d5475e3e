import type { Endpoint } from '../common';

const portsOf = (from: Endpoint, to: Endpoint): number => (from.port << 16) | to.port;

/** A value for each direction between two endpoints. Unlike a map by `flowKey`, a look-up builds no string. */
export class FlowMap<Value> {
  private readonly bySource = new Map<string, Map<string, Map<number, Value>>>();

  get(from: Endpoint, to: Endpoint): Value | undefined {
    return this.bySource.get(from.address)?.get(to.address)?.get(portsOf(from, to));
  }

  set(from: Endpoint, to: Endpoint, value: Value): void {
    const byDestination = this.bySource.get(from.address) ?? new Map<string, Map<number, Value>>();
    const byPorts = byDestination.get(to.address) ?? new Map<number, Value>();
    this.bySource.set(from.address, byDestination.set(to.address, byPorts.set(portsOf(from, to), value)));
  }

  deleteWhere(matches: (value: Value) => boolean): void {
    for (const [source, byDestination] of this.bySource) {
      for (const [destination, byPorts] of byDestination) {
        for (const [ports, value] of byPorts) if (matches(value)) byPorts.delete(ports);
        if (byPorts.size === 0) byDestination.delete(destination);
      }
      if (byDestination.size === 0) this.bySource.delete(source);
    }
  }
}
