// Chooses among the copies of a file: by the server's lists of checksums, and then by the engine's search order.

import { join } from 'node:path';
import { checkName, gameFolders, looseFile, paksIn } from './folders';
import { type Entry, foldName } from './pk3';
import type { IndexedPk3, Pk3Index } from './pk3-index';
import { MapError, type MapRequest, type ServerFiles } from './types';

/** How Quake3e's `version` begins. It ranks loose files after the pk3s of all folders. */
const QUAKE3E = /^Q3 1\.32e/;

/** A loose file, or an entry in the pk3 at `path`. */
export interface Found {
  readonly path: string;
  readonly entry?: Entry;
}

interface Query {
  /** Folded. The first is the name in a pk3, and all are tried as loose files. */
  readonly names: readonly string[];
  /** Checksums of the pk3s that outrank all else, the best first. */
  readonly wanted: readonly number[];
  readonly looseLast: boolean;
}

interface Outcome {
  /** From the best of the wanted pk3s. The search ends there, so that the rest is then incomplete. */
  readonly listed?: Found;
  /** In the engine's order. */
  readonly copies: Found[];
  /** The checksums of all pk3s that were met. */
  readonly met: Map<number, Found | undefined>;
  readonly unreadable: string[];
}

interface Listing {
  readonly paks: readonly string[];
  readonly files: ReadonlyMap<string, IndexedPk3>;
}

/** A pk3, with the file or without it, or a loose copy. */
interface Candidate {
  readonly found: Found | undefined;
  readonly checksums?: readonly number[];
}

/** Looks at each folder's pk3s once, however many files it is asked for. */
export class Search {
  private readonly listings = new Map<string, Listing>();

  constructor(
    private readonly roots: readonly string[],
    private readonly index: Pk3Index,
  ) {}

  async findMap(request: MapRequest): Promise<Found> {
    checkName(request.name, 'map name');
    const { paks, referencedPaks } = request;
    const folders = await gameFolders(request, this.roots);
    const names = [`maps/${request.name}.bsp`, `${request.name}.bsp`].map(foldName);
    const query = { names, wanted: [...paks, ...referencedPaks], looseLast: runsQuake3e(request) };
    const { listed, copies, met, unreadable } = await this.run(folders, query);

    // Both engines list the pk3 that their map came from. If we have all on the list and none holds it, it was loose.
    const wasLoose = referencedPaks.length > 0 && referencedPaks.every((checksum) => met.has(checksum));
    const found = listed ?? copies.find(({ entry }) => wasLoose && !entry) ?? copies.at(0);
    if (found) return found;
    const places = folders.join(', ') || `${this.roots.join(', ') || 'any folder'} (no game folder found)`;
    const skipped = unreadable.length > 0 ? `; could not read ${unreadable.join(', ')}` : '';
    throw new MapError(`maps/${request.name}.bsp is not in ${places}${skipped}`);
  }

  /** On a pure server a file must come from one of its pk3s, but a config file may also be loose. */
  async findFile(name: string, server: ServerFiles): Promise<(Found & { asOnServer: boolean }) | undefined> {
    checkName(name, 'file name');
    const isConfig = /\.cfg$/i.test(name);
    // Reading a config file does not put its pk3 among the referenced ones, so that list tells nothing about it.
    const wanted = server.paks.length > 0 || isConfig ? server.paks : server.referencedPaks;
    const query = { names: [foldName(name)], wanted, looseLast: runsQuake3e(server) };
    const { listed, copies, met } = await this.run(await gameFolders(server, this.roots), query);
    const found = listed ?? copies.find(({ entry }) => server.paks.length === 0 || (isConfig && !entry));
    if (!found) return undefined;
    const outranking = wanted.slice(
      0,
      wanted.findIndex((checksum) => met.get(checksum)),
    );
    const lacking = outranking.some((checksum) => !met.has(checksum) && server.referencedPaks.includes(checksum));
    return { ...found, asOnServer: listed !== undefined && !lacking };
  }

  private async run(folders: readonly string[], query: Query): Promise<Outcome> {
    const { wanted } = query;
    const copies: Found[] = [];
    const met = new Map<number, Found | undefined>();
    const unreadable: string[] = [];
    let best = 0;
    for await (const { found, checksums = [] } of this.candidates(folders, query, unreadable)) {
      if (found) copies.push(found);
      for (const checksum of checksums) met.set(checksum, met.get(checksum) ?? found);
      // The search may end once no pk3 that is still to come could outrank what it has.
      while (met.has(wanted[best]) && !met.get(wanted[best])) best++;
      if (met.has(wanted[best]) || (wanted.length === 0 && found)) break;
    }
    const listed = wanted.map((checksum) => met.get(checksum)).find((found) => found);
    return { listed, copies, met, unreadable };
  }

  private async *candidates(folders: readonly string[], query: Query, unreadable: string[]): AsyncGenerator<Candidate> {
    const { names, looseLast } = query;
    for (const folder of folders) {
      if (!looseLast) yield* looseCopies(folder, names);
      yield* this.paks(folder, names[0], unreadable);
    }
    if (looseLast) for (const folder of folders) yield* looseCopies(folder, names);
  }

  private async *paks(folder: string, name: string, unreadable: string[]): AsyncGenerator<Candidate> {
    const { paks, files } = this.listings.get(folder) ?? (await this.list(folder));
    for (const pak of paks) {
      const path = join(folder, pak);
      if (/dir$/i.test(pak)) {
        yield* looseCopies(path, [name]);
        continue;
      }
      const pk3 = await files.get(pak)?.lookUp(name);
      if (pk3) yield { found: pk3.entry && { path, entry: pk3.entry }, checksums: pk3.checksums };
      else unreadable.push(path);
    }
  }

  private async list(folder: string): Promise<Listing> {
    const paks = await paksIn(folder);
    const listing = { paks, files: await this.index.refresh(folder, paks) };
    this.listings.set(folder, listing);
    return listing;
  }
}

const runsQuake3e = ({ version = '' }: ServerFiles): boolean => QUAKE3E.test(version);

async function* looseCopies(folder: string, names: readonly string[]): AsyncGenerator<Candidate> {
  for (const name of names) {
    const path = await looseFile(folder, name);
    if (path !== undefined) yield { found: { path } };
  }
}
