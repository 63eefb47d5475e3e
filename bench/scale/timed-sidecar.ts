import type { Endpoint } from '../../src/common';
import { type Output, Sidecar } from '../../src/sidecar';

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** A core that adds up the CPU time of its calls. */
export class TimedSidecar extends Sidecar {
  cpuMs = 0;

  override fromGame(datagram: Buffer, now: number): boolean {
    return this.timed(() => super.fromGame(datagram, now));
  }

  override fromServer(datagram: Buffer, now: number): void {
    this.timed(() => super.fromServer(datagram, now));
  }

  override fromPeer(datagram: Buffer, from: Endpoint, now: number): string | undefined {
    return this.timed(() => super.fromPeer(datagram, from, now));
  }

  override poll(): Output | undefined {
    return this.timed(() => super.poll());
  }

  override tick(now: number): void {
    this.timed(() => super.tick(now));
  }

  private timed<T>(call: () => T): T {
    this.cpuMs -= cpuMs();
    const result = call();
    this.cpuMs += cpuMs();
    return result;
  }
}
