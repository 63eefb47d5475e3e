import { isIP } from 'node:net';
import { type Endpoint, formatEndpoint } from '../common';
import type { VersionedFile } from '../settings';

/** Below the games' own ports and those that systems hand out. */
export const ALIAS_PORTS = { first: 21_000, count: 6000 };
export const MAX_REMEMBERED = 1536;

export interface AliasEntry {
  readonly server: Endpoint;
  readonly port: number;
  /** The player has been there, which outlasts a server that was only seen in a list. */
  readonly joined: boolean;
}

const isPort = (value: unknown): value is number =>
  Number.isInteger(value) && (value as number) > 0 && (value as number) < 65_536;

function isEntry(value: unknown): value is AliasEntry {
  const { server, port } = (value ?? {}) as Partial<AliasEntry>;
  return isPort(port) && isPort(server?.port) && typeof server.address === 'string' && isIP(server.address) !== 0;
}

/** Which of our ports stands for which server, from one run to the next: the game keeps them as its favourites. */
export class AliasTable {
  /** By server, the one that was used longest ago first. */
  private readonly entries = new Map<string, AliasEntry>();
  private readonly ports = new Set<number>();
  /** Ports are handed out in turn, so that one which was forgotten rests for long. */
  private turn = 0;

  /** Throws with the cause if the file cannot be read. Without a file nothing outlasts this run. */
  constructor(private readonly file: VersionedFile | undefined) {
    const { turn, aliases = [] } = file?.read() ?? {};
    if (!Array.isArray(aliases) || !aliases.every(isEntry)) throw file!.fault('is damaged');
    if (Number.isInteger(turn)) this.turn = Math.abs(turn as number) % ALIAS_PORTS.count;
    for (const entry of aliases) this.remember(entry);
  }

  get all(): AliasEntry[] {
    return [...this.entries.values()];
  }

  get(server: Endpoint): AliasEntry | undefined {
    return this.entries.get(formatEndpoint(server));
  }

  /** One that no remembered server has. Without the file nobody knows which those are, so the system chooses. */
  nextPort(): number {
    if (!this.file) return 0;
    for (;;) {
      const port = ALIAS_PORTS.first + this.turn;
      this.turn = (this.turn + 1) % ALIAS_PORTS.count;
      if (!this.ports.has(port)) return port;
    }
  }

  /** A server keeps its port, and a port its server. Returns the entry that had to make room. */
  remember({ server, port, joined }: AliasEntry): AliasEntry | undefined {
    const key = formatEndpoint(server);
    const known = this.entries.get(key);
    if (!known && this.ports.has(port)) return undefined;
    this.entries.delete(key);
    this.entries.set(key, { server, port: known?.port ?? port, joined: joined || (known?.joined ?? false) });
    this.ports.add(known?.port ?? port);
    if (this.entries.size <= MAX_REMEMBERED) return undefined;

    const { all } = this;
    const oldest = all.find((entry) => !entry.joined) ?? all[0];
    this.entries.delete(formatEndpoint(oldest.server));
    this.ports.delete(oldest.port);
    return oldest;
  }

  /** Throws with the cause. It takes in what another q3mesh has saved meanwhile, as far as there is room. */
  catchUp(): void {
    for (const entry of new AliasTable(this.file).all) {
      if (!this.get(entry.server) && this.entries.size < MAX_REMEMBERED) this.remember(entry);
    }
  }

  /** Throws with the cause. */
  save(): void {
    this.catchUp();
    this.file?.update({ turn: this.turn, aliases: this.all });
  }
}
