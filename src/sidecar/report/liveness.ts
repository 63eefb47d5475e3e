import { type ClientMessage, PmType, type ServerMessage } from '../../q3proto';
import { isActive, isPlaying } from '../snapshots';
import { because, type Outlook } from './outlook';

/** A server is silent while it loads a map, and a game for far longer. */
const SILENT_MS = { server: 4000, game: 4000, loadingGame: 60_000 };
/** After a gap this long in our own running, nobody else is to blame for the silence. */
const OWN_STALL_MS = 2000;

/** Whether both ends of a connection are there, and what the player is doing. */
export class Liveness {
  /** Until the game has loaded the map, and sends usercmds. */
  gameLoads = true;
  private phase: 'loading' | 'intermission' | 'spectating' | 'playing' = 'loading';
  private heardAt: { server: number; game: number };
  private askedAt: number;

  constructor(now: number) {
    this.heardAt = { server: now, game: now };
    this.askedAt = now;
  }

  get pause(): Outlook | undefined {
    return this.phase === 'loading' || this.phase === 'intermission' ? because(this.phase) : undefined;
  }

  get spectating(): boolean {
    return this.phase === 'spectating';
  }

  /** `onMap`: the game has the server's newest gamestate. */
  fromGame({ usercmds }: ClientMessage, onMap: boolean, now: number): void {
    this.heardAt.game = now;
    if (onMap && usercmds.length > 0) this.gameLoads = false;
  }

  fromServer({ gamestate, snapshot }: ServerMessage, now: number): void {
    this.heardAt.server = now;
    if (gamestate) this.gameLoads = true;
    if (gamestate || (snapshot && !isActive(snapshot))) this.phase = 'loading';
    else if (snapshot?.ps.pm_type === PmType.INTERMISSION) this.phase = 'intermission';
    else if (snapshot)
      this.phase = isPlaying(snapshot.ps) || snapshot.ps.pm_type === PmType.FREEZE ? 'playing' : 'spectating';
  }

  /** Ask at least once a second. */
  silence(now: number): Outlook | undefined {
    const stalledMs = now - this.askedAt;
    this.askedAt = now;
    const { heardAt } = this;
    for (const end of stalledMs > OWN_STALL_MS ? (['server', 'game'] as const) : []) {
      heardAt[end] = Math.min(now, heardAt[end] + stalledMs);
    }
    if (now - heardAt.game > SILENT_MS[this.gameLoads ? 'loadingGame' : 'game']) return because('game-silent');
    return now - heardAt.server > SILENT_MS.server ? because('server-silent') : undefined;
  }
}
