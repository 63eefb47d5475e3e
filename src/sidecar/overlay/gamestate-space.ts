import { baselineBytes, type Configstrings, type Gamestate, Limit } from '../../q3proto';

/** A token, its space, and a value in front where the player had none. Coded, a character takes up to 11 bits. */
const TOKEN = { chars: 66, bytes: 91 };
/**
 * What stays free must last until all tokens are gone again, which takes a round trip. The message needs room for seven
 * players who join meanwhile. Too many characters drop everybody, so those must also hold the next map's longer lists.
 */
const KEEP_FREE = { chars: 4000, bytes: 1500 };
/** So that a token does not come and go with each player. */
const HYSTERESIS = 1000;

/**
 * Tokens eat into two limits of the gamestate. Configstrings past theirs drop every client. And a gamestate that does
 * not fit in one message, baselines and all, locks out whoever joins.
 */
export class GamestateSpace {
  private readonly baselineBytes: number;

  constructor(
    gamestate: Gamestate,
    private readonly configstrings: Pick<Configstrings, 'usedChars' | 'codedBytes'>,
  ) {
    this.baselineBytes = baselineBytes(gamestate);
  }

  /** `missing` players have no token, and each might be adding one at this very moment. */
  mayAddToken(missing: number): boolean {
    return this.spareWith(missing) >= HYSTERESIS;
  }

  get mayKeepToken(): boolean {
    return this.spareWith(0) >= 0;
  }

  private spareWith(tokens: number): number {
    const { usedChars, codedBytes } = this.configstrings;
    return Math.min(
      Limit.gamestateChars - KEEP_FREE.chars - usedChars - tokens * TOKEN.chars,
      Limit.messageBytes - KEEP_FREE.bytes - this.baselineBytes - codedBytes - tokens * TOKEN.bytes,
    );
  }
}
