import { EMPTY_USERCMD, Limit, tokenize } from '../../q3proto';
import { Cost } from '../limits';
import { writeGamestate, writeSnapshot, writeUsercmd } from '../structs';
import type { FrameInput } from '../types';
import type { Answers } from './calls';

/** Two steps of the longest `pmove_msec`, so that the mod finds something to predict. */
const PREDICTED_MS = 66;

/** More than one frame can bring. */
const KEPT_COMMANDS = 2 * Limit.configstrings;

interface Command {
  readonly text: string;
  readonly sets?: readonly [index: number, text: string];
}

/**
 * The engine's client, as the mod sees it. Frames are run only for what the mod learns in them, so it is told a story
 * without gaps: snapshots and commands are numbered as they are handed in, and each frame has one idle usercmd.
 */
export class ClientState {
  time = 0;
  private snapshot: FrameInput['snapshot'] | undefined;
  private frames = 0;
  /** By number, until they are fetched. */
  private readonly commands = new Map<number, Command>();
  private commandSequence = 0;
  private words: readonly string[] = [];
  /** As they will be once the mod has fetched its commands. */
  private readonly announced: string[];

  /** The mod sees a configstring change when it fetches the command that does it. */
  constructor(readonly configstrings: string[]) {
    this.announced = [...configstrings];
  }

  readonly answers: Answers = {
    MILLISECONDS: () => this.time,
    GETGAMESTATE: (machine) => writeGamestate(machine.memory, machine.int(0), this.configstrings),
    GETCURRENTSNAPSHOTNUMBER: (machine) => {
      machine.memory.setInt(machine.int(0), this.frames);
      machine.memory.setInt(machine.int(1), this.snapshot?.serverTime ?? 0);
    },
    GETSNAPSHOT: (machine) => {
      if (!this.snapshot || machine.int(0) !== this.frames) return 0;
      writeSnapshot(machine.memory, machine.int(1), this.snapshot, this.commandSequence);
      return 1;
    },
    GETSERVERCOMMAND: (machine) => {
      const command = this.commands.get(machine.int(0));
      if (!command) return 0;
      this.commands.delete(machine.int(0));
      const { text, sets } = command;
      machine.memory.burn(text.length * Cost.byteOfText * 8);
      if (sets) this.configstrings[sets[0]] = sets[1];
      this.words = sets ? ['cs', String(sets[0]), sets[1]] : tokenize(text);
      return 1;
    },
    ARGC: () => this.words.length,
    ARGV: (machine) => machine.memory.setText(machine.int(1), machine.int(2), this.words[machine.int(0)] ?? ''),
    ARGS: (machine) => {
      const text = this.words.slice(1).join(' ');
      machine.memory.burn(text.length * Cost.byteOfText);
      machine.memory.setText(machine.int(0), machine.int(1), text);
    },
    GETCURRENTCMDNUMBER: () => this.usercmdNumber,
    GETUSERCMD: (machine) => {
      const serverTime = machine.int(0) === this.usercmdNumber ? this.time : 0;
      const weapon = this.snapshot?.ps.weapon ?? 0;
      writeUsercmd(machine.memory, machine.int(1), { ...EMPTY_USERCMD, serverTime, weapon });
      return 1;
    },
  };

  beginFrame({ snapshot, configstrings, commands }: FrameInput): void {
    const changes: Command[] = [];
    this.announced.forEach((old, index) => {
      const text = (this.announced[index] = configstrings.get(index));
      if (text !== old) changes.push({ text, sets: [index, text] });
    });
    for (const command of [...changes, ...commands.map((text) => ({ text }))]) {
      this.commands.set(++this.commandSequence, command);
      this.commands.delete(this.commandSequence - KEPT_COMMANDS);
    }
    this.snapshot = snapshot;
    this.frames++;
    this.time = Math.max(this.time, snapshot.serverTime, snapshot.ps.commandTime + PREDICTED_MS);
  }

  /** A mod looks a whole ring back. */
  private get usercmdNumber(): number {
    return Limit.usercmdRing + this.frames;
  }
}
