import { Configstring, Configstrings, infoSet, printable, type ReliableCommand, type ServerMessage } from '../q3proto';
import type { Report } from './violation';

const SYSTEMINFO = `cs ${Configstring.SYSTEMINFO} `;
const nameOf = (text: string): string => text.split(/\s/, 1)[0];

/** One direction of one leg: each command once, however often it was repeated. */
export class NewCommands {
  newest = 0;

  of(commands: readonly ReliableCommand[]): string[] {
    const texts = commands.filter(({ number }) => number > this.newest).map(({ text }) => text);
    this.newest = Math.max(this.newest, commands.at(-1)?.number ?? 0);
    return texts;
  }
}

/** Server commands by what they mean: a configstring in pieces counts as one `cs`, when its last piece comes. */
export class ServerCommands {
  private readonly fresh = new NewCommands();
  readonly configstrings = new Configstrings();

  of({ commands, gamestate }: ServerMessage): string[] {
    const texts = this.fresh.of(commands).flatMap((text) => {
      const index = this.configstrings.apply(text);
      if (index !== undefined) return `cs ${index} ${this.configstrings.get(index)}`;
      return /^bcs[012] /.test(text) ? [] : text;
    });
    if (gamestate) {
      this.configstrings.reset(gamestate);
      this.fresh.newest = gamestate.serverCommandSequence;
    }
    return texts;
  }
}

/** Commands that have reached the sidecar and must leave it, once and in order. */
export class CommandLine {
  private waiting: string[] = [];

  constructor(
    private readonly from: 'server' | 'client',
    private readonly report: Report,
  ) {}

  expect(text: string): void {
    this.waiting.push(text);
  }

  /** `mayBeOwn`: the sidecar is allowed to say this by itself. Returns whether it was passed on instead. */
  see(text: string, mayBeOwn: boolean): boolean {
    const place = this.waiting.indexOf(text);
    if (place !== 0 && (mayBeOwn || nameOf(text) === 'disconnect')) return false;
    if (place < 0) this.report(`${this.from}-command-added`, printable(nameOf(text)));
    else {
      this.lose(place);
      this.waiting.shift();
    }
    return place >= 0;
  }

  settle(): void {
    this.lose(this.waiting.length);
  }

  private lose(count: number): void {
    for (const text of this.waiting.splice(0, count)) this.report(`${this.from}-command-lost`, printable(nameOf(text)));
  }
}

export const systeminfoIn = (command: string): string | undefined =>
  command.startsWith(SYSTEMINFO) ? command.slice(SYSTEMINFO.length) : undefined;

export const differInTimescaleAlone = (a: string, b: string): boolean =>
  infoSet(a, 'timescale', '') === infoSet(b, 'timescale', '');
