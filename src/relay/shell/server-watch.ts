import { type Endpoint, formatEndpoint } from '../../common';
import { askByRcon, askServer } from '../../host';
import { RELAY_KEY, relayPortOf, ServerSettings } from '../../profile';
import { atoi, infoGet } from '../../q3proto';
import { readPlayerList } from '../player-list';
import type { Admission } from '../seats';

/** The server answers one address about once a second, its admin's tools included, and logs each rcon. */
const ASK_MS = { usual: 15_000, soonest: 2000 };
/** A change of map silences a server for a moment. */
const MISSES_FOR_TROUBLE = 3;

export interface ServerObserver {
  admission(admission: Admission): void;
  /** Whether the list of players is of any use now, and whether somebody is waiting for a new one. */
  demand(): 'none' | 'usual' | 'urgent';
  log(level: 'info' | 'warn', message: string): void;
}

/** Keeps asking the game server how many slots it has, and with its rcon password, who plays. */
export class ServerWatch {
  /** Why the relay cannot do its job, as a sentence. */
  trouble: string | undefined = 'The server has not answered yet.';
  private misses = MISSES_FOR_TROUBLE;
  private askedAt = -Infinity;
  private slots = 0;
  private isNamed = false;
  private timer: NodeJS.Timeout | undefined;
  private lastNews: string | undefined;
  private closed = false;

  constructor(
    private readonly server: Endpoint,
    private readonly relayPort: number,
    private readonly password: string | undefined,
    private readonly observer: ServerObserver,
  ) {}

  /** Resolves after the first question. Rejects if the server refuses the password. */
  async start(): Promise<void> {
    await this.ask(true);
    this.schedule();
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
  }

  private schedule(): void {
    if (this.closed) return;
    const step = async (): Promise<void> => {
      const due = this.misses > 0 || performance.now() >= this.askedAt + ASK_MS.usual;
      if (due || this.observer.demand() === 'urgent') await this.ask(due);
    };
    this.timer = setTimeout(() => void step().finally(() => this.schedule()), ASK_MS.soonest);
  }

  private async ask(all: boolean): Promise<void> {
    const { server, password, observer } = this;
    const at = formatEndpoint(server);
    if (all) {
      this.askedAt = performance.now();
      const answer = await askServer(server);
      if (answer.info === undefined) return this.miss(answer.trouble);
      this.slots = atoi(infoGet(answer.info, 'sv_maxclients'));
      if (this.slots < 1) return this.miss(`The server ${at} does not say how many slots it has.`);
      this.isNamed = relayPortOf(ServerSettings.ofStatus(answer.info)) === this.relayPort;
    }

    let players: Admission['players'];
    if (password !== undefined) {
      const listed =
        this.misses === 0 && observer.demand() === 'none'
          ? new Map()
          : await askByRcon(server, password, 'status', readPlayerList);
      if (listed === undefined) return this.miss(`The server ${at} does not list its players.`);
      if (listed === 'refused') {
        const cause = `The server ${at} refuses the rcon password in Q3MESH_RCON_PASSWORD.`;
        if (!this.timer) throw new Error(cause);
        return this.miss(cause);
      }
      players = listed;
    }
    if (this.closed) return;
    observer.admission({ slots: this.slots, players });
    this.misses = 0;
    this.trouble = undefined;
    const news = this.isNamed
      ? `The server ${at} has ${this.slots} slots, and names this relay.`
      : `The server ${at} does not name this relay. In its console or configuration, say: sets ${RELAY_KEY} ${this.relayPort}`;
    if (news !== this.lastNews) observer.log(this.isNamed ? 'info' : 'warn', news);
    this.lastNews = news;
  }

  /** What the server said last still holds. */
  private miss(cause: string): void {
    if (++this.misses < MISSES_FOR_TROUBLE || cause === this.trouble || this.closed) return;
    this.trouble = cause;
    this.lastNews = undefined;
    this.observer.log('warn', cause);
  }
}
