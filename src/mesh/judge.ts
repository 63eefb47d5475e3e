import { ServerRule } from '../q3proto';
import { distance } from '../common';
import { advance, type Claim, Claims } from './claims';
import type { Pose, Sighting } from './types';

/** Distances are in units and times in milliseconds. */
const Tuning = {
  /** Covers truncation, lost usercmds and the push of a few bullets. */
  tolerance: 12,
  /** A velocity this far from the server's means that something pushed the player. */
  push: 20,
  /** The server ran no usercmd for this long, so it may have made one step of many. */
  stall: 150,
  /** How far a claimed basis may be from the usercmd that our copy of the snapshot holds. */
  basisSlack: 25,
  /** The same, when the peer missed that snapshot or the server itself names the usercmd. */
  wideBasisSlack: 60,
  /** How much later than the server's copy a pose may come, beyond what the round trip explains. */
  lateness: 40,
  /** The time spent lying that convicts, and the share of all time that is forgiven. */
  lyingLimit: 300,
  forgiveness: 0.05,
  /** The time that a peer may spend, net, in errors that look like pushes but that the server never announced. */
  doubtLimit: 3000,
  /** The time in sight that may go unchecked, net, before poses are refused, and below which they count again. */
  unchecked: { limit: 600, resume: 300 },
  /** After so long a silence the peer is drawn through the server anyway, and a cut is not held against it. */
  flowing: 200,
  reach: 100,
  /** Units a second that a jump pad or a rocket can add before the server shows it. */
  reachSpeed: 1000,
  maxLead: 600,
  memory: 1500,
} as const;

/** OpenArena's server moves a player whose usercmds have stopped along its velocity, for two frames at most. */
const MAX_GUESS_MS = 2 * ServerRule.frameMs;
const GUESS_STEP_MS = 25;

export type Verdict = 'strayed' | 'late';

interface Evidence {
  readonly sighting: Sighting;
  readonly serverTime: number;
  readonly at: number;
  /** The time that this sighting stands for. */
  readonly weight: number;
  readonly disturbed: boolean;
  /** The peer's clock by its freshest pose since the last sighting, if any came. */
  readonly peerClock: number | undefined;
  /** The rest is filled in at the hearing. */
  commandTime?: number;
  pushed?: boolean;
}

/**
 * Holds one peer's poses against the server's later sightings. A sighting is heard once the peer has sent a pose
 * predicted from it, the witness: by then an honest peer has corrected whatever it got wrong.
 */
export class Judge {
  verdict: Verdict | undefined;
  /** Poses look late, and only a fresh round trip can tell a slow route from a lie. */
  wantsRoundTrip = false;

  private readonly claims = new Claims(Tuning.memory + Tuning.maxLead);
  private readonly evidence: Evidence[] = [];
  private heardUpTo = -Infinity;
  /** The largest commandTime less arrival time since the last sighting. */
  private clockOffset: number | undefined;
  private lateness: { at: number; by: number; weight: number }[] = [];
  private roundTrips: { at: number; ms: number }[] = [];
  private bestRoundTrip = Infinity;
  private lying = 0;
  private doubt = 0;
  private unchecked = 0;
  private checkable = true;

  /** Takes every pose of the peer's, and says why one must not be shown. */
  claim(pose: Pose, now: number): 'stale-pose' | 'unchecked' | 'out-of-reach' | undefined {
    if (pose.commandTime - pose.basis.commandTime > Tuning.maxLead) return 'stale-pose';
    this.clockOffset = Math.max(this.clockOffset ?? -Infinity, pose.commandTime - now);
    const { newest } = this.claims;
    if (newest && pose.commandTime > newest.commandTime && pose.basis.serverTime < newest.basis.serverTime) {
      // No honest peer forgets a snapshot, and an older basis would widen every excuse.
      this.charge(Math.min(pose.commandTime - newest.commandTime, ServerRule.frameMs), 'late');
      this.claims.add({ ...pose, basis: newest.basis }, now);
      return 'stale-pose';
    }
    if (!this.claims.add(pose, now)) return 'stale-pose';
    if (!this.checkable) return 'unchecked';
    return this.inReach(pose, now) ? undefined : 'out-of-reach';
  }

  sight(sighting: Sighting, serverTime: number, now: number): void {
    const last = this.evidence.at(-1);
    const gap = serverTime - (last?.serverTime ?? -Infinity);
    if (gap <= 0) return;
    const unbroken = gap <= 3 * ServerRule.frameMs && last?.sighting.teleportBit === sighting.teleportBit;
    const weight = Math.min(gap, ServerRule.frameMs);
    const disturbed = sighting.disturbed || !sighting.alive || !unbroken;
    const peerClock = this.clockOffset === undefined ? undefined : this.clockOffset + now;
    this.clockOffset = undefined;
    this.evidence.push({ sighting, serverTime, at: now, weight, disturbed, peerClock });
    while (this.evidence[0].serverTime < serverTime - Tuning.memory) this.evidence.shift();

    this.lying = Math.max(0, this.lying - weight * Tuning.forgiveness);
    for (let i = 0; i < this.evidence.length; i++) {
      if (this.evidence[i].serverTime <= this.heardUpTo) continue;
      if (!this.hear(this.evidence[i], this.evidence[i - 1])) break;
      this.heardUpTo = this.evidence[i].serverTime;
    }
    if (sighting.alive && now - this.claims.newestAt <= Tuning.flowing) this.countUnchecked(weight);
    this.lateness = this.lateness.filter(({ at }) => at > now - Tuning.memory);
    this.wantsRoundTrip = this.lateness.length > 0 || (sighting.alive && this.fallsBehind(serverTime, now));
  }

  /** A round trip that began at `sentAt` settles the lateness that was seen before then. */
  roundTrip(ms: number, sentAt: number, now: number): void {
    this.bestRoundTrip = Math.min(this.bestRoundTrip, ms);
    this.roundTrips = [...this.roundTrips.filter(({ at }) => at > now - Tuning.memory).slice(-31), { at: now, ms }];
    const allowed = this.latenessExplainedBy(Math.max(...this.roundTrips.map((sample) => sample.ms)));
    for (const { at, by, weight } of this.lateness) if (at <= sentAt && by > allowed) this.charge(weight, 'late');
    this.lateness = this.lateness.filter(({ at }) => at > sentAt);
  }

  /** False while the poses that are needed have yet to come. */
  private hear(seen: Evidence, previous: Evidence | undefined): boolean {
    const witness = this.claims.firstBasedOn(seen.serverTime);
    if (!witness) return false;
    const missed = witness.basis.serverTime - seen.serverTime;
    const claimedTime = witness.basis.commandTime - missed;
    const toldTime = seen.sighting.commandTime;
    const commandTime = toldTime ?? claimedTime;
    const slack = toldTime === undefined ? Math.min(Tuning.basisSlack + missed, Tuning.wideBasisSlack) : 0;
    if (!this.claims.reaches(commandTime + slack)) return false;
    if (!seen.sighting.alive || (toldTime === undefined && missed > 2 * ServerRule.frameMs)) return true;

    seen.commandTime = commandTime;
    const late = commandTime - (seen.peerClock ?? Infinity);
    if (late > this.latenessExplainedBy(this.bestRoundTrip))
      this.lateness.push({ at: seen.at, by: late, weight: seen.weight });
    if (missed === 0 && Math.abs(claimedTime - commandTime) > Tuning.wideBasisSlack)
      this.charge(seen.weight, 'strayed');

    // Without a new usercmd the server repeats the position, or OpenArena moves it on by itself.
    const step = commandTime - (previous?.commandTime ?? -Infinity);
    const claim = step > 0 ? this.claims.at(commandTime) : undefined;
    if (claim?.pose.teleportBit !== seen.sighting.teleportBit) return true;
    const error = this.claims.missBy(seen.sighting.origin, commandTime, slack, Tuning.tolerance);
    if (error > Tuning.tolerance && toldTime === undefined && this.stallExplains(seen, witness)) return true;
    this.countUnchecked(-2 * Math.min(step, Tuning.stall));
    seen.pushed = step > Tuning.stall || distance(claim.pose.velocity, seen.sighting.velocity) > Tuning.push;
    this.weigh(seen, claim, error, witness);
    return true;
  }

  /**
   * Where snapshots reach the peer in a burst, it names only the last. Those before may show any usercmd since the one
   * that it named before, and the server's guess on top. Such a sighting stays unchecked, so a liar gains nothing by it.
   */
  private stallExplains({ sighting, serverTime }: Evidence, { basis: after }: Pose): boolean {
    const before = this.claims.basisBefore(serverTime);
    if (!before) return true;
    const named = after.serverTime === serverTime;
    const ran = after.commandTime > before.commandTime;
    const longestGuess = Math.min(
      MAX_GUESS_MS,
      named && ran ? serverTime - before.serverTime - ServerRule.frameMs : Infinity,
    );
    const reach = named ? 0 : (after.commandTime - before.commandTime) / 2;
    for (let guess = 0; guess <= longestGuess; guess += GUESS_STEP_MS) {
      const origin = advance(sighting.origin, [0, 0, 0], sighting.velocity, guess / 1000);
      const miss = this.claims.missBy(
        origin,
        after.commandTime - reach,
        Math.min(reach, Tuning.memory),
        Tuning.tolerance,
      );
      if (miss <= Tuning.tolerance) return true;
    }
    return false;
  }

  private weigh(seen: Evidence, claim: Claim, error: number, witness: Pose): void {
    const unforeseen = (test: (other: Evidence) => boolean, until: number): boolean =>
      this.evidence.some((it) => it.serverTime >= claim.pose.basis.serverTime && it.serverTime <= until && test(it));

    if (error <= Tuning.tolerance || unforeseen((it) => it.disturbed, seen.serverTime + ServerRule.frameMs)) {
      this.doubt = Math.max(0, this.doubt - seen.weight);
    } else if (
      // Snapshots do not announce every hit. A true one shows in the velocity, and the track then jumps back in line.
      unforeseen((it) => it.pushed !== false, seen.serverTime) &&
      this.claims.jumps(claim.pose.commandTime, witness.commandTime) > error / 3
    ) {
      this.doubt += seen.weight;
      if (this.doubt > Tuning.doubtLimit) this.verdict ??= 'strayed';
    } else this.charge(seen.weight, 'strayed');
  }

  /** Shifted times or sparse poses would escape every check. Heavy loss looks the same, so this convicts nobody. */
  private countUnchecked(ms: number): void {
    const { limit, resume } = Tuning.unchecked;
    this.unchecked = Math.max(0, Math.min(limit, this.unchecked + ms));
    this.checkable = this.unchecked < (this.checkable ? limit : resume);
  }

  private charge(weight: number, verdict: Verdict): void {
    this.lying += weight;
    if (this.lying > Tuning.lyingLimit) this.verdict ??= verdict;
  }

  /** A queue may sit wholly on the way to us, and so may most of the route itself. */
  private latenessExplainedBy(roundTrip: number): number {
    return Tuning.lateness + (Number.isFinite(roundTrip) ? roundTrip - this.bestRoundTrip / 4 : 0);
  }

  /** An early guess at lateness, so that the round trip is measured while the delay lasts. */
  private fallsBehind(serverTime: number, now: number): boolean {
    const { newest, newestAt, intervalMs } = this.claims;
    if (!newest || now - newestAt > Tuning.maxLead) return false;
    const commandTime = serverTime - (newest.basis.serverTime - newest.basis.commandTime);
    // A peer with a short uplink sends seldom. To ask it for round trips all the time would make that worse.
    return commandTime - newest.commandTime - intervalMs > this.latenessExplainedBy(this.bestRoundTrip);
  }

  private inReach(pose: Pose, now: number): boolean {
    const last = this.evidence.at(-1);
    if (!last || now - last.at > Tuning.memory || last.sighting.teleportBit !== pose.teleportBit) return true;
    const { commandTime, basis } = pose;
    const apart = commandTime - basis.commandTime + Math.abs(basis.serverTime - last.serverTime);
    const seconds = (now - last.at + Math.min(apart, Tuning.maxLead)) / 1000;
    const speed = Math.hypot(...last.sighting.velocity) + Tuning.reachSpeed;
    return distance(pose.origin, last.sighting.origin) <= Tuning.reach + speed * seconds;
  }
}
