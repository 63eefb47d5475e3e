import type { ClientMessage } from '../q3proto';

/** Tells whether the game may be recording a demo. */
export class DemoWatch {
  /** Nothing shows that a recording has stopped, and one goes on across maps and changes of server. */
  hasRecorded = false;
  private tookDeltas = false;

  /** A demo must begin with a whole snapshot. Else the game asks for one only after a gamestate, or a loss. */
  noteGamePacket({ usercmds, noDelta }: ClientMessage): void {
    if (usercmds.length === 0) return;
    this.hasRecorded ||= noDelta && this.tookDeltas;
    this.tookDeltas = !noDelta;
  }

  noteGamestate(): void {
    this.tookDeltas = false;
  }
}
