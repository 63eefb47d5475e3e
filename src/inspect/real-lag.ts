import { type Format, SteadyClock } from '../capture';
import { type Lag, type Metered, PairMeter, Recording } from '../lag';
import type { Leg, PlayerSummary } from './leg';
import type { GameReading } from './reading';

export interface Party {
  readonly clientNum: number;
  /** Safe to print. */
  readonly name: string;
}

export interface RealPair extends Lag {
  readonly watcher: Party;
  readonly mover: Party;
}

interface MeteredLeg extends Metered {
  readonly leg: Leg;
  closedAt: number;
}

/** The leg that is nearest to a game says most exactly when that game drew what. */
const isNearest = (leg: Leg): boolean => leg.chain[0] === leg;

/** What a sidecar got from the server is not what its game drew. It still tells where that player went. */
const watches = ({ leg: watcher }: MeteredLeg, { leg: mover }: MeteredLeg): boolean =>
  !watcher.fromSidecar &&
  isNearest(watcher) &&
  isNearest(mover) &&
  [...watcher.checksumFeeds].some((feed) => mover.checksumFeeds.has(feed));

/** How late the games in a capture really drew each other. */
export class RealLag {
  private readonly clock = new SteadyClock();
  private readonly metered = new WeakMap<Leg, MeteredLeg>();
  /** Of those in a pair, by connection. */
  private readonly parties = new Map<number, Leg>();
  private readonly meter = new PairMeter<MeteredLeg>((watcher, mover) => {
    if (!watches(watcher, mover)) return false;
    for (const { id, leg } of [watcher, mover]) this.parties.set(id, leg);
    return true;
  });

  see(leg: Leg, reading: GameReading): void {
    if (reading.timeMs === undefined) return;
    const now = this.clock.at(reading.timeMs);
    let metered = this.metered.get(leg);
    if (!metered) {
      metered = { id: leg.id, leg, recordings: [new Recording()], openedAt: now, closedAt: now };
      this.metered.set(leg, metered);
    }
    metered.closedAt = now;
    const [recording] = metered.recordings;
    if (reading.kind === 'server') recording.received(reading.message, now);
    else recording.sent(reading.message, now);
    this.meter.add(metered);
    this.meter.advance(now);
  }

  /** At the end of the file. */
  finish(): RealPair[] {
    this.meter.measureUpTo(Infinity);
    const partyOf = (id: number): Party => {
      const { clientNum, name } = this.parties.get(id)!;
      return { clientNum: clientNum!, name };
    };
    return this.meter.pairs.map(({ watcher, mover, lags: [lag] }) => ({
      ...lag,
      watcher: partyOf(watcher),
      mover: partyOf(mover),
    }));
  }
}

/** Why a pair that the user may look for is missing. */
export function remarksOnLag(format: Format, players: readonly PlayerSummary[], pairs: readonly RealPair[]): string[] {
  if (format === 'demo') return ['a demo has no usercmds and no times, so there is no lag to measure; a capture has'];
  const unseen = [...new Set(players.filter((player) => player.insertedSnapshots === null).map(({ name }) => name))];
  const remarks = unseen.map(
    (name) =>
      `what ${name || 'a player'} saw is not in the capture, which lacks the way between that game and its sidecar; ` +
      'record with --record-game, or capture loopback too (tcpdump -i any)',
  );
  if (players.length < 2) remarks.push('no two players are in the capture, so there is no lag to measure');
  else if (pairs.length + unseen.length === 0)
    remarks.push('no player saw another move, so there is no lag to measure');
  return remarks;
}
