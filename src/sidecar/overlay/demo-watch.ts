import { atoi, type ClientMessage } from '../../q3proto';
import type { UserinfoReader } from '../upstream/userinfo';

/** Tells whether the playerstates that the game gets will be watched as they are, and not only predicted from. */
export class DemoWatch {
  /** Nothing shows that a recording has stopped, and one goes on across maps. */
  private hasRecorded = false;
  private tookDeltas = false;

  constructor(private readonly userinfo: UserinfoReader) {}

  /** `setu cg_nopredict 1` puts that setting where we can see it. */
  get showsPlayerstates(): boolean {
    return this.hasRecorded || atoi(this.userinfo.get('cg_nopredict')) !== 0;
  }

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
