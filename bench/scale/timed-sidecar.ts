import type { Endpoint } from '../../dist/mesh';
import { Sidecar } from '../../dist/sidecar';

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** A core that adds up the CPU time of its calls. */
export class TimedSidecar extends Sidecar {
  cpuMs = 0;

  override fromClient(datagram: Buffer, now: number): void {
    this.cpuMs -= cpuMs();
    super.fromClient(datagram, now);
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

  override tick(now: number): void {
    this.cpuMs -= cpuMs();
    super.tick(now);
    this.cpuMs += cpuMs();
  }
}
