import { type Endpoint, formatEndpoint } from '../common';

/** A link that flaps, or a firewall that drops some packets, must not fill the log. */
const QUIET_MS = 10_000;
const NO_ROUTE = ['ENETUNREACH', 'EHOSTUNREACH', 'ENETDOWN', 'EHOSTDOWN', 'EADDRNOTAVAIL'];
const FORBIDDEN = ['EPERM', 'EACCES'];

/** A sentence for the error code of a failed send. */
export function cannotSend(server: Endpoint, code: string): string {
  const at = formatEndpoint(server);
  if (NO_ROUTE.includes(code)) return `There is no route to the server ${at} (${code}).`;
  const who = FORBIDDEN.includes(code) ? 'A firewall or a route on this machine refuses' : 'This machine fails';
  return `${who} to send to the server ${at} (${code}).`;
}

export interface RouteObserver {
  lost(code: string): void;
  /** Only after `lost`. */
  back(): void;
}

/** Turns the outcome of each send into the start and the end of an outage. */
export class RouteWatch {
  private down = false;
  private lostAt = -Infinity;

  constructor(private readonly observer: RouteObserver) {}

  failed(code: string, now: number): void {
    if (this.down || now - this.lostAt < QUIET_MS) return;
    this.down = true;
    this.lostAt = now;
    this.observer.lost(code);
  }

  sent(): void {
    if (!this.down) return;
    this.down = false;
    this.observer.back();
  }
}
