import type { GameMap, MapRequest } from '../bsp';
import type { Endpoint } from '../common';
import type { Output, Sidecar, SidecarEvent, SidecarOptions } from '../sidecar';
import { CheckedSidecar } from '../rules';
import { type EventLoop, Timer } from './event-loop';
import type { ProcessClock } from './process-clock';

const MAP_LOAD_MS = 100;

export interface DriverOptions extends Partial<Omit<SidecarOptions, 'server' | 'random'>> {
  /** Timers ring only at multiples of this. Default 1; Windows has 15.6. */
  readonly timerMs?: number;
  /** What the sidecar finds on its disk under a map's name. By default the server's map. */
  readonly findMap?: (name: string) => GameMap | undefined;
  /** Makes the core, in place of one that the rules checker watches. */
  readonly core?: (options: SidecarOptions) => Sidecar;
}

export interface DriverWiring {
  readonly loop: EventLoop;
  readonly clock: ProcessClock;
  /** Comes some time before `findMap`, for a map that has to be read first. */
  readonly needMap?: (request: MapRequest) => void;
  readonly findMap: (name: string) => GameMap | undefined;
  readonly toGame: (datagram: Buffer) => void;
  readonly toServer: (datagram: Buffer) => void;
  readonly toPeer: (datagram: Buffer, to: Endpoint) => void;
  readonly report: (event: SidecarEvent) => void;
  readonly problem: (text: string) => void;
}

/** What the socket shell is to a real sidecar: it gives the core its datagrams, its timer and its maps. */
export class VirtualDriver {
  readonly core: Sidecar;
  private readonly timer: Timer;
  private ended = false;
  private asleepUntil = 0;

  constructor(
    private readonly options: SidecarOptions & DriverOptions,
    private readonly wiring: DriverWiring,
  ) {
    const { loop, problem } = wiring;
    this.timer = new Timer(loop, () => this.act((now) => this.core.tick(now)));
    this.core =
      options.core?.(options) ??
      new CheckedSidecar(options, ({ rule, detail }) => problem(`broke the rule ${rule}: ${detail}`));
  }

  fromGame(datagram: Buffer): void {
    this.act((now) => this.core.fromGame(datagram, now));
  }

  fromServer(datagram: Buffer): void {
    this.act((now) => this.core.fromServer(datagram, now));
  }

  fromPeer(datagram: Buffer, from: Endpoint): void {
    this.act((now) => {
      const refusal = this.core.fromPeer(datagram, from, now);
      if (refusal !== undefined) this.core.counters.drop('mesh', refusal);
    });
  }

  sleepUntil(time: number): void {
    this.asleepUntil = time;
    this.timer.set(time);
  }

  /** As on Ctrl-C. */
  close(): void {
    this.act((now) => this.core.close(now));
    this.kill();
  }

  kill(): void {
    this.ended = true;
  }

  private carryOut(output: Output): void {
    const { loop, toGame, toServer, toPeer, report } = this.wiring;
    if (output.kind === 'to-game') toGame(output.datagram);
    else if (output.kind === 'to-server') toServer(output.datagram);
    else if (output.kind === 'to-peer') toPeer(output.datagram, output.to);
    else if (output.kind === 'event') report(output.event);
    else if (output.kind === 'need-map') {
      const { request } = output;
      this.wiring.needMap?.(request);
      const { findMap = this.wiring.findMap } = this.options;
      loop.at(loop.now + MAP_LOAD_MS, () =>
        this.act((now) => this.core.mapLoaded(request, findMap(request.name), now)),
      );
    }
  }

  private act(call: (now: number) => void): void {
    if (this.ended) return;
    const { clock, loop, problem } = this.wiring;
    if (loop.now < this.asleepUntil) return loop.at(this.asleepUntil, () => this.act(call));
    try {
      call(clock.now);
      for (let output = this.core.poll(); output; output = this.core.poll()) this.carryOut(output);
    } catch (error) {
      problem(`its sidecar threw ${error instanceof Error ? error.stack : String(error)}`);
    }
    const { deadline } = this.core;
    if (deadline === undefined || deadline === Infinity) return this.timer.set(undefined);
    const { timerMs = 1 } = this.options;
    const step = Math.max(Math.ceil(deadline / timerMs), Math.floor(clock.now / timerMs) + 1);
    this.timer.set(clock.when(step * timerMs));
  }
}
