import type { MapRequest, ServerFiles } from '../bsp';
import type { Endpoint } from '../common';
import type { Joining, LoadedCgame } from '../qvm';
import { lineForPlayer } from './console/print';
import type { SidecarEvent } from './events';
import type { Choices } from './options';

/** Asks for the `cgame.qvm` that the game runs on this server, started for this gamestate. */
export interface ModRequest {
  readonly server: ServerFiles;
  readonly joining: Joining;
}

/** Undefined if there is no such file. */
export type ModAnswer = LoadedCgame | { readonly failure: string } | undefined;

/** What a sidecar wants of its shell. */
export type Output =
  | { readonly kind: 'to-game'; readonly datagram: Buffer }
  | { readonly kind: 'to-server'; readonly datagram: Buffer }
  /** `hops` is the IP time to live, where the datagram is not meant to arrive. */
  | { readonly kind: 'to-peer'; readonly datagram: Buffer; readonly to: Endpoint; readonly hops: number | undefined }
  /** To be answered, at any later time, by `Sidecar.mapLoaded` with the same request. */
  | { readonly kind: 'need-map'; readonly request: MapRequest }
  /** The same, by `Sidecar.modLoaded`. Until then only the built-in physics predict. */
  | { readonly kind: 'need-mod'; readonly request: ModRequest }
  /** Our public address may have changed. If it has, call `Sidecar.setMeshAddresses` at any later time. */
  | { readonly kind: 'suspect-mapping' }
  /** The player has made these in the game's console. They hold here already, and should on later servers. */
  | { readonly kind: 'chosen'; readonly choices: Partial<Choices> }
  /** The player has typed `/q3mesh connect`, and this address, which may be any text. */
  | { readonly kind: 'move'; readonly address: string }
  /** The outcome of `Sidecar.join`. `failure` is a clause, safe to print. */
  | { readonly kind: 'joined'; readonly failure: string | undefined }
  | { readonly kind: 'event'; readonly event: SidecarEvent };

/** The parts of a sidecar put their output here, and `Sidecar.poll` takes it out in the same order. */
export class Outbox {
  private readonly waiting: Output[] = [];

  /** The datagrams to the server that have not been taken yet. */
  get forServer(): Buffer[] {
    return this.waiting.flatMap((output) => (output.kind === 'to-server' ? [output.datagram] : []));
  }

  add(output: Output): void {
    this.waiting.push(output);
  }

  toGame(datagram: Buffer): void {
    this.add({ kind: 'to-game', datagram });
  }

  toServer(datagram: Buffer): void {
    this.add({ kind: 'to-server', datagram });
  }

  /** In the game's console. */
  tellPlayer(text: string): void {
    this.toGame(lineForPlayer(text));
  }

  report(event: SidecarEvent): void {
    this.add({ kind: 'event', event });
  }

  take(): Output | undefined {
    return this.waiting.shift();
  }
}
