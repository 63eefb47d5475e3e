import { Configstring, configstringCommands, type Configstrings, infoGet, infoSet, Limit } from '../../q3proto';
import type { ClockObstacle } from '../timeline/timeline';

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
  /** Asked for several times in each frame. */
  private lastRead = { systeminfo: '', scalesTime: true };

  /** `configstrings` are the server's, as far as they have been passed on to the game. */
  constructor(private readonly configstrings: Configstrings) {}

  /** What the server does that keeps us from holding the clock. */
  get obstacle(): ClockObstacle | undefined {
    const { systeminfo } = this;
    if (systeminfo !== this.lastRead.systeminfo)
      this.lastRead = { systeminfo, scalesTime: Number(infoGet(systeminfo, 'timescale')) !== 1 };
    if (this.lastRead.scalesTime) return 'timescale';
    const fits =
      systeminfo.length + HELD_TIMESCALE.length < Limit.bigStringChars - 16 &&
      this.configstrings.usedChars + SPARE_CHARS < Limit.gamestateChars;
    return fits ? undefined : 'configstrings-full';
  }

  /** Returns the commands that do it, or none if it has to wait. */
  set(held: boolean): string[] {
    // Our command must not come between the pieces of one of the server's.
    if (held === this.held || this.configstrings.assembling || this.recentCommands >= BURST) return [];
    if (held && this.obstacle !== undefined) return [];
    this.held = held;
    return this.commandsFor(held ? infoSet(this.systeminfo, 'timescale', HELD_TIMESCALE) : this.systeminfo);
  }

  noteServerMessage(commands: number): void {
    this.recentCommands = (this.recentCommands >> 1) + commands;
  }

  /** The server's own systeminfo has replaced ours. */
  noteSysteminfo(): void {
    this.held = false;
  }

  expectStaleCommands(): void {
    this.everSent = true;
  }

  noteGamestate(): void {
    this.owesSysteminfo = this.everSent;
  }

  /**
   * Commands that the game had not run before a gamestate run after it, and one of ours would bring back the old
   * serverId. The new systeminfo must follow it, but only once the game has shown that it got the gamestate.
   */
  noteGamestateArrived(): string[] {
    if (!this.owesSysteminfo || this.configstrings.assembling) return [];
    this.owesSysteminfo = this.held = false;
    return this.commandsFor(this.systeminfo);
  }

  private get systeminfo(): string {
    return this.configstrings.get(Configstring.SYSTEMINFO);
  }

  private commandsFor(systeminfo: string): string[] {
    this.everSent = true;
    return configstringCommands(Configstring.SYSTEMINFO, systeminfo);
  }
}
