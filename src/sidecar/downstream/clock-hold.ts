import { Configstring, configstringCommands, type Configstrings, infoGet, infoSet, Limit } from '../../q3proto';

/** Frame times are whole milliseconds, so this changes none that is shorter than ten seconds. */
const HELD_TIMESCALE = '1.0001';
/** The server may add configstrings while ours is the longer one. */
const SPARE_CHARS = 2000;
/** The game is dropped when over 64 commands wait to be run, so ours keep away from a burst of the server's. */
const BURST = 16;

/**
 * The game nudges its clock by +1 or -2 ms in every frame that brings a snapshot. At one snapshot a frame no usercmd
 * would have its true length, and jumps would change in height. The engine leaves its clock alone while `timescale` is
 * not exactly 1, and takes that cvar from systeminfo. So we send the game, and only the game, a systeminfo of our own.
 */
export class ClockHold {
  private everSent = false;
  private owesSysteminfo = false;
  /** Of the server's commands. It halves with each message. */
  private recentCommands = 0;
  held = false;

  /** `configstrings` are the server's, as far as they have been passed on to the game. */
  constructor(
    private readonly configstrings: Configstrings,
    private readonly queueCommand: (text: string) => void,
  ) {}

  get possible(): boolean {
    return this.obstacle === undefined;
  }

  /** What the server does that keeps us from holding the clock. */
  get obstacle(): string | undefined {
    if (Number(infoGet(this.systeminfo, 'timescale')) !== 1) return 'it has a timescale of its own';
    const fits =
      this.systeminfo.length + HELD_TIMESCALE.length < Limit.bigStringChars - 16 &&
      this.configstrings.usedChars + SPARE_CHARS < Limit.gamestateChars;
    return fits ? undefined : 'its configstrings are nearly full';
  }

  /** It may have to wait, so the caller asks again with each snapshot. */
  set(held: boolean): void {
    // Our command must not come between the pieces of one of the server's.
    if (held === this.held || this.configstrings.assembling || this.recentCommands >= BURST) return;
    if (held && !this.possible) return;
    this.send(held ? infoSet(this.systeminfo, 'timescale', HELD_TIMESCALE) : this.systeminfo);
    this.held = held;
  }

  noteServerMessage(commands: number): void {
    this.recentCommands = (this.recentCommands >> 1) + commands;
  }

  /** The server's own systeminfo has replaced ours. */
  noteSysteminfo(): void {
    this.held = false;
  }

  noteGamestate(): void {
    this.owesSysteminfo = this.everSent;
  }

  /**
   * Commands that the game had not run before a gamestate run after it, and one of ours would bring back the old
   * serverId. The new systeminfo must follow it, but only once the game has shown that it got the gamestate.
   */
  noteGamestateArrived(): void {
    if (!this.owesSysteminfo || this.configstrings.assembling) return;
    this.owesSysteminfo = false;
    this.send(this.systeminfo);
    this.held = false;
  }

  private get systeminfo(): string {
    return this.configstrings.get(Configstring.SYSTEMINFO);
  }

  private send(systeminfo: string): void {
    this.everSent = true;
    for (const text of configstringCommands(Configstring.SYSTEMINFO, systeminfo)) this.queueCommand(text);
  }
}
