import type { Endpoint } from '../../src/common';
import { type Output, Sidecar } from '../../dist/sidecar';

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** A core that adds up the CPU time of its calls. */
export class TimedSidecar extends Sidecar {
  cpuMs = 0;

  override fromGame(datagram: Buffer, now: number): void {
    this.cpuMs -= cpuMs();
    super.fromGame(datagram, now);
    this.cpuMs += cpuMs();
  }

  override fromServer(datagram: Buffer, now: number): void {
    this.cpuMs -= cpuMs();
    super.fromServer(datagram, now);
    this.cpuMs += cpuMs();
  }

  override fromPeer(datagram: Buffer, from: Endpoint, now: number): string | undefined {
    this.cpuMs -= cpuMs();
    const refusal = super.fromPeer(datagram, from, now);
    this.cpuMs += cpuMs();
    return refusal;
  }

  override poll(): Output | undefined {
    this.cpuMs -= cpuMs();
    const output = super.poll();
    this.cpuMs += cpuMs();
    return output;
  }

  override tick(now: number): void {
    this.cpuMs -= cpuMs();
    super.tick(now);
    this.cpuMs += cpuMs();
  }
}
