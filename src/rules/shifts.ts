import { EntityType, PmFlag, type Snapshot } from '../q3proto';

const REMEMBERED = 128;

/** What a sidecar has been seen to add to the times of usercmds, and so has to take off what the server says of them. */
export class Shifts {
  ms = 0;
  private lastSentAs = -Infinity;
  /** Each holds from a time of the server's on. */
  private steps: { readonly from: number; readonly ms: number }[] = [];

  get used(): boolean {
    return this.steps.length > 0;
  }

  note(gameTime: number, sentAs: number): void {
    const ms = sentAs - gameTime;
    if (ms !== this.ms)
      this.steps = [...this.steps.slice(1 - REMEMBERED), { from: Math.max(sentAs, this.lastSentAs + 1), ms }];
    this.ms = ms;
    this.lastSentAs = sentAs;
  }

  /** The snapshot that the game is owed. `ownMissiles`: their launch times are those of usercmds too. */
  takeOff(real: Snapshot, ownMissiles: boolean): Snapshot {
    const { ps } = real;
    if (!this.used || ps.pm_flags & PmFlag.FOLLOW) return real;
    const ofGame = (time: number): number => time - (this.steps.findLast(({ from }) => from <= time)?.ms ?? 0);
    const entities = real.entities.map((entity) =>
      ownMissiles && entity.eType === EntityType.MISSILE && entity.otherEntityNum === ps.clientNum
        ? { ...entity, pos: { ...entity.pos, trTime: ofGame(entity.pos.trTime) } }
        : entity,
    );
    return { ...real, entities, ps: { ...ps, commandTime: ofGame(ps.commandTime) } };
  }
}
