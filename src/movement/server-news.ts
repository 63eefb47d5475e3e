import { Configstrings, type Gamestate, Limit } from '../q3proto';

const SETS_CONFIGSTRING = /^(cs|bcs[012]) /;

/** What the server has said since the gamestate, kept for a mod's code, which loads later and runs seldom. */
export class ServerNews {
  readonly configstrings = new Configstrings();
  /** Counts all that may change a mod's settings. */
  changes = 0;
  private commands: string[] = [];

  constructor(gamestate: Gamestate) {
    this.configstrings.reset(gamestate);
  }

  add(command: string): void {
    const index = this.configstrings.apply(command);
    if (index !== undefined || command.startsWith('map_restart')) this.changes++;
    if (SETS_CONFIGSTRING.test(command)) return;
    this.commands.push(command);
    if (this.commands.length > Limit.reliableRing) this.forgetOne();
  }

  /** Those since the last call, but for configstrings. */
  takeCommands(): string[] {
    return this.commands.splice(0);
  }

  /** The oldest that a later one of its kind follows, so that chat and scores cannot push out a mod's settings. */
  private forgetOne(): void {
    const kinds = this.commands.map((command) => command.split(' ', 1)[0]);
    const repeated = kinds.findIndex((kind, i) => kinds.includes(kind, i + 1));
    this.commands.splice(Math.max(repeated, 0), 1);
  }
}
