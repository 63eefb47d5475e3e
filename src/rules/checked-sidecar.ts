import { type Datagram, type Observation, type ObservedConnection, Observer } from '../capture';
import { isConnectionless } from '../q3proto';
import { type Output, Sidecar, type SidecarOptions } from '../sidecar';
import { RuleChecker } from './checker';
import type { Violation } from './violation';

/** An observer tells directions apart by their endpoints. Any two will do. */
const CLIENT = { address: '127.0.0.1', port: 1 };
const SERVER = { address: '127.0.0.1', port: 2 };

const up = (payload: Buffer, timeMs: number): Datagram => ({ timeMs, from: CLIENT, to: SERVER, payload });
const down = (payload: Buffer, timeMs: number): Datagram => ({ timeMs, from: SERVER, to: CLIENT, payload });

/** Decodes both legs of one sidecar for a checker, and takes a new checker whenever the game connects anew. */
class Taps {
  now = 0;
  private readonly gameLeg = new Observer();
  private readonly serverLeg = new Observer();
  private connection: ObservedConnection | undefined;
  private checker: RuleChecker | undefined;

  constructor(private readonly onViolation: (violation: Violation) => void) {}

  fromGame(datagram: Buffer): void {
    const seen = this.gameLeg.see(up(datagram, this.now));
    if (seen?.kind !== 'client') return;
    if (seen.connection !== this.connection) {
      this.connection = seen.connection;
      this.checker = new RuleChecker(this.onViolation, seen.connection.userinfo);
    }
    this.checker?.fromGame(seen.message);
  }

  toServer(datagram: Buffer): void {
    const seen = this.serverLeg.see(up(datagram, this.now));
    if (seen?.kind === 'client') this.checker?.toServer(seen.message);
  }

  fromServer(datagram: Buffer): void {
    // Until the game has spoken no sidecar knows the framing, and the server repeats all that matters.
    if (!this.checker && !isConnectionless(datagram)) return;
    const seen = this.serverLeg.see(down(datagram, this.now));
    if (seen?.kind === 'server') this.checker?.fromServer(seen.message);
  }

  toGame(datagram: Buffer): void {
    const seen = this.gameLeg.see(down(datagram, this.now));
    if (seen?.kind === 'server') this.checker?.toGame(seen.message);
    // The game has given up the connection before, and is owed nothing of it.
    if (isNewAdmission(seen)) this.checker = undefined;
  }

  finish(): void {
    this.checker?.finish();
    this.checker = undefined;
  }
}

const isNewAdmission = (seen: Observation | undefined): boolean =>
  seen?.kind === 'connectionless' && seen.packet.command === 'connectresponse';

/** A sidecar whose datagrams are held against the rules. `close` also reports what it still owed. */
export class CheckedSidecar extends Sidecar {
  private readonly taps: Taps;
  private closed = false;

  constructor(options: SidecarOptions, onViolation: (violation: Violation) => void) {
    super(options);
    this.taps = new Taps(onViolation);
  }

  override poll(): Output | undefined {
    const output = super.poll();
    if (output?.kind === 'to-game') this.taps.toGame(output.datagram);
    if (output?.kind === 'to-server') this.taps.toServer(output.datagram);
    if (!output && this.closed) this.taps.finish();
    return output;
  }

  override fromGame(datagram: Buffer, now: number): boolean {
    this.taps.now = now;
    this.taps.fromGame(datagram);
    return super.fromGame(datagram, now);
  }

  override fromServer(datagram: Buffer, now: number): void {
    this.taps.now = now;
    this.taps.fromServer(datagram);
    super.fromServer(datagram, now);
  }

  override close(now: number): void {
    super.close(now);
    this.closed = true;
  }
}
