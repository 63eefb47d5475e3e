import { createHmac, timingSafeEqual } from 'node:crypto';
import { type Endpoint, formatEndpoint } from '../common';
import { COOKIE_BYTES } from '../mesh/relay-packets';

/** A cookie is good in its own period and the next. */
const PERIOD_MS = 30_000;

/** Whoever repeats a cookie receives at the address that it was sent to. Checking that takes no memory. */
export class Cookies {
  constructor(private readonly secret: Buffer) {}

  for(endpoint: Endpoint, now: number): Buffer {
    return createHmac('sha256', this.secret)
      .update(`${Math.floor(now / PERIOD_MS)} ${formatEndpoint(endpoint)}`)
      .digest()
      .subarray(0, COOKIE_BYTES);
  }

  proves(cookie: Buffer, endpoint: Endpoint, now: number): boolean {
    return [now, now - PERIOD_MS].some((time) => timingSafeEqual(cookie, this.for(endpoint, time)));
  }
}
