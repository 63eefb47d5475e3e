import { BoundedMap, type Endpoint, sameEndpoint } from '../common';
import { mayAnswer } from './address';
import { Budget } from './budget';
import { Dialer } from './dialer';
import { GOODBYE, NO_MAP, readFrames, writeEcho, type Echo, type Frames } from './frames';
import { indexOf, type Identity } from './packets';
import { Probes } from './probes';
import type { LinkKeys } from './link-keys';
import type { Station } from './station';
import type { DropReason, Route } from './types';

const KEEP_ALIVE_MS = 1000;
/** Without an echo for this long, keep-alives go out faster and ask to be answered at once. */
const WORRY_MS = 2250;
const RETRY_MS = 250;
export const TIMEOUT_MS = 4000;
/** Beyond the round trip. Our opener must leave before the peer's patience in probes.ts ends. */
const PROOF_OF_LIFE_MS = 150;
const MEASURE_MS = 100;
const ROUND_TRIPS = 4;
/** Both ends may shake hands at once, and either may start afresh. */
const MAX_SESSIONS = 4;
/** Packets that are decrypted: from where the peer is known to be, and from anywhere else. */
const PEER_RATE = { burst: 1000, perSecond: 1200 };
const ELSEWHERE_RATE = { burst: 50, perSecond: 50 };

interface KeyedAddress {
  readonly keys: LinkKeys;
  readonly to: Endpoint;
}

export interface LinkUser {
  /** Frames that ride on every packet along the proven way. */
  piggyback(now: number): Buffer | undefined;
  measured(roundTripMs: number, sentAt: number, now: number): void;
}

/**
 * The connection to one key in one slot. It is up while our echo ids come back, which proves both directions.
 * An address becomes the way by returning an id before the old one does, so traffic goes only where the peer has
 * shown that it receives, and to its fastest address.
 */
export class Link {
  readonly probes: Probes;
  readonly dialer: Dialer;
  roundTripMs: number | undefined;
  peerMapId: Buffer = NO_MAP;
  saidGoodbye = false;
  /** Stretches the times of keeping alive, for a link that only stands by. */
  slowness = 1;
  /** When the link was made, or last went down. */
  downSince: number;

  private roundTrips: number[] = [];
  private bestRoundTripMs = Infinity;
  private sessions: LinkKeys[] = [];
  private way: (KeyedAddress & { sentAt: number; provenAt: number }) | undefined;
  private proofOfLife: { readonly last: Endpoint; readonly askedAt: number; readonly dueAt: number } | undefined;
  private lastSource: Endpoint | undefined;
  private readonly unanswered = new BoundedMap<number, KeyedAddress & { sentAt: number; races: boolean }>(32);
  private lastEcho = { id: 0, at: 0 };
  private keptAliveAt = -Infinity;
  private challengedAt = -Infinity;
  private readonly peerBudget = new Budget(PEER_RATE);
  private readonly elsewhereBudget = new Budget(ELSEWHERE_RATE);

  constructor(
    private readonly station: Station,
    readonly peer: Identity,
    readonly route: Route,
    now: number,
    private readonly user: LinkUser,
  ) {
    this.downSince = now;
    this.probes = new Probes(station, station.probeBudgets.of(`${route} ${peer.slot}`));
    this.dialer = new Dialer(station, peer, this.probes);
    this.dialer.start(undefined, now);
  }

  get isUp(): boolean {
    return this.way !== undefined;
  }

  /** When we sent the newest echo that has come back. */
  get answeredUpTo(): number {
    return this.way?.sentAt ?? -Infinity;
  }

  /** Of the last few. A machine that is loading a map answers late, and the mean remembers that for long. */
  get leastRoundTripMs(): number | undefined {
    return this.isUp ? Math.min(...this.roundTrips) : undefined;
  }

  get deadline(): number {
    const proofAt = this.proofOfLife?.dueAt ?? Infinity;
    if (!this.way) return Math.min(this.dialer.deadline, proofAt);
    const { provenAt } = this.way;
    return Math.min(this.keepAliveAt(provenAt), provenAt + TIMEOUT_MS * this.slowness, this.probes.deadline, proofAt);
  }

  tick(now: number): void {
    if (this.proofOfLife && now >= this.proofOfLife.dueAt) {
      const { last, askedAt } = this.proofOfLife;
      this.proofOfLife = undefined;
      if (this.answeredUpTo < askedAt && !this.saidGoodbye) {
        this.drop(now);
        this.dialer.startAfresh(last, now);
      }
    }
    if (this.way && now >= this.way.provenAt + TIMEOUT_MS * this.slowness) {
      const { to } = this.way;
      this.drop(now);
      this.dialer.start(to, now);
    }
    const { way } = this;
    if (!way) return this.dialer.tick(now);
    if (now >= this.probes.deadline) {
      const rivals = this.probes.take(way.to, true, now).map((to) => ({ keys: way.keys, to }));
      if (rivals.length > 0) this.race(rivals, now);
    }
    if (now < this.keepAliveAt(way.provenAt)) return;
    const worried = now >= way.provenAt + WORRY_MS * this.slowness;
    this.sendEcho(way, worried, now);
    if (worried) this.station.suspectMapping(way.to);
  }

  /** Our address is new. A link through routers must show that it has survived that, or both ends punch afresh. */
  addressChanged(now: number): void {
    const last = this.way?.to ?? this.dialer.lastWorked;
    if (!last || !this.probes.isPunched(last)) return;
    this.proofOfLife = { last, askedAt: now, dueAt: this.way ? now + this.roundTripMs! + PROOF_OF_LIFE_MS : now };
    this.ping(now);
  }

  /** The peer has our token only now, so what we tried before does not count. */
  announced(now: number): void {
    this.probes.restart(now);
    if (!this.way) this.downSince = now;
  }

  send(frames: Buffer | undefined, now: number): void {
    if (this.way) this.transmit(this.way, frames, now);
  }

  /** Tells the peer our map and measures the round trip, ahead of the next keep-alive. */
  ping(now: number): void {
    if (this.way) this.sendEcho(this.way, true, now);
  }

  measure(now: number): void {
    if (now >= this.keptAliveAt + MEASURE_MS) this.ping(now);
  }

  adopt(keys: LinkKeys): void {
    this.station.slotByIndex.set(keys.index, this.peer.slot);
    this.sessions.unshift(keys);
    for (const { index } of this.sessions.splice(MAX_SESSIONS)) this.station.slotByIndex.delete(index);
  }

  /** Asks the peer to prove a new session. False if the session is no longer in use. */
  challenge(keys: LinkKeys, to: Endpoint, now: number): boolean {
    if (!this.sessions.includes(keys)) return false;
    this.sendEcho({ keys, to }, true, now);
    return true;
  }

  /** Handles the link's own frames, and returns the rest. A pose that was overtaken on the way is left out. */
  receive(packet: Buffer, from: Endpoint, now: number): Frames | DropReason {
    const index = indexOf(packet);
    const keys = this.sessions.find((it) => it.index === index);
    if (!keys) return 'stranger';
    if (keys.isReplay(packet)) return 'replayed';
    const expected = sameEndpoint(from, this.way?.to) || sameEndpoint(from, this.lastSource);
    if (!(expected ? this.peerBudget : this.elsewhereBudget).spend(now)) return 'rate-limited';
    if (!expected && !mayAnswer(from)) return 'bad-source';
    const opened = keys.open(packet);
    if (!opened) return 'forged';
    const frames = readFrames(opened.frames);
    if (typeof frames === 'string') return frames;

    this.lastSource = from;
    if (frames.goodbye) {
      this.drop(now);
      this.saidGoodbye = true;
      return { goodbye: true };
    }
    if (frames.echo) {
      if (!opened.overtaken) this.peerMapId = frames.echo.mapId;
      this.receiveEcho(frames.echo, { keys, to: from }, now);
    } else if (frames.pose && this.mayRace(from, now)) this.race([{ keys, to: from }], now);
    return opened.overtaken ? { note: frames.note } : frames;
  }

  sayGoodbye(now: number): void {
    this.send(GOODBYE, now);
  }

  /** Forgets the keys and stops calling, without a word to the peer. */
  drop(now: number): void {
    for (const { index } of this.sessions) this.station.slotByIndex.delete(index);
    this.sessions = [];
    this.unanswered.clear();
    this.dialer.stop();
    this.way = this.roundTripMs = undefined;
    this.downSince = now;
  }

  private receiveEcho(echo: Echo, source: KeyedAddress, now: number): void {
    this.lastEcho = { id: echo.id, at: now };
    this.prove(echo, now);

    if (this.way ? this.mayRace(source.to, now) : echo.wantsAnswer || now >= this.challengedAt + RETRY_MS) {
      this.race([source], now);
    } else if (echo.wantsAnswer) this.sendEcho(source, false, now);
  }

  private mayRace(source: Endpoint, now: number): boolean {
    return this.isUp && !sameEndpoint(source, this.way?.to) && now >= this.challengedAt + KEEP_ALIVE_MS;
  }

  /** The first to answer is the way. The present one starts first, and so wins a tie. */
  private race(rivals: readonly KeyedAddress[], now: number): void {
    this.challengedAt = now;
    for (const way of this.way ? [this.way, ...rivals] : rivals) this.sendEcho(way, true, now);
  }

  private keepAliveAt(provenAt: number): number {
    return Math.min(
      this.keptAliveAt + KEEP_ALIVE_MS * this.slowness,
      Math.max(provenAt + WORRY_MS * this.slowness, this.keptAliveAt + RETRY_MS),
    );
  }

  private prove({ repeats, heldMs }: Echo, now: number): void {
    const sent = this.unanswered.get(repeats);
    if (!sent) return;
    this.unanswered.delete(repeats);
    const sameAddress = sameEndpoint(sent.to, this.way?.to);
    if (!this.way || (sent.sentAt > this.way.sentAt && (sameAddress || sent.races)))
      this.way = { ...sent, provenAt: now };
    else if (!sameAddress) return;

    this.dialer.stop();
    this.saidGoodbye = false;
    const sample = Math.max(0, now - sent.sentAt - heldMs);
    this.roundTrips = [...(sameAddress ? this.roundTrips.slice(1 - ROUND_TRIPS) : []), sample];
    const before = (sameAddress ? this.roundTripMs : undefined) ?? sample;
    this.roundTripMs = before + (sample - before) / 4;
    this.bestRoundTripMs = Math.min(sample, sameAddress ? this.bestRoundTripMs : Infinity);
    if (sameAddress) this.station.noteTrip(sent.to, sample - this.bestRoundTripMs, sent.sentAt);
    this.user.measured(sample, sent.sentAt, now);
  }

  private sendEcho(way: KeyedAddress, wantsAnswer: boolean, now: number): void {
    const id = this.station.randomId();
    const { mapId } = this.station;
    this.unanswered.set(id, { keys: way.keys, to: way.to, sentAt: now, races: wantsAnswer });
    if (!this.way || sameEndpoint(way.to, this.way.to)) this.keptAliveAt = now;
    const echo = writeEcho({ id, repeats: this.lastEcho.id, heldMs: now - this.lastEcho.at, wantsAnswer, mapId });
    this.transmit(way, echo, now);
  }

  private transmit({ keys, to }: KeyedAddress, frames: Buffer | undefined, now: number): void {
    const piggyback = sameEndpoint(to, this.way?.to) ? this.user.piggyback(now) : undefined;
    const plaintext = frames && piggyback ? Buffer.concat([frames, piggyback]) : (frames ?? piggyback);
    const packet = plaintext && keys.seal(plaintext);
    if (packet) this.station.send(packet, to);
  }
}
