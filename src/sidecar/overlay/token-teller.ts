import type { ServerFacts } from '../server-state';
import { readToldToken, tellCommand } from '../told-token';

/** A peer who is still loading gets no chat, so we ask again after each of these, and then leave it to the peer. */
const ASK_AGAIN_MS = [3000, 6000, 20_000];
/** A question that arrives this soon after our message has crossed it. This also bounds what a peer can make us say. */
const CROSSING_MS = 2500;

interface Listener {
  readonly marker: string;
  toldAt: number;
  timesTold: number;
  asked: boolean;
}

/** Decides who is told our token, and when, on a server where tokens travel as chat. */
export class TokenTeller {
  private readonly listeners = new Map<number, Listener>();
  private token = '';

  constructor(private readonly server: ServerFacts) {}

  noteCommand(text: string, now: number): void {
    const told = readToldToken(text);
    const listener = told?.asks && told.slot !== undefined ? this.listenerIn(told.slot) : undefined;
    if (listener && now - listener.toldAt > CROSSING_MS) listener.asked = true;
  }

  /** The next command, which the caller must send. */
  takeCommand(token: string, now: number): string | undefined {
    const { roster, ownSlot } = this.server;
    if (token !== this.token) this.listeners.clear();
    this.token = token;
    // In a tournament a spectator's chat reaches no player, and a spectator gains nothing anyway.
    if (roster.spectators.has(ownSlot)) return undefined;

    for (const slot of roster.markers.keys()) {
      if (slot === ownSlot || roster.spectators.has(slot)) continue;
      const listener = this.listenerIn(slot)!;
      const lacking = !roster.tokens.has(slot);
      const mayAskAgain = now - listener.toldAt >= (ASK_AGAIN_MS[listener.timesTold - 1] ?? Infinity);
      if (listener.timesTold > 0 && !listener.asked && !(lacking && mayAskAgain)) continue;
      listener.toldAt = now;
      listener.timesTold++;
      listener.asked = false;
      return tellCommand(slot, token, lacking);
    }
    return undefined;
  }

  private listenerIn(slot: number): Listener | undefined {
    const marker = this.server.roster.markers.get(slot);
    if (marker === undefined) return undefined;
    if (this.listeners.get(slot)?.marker !== marker) {
      this.listeners.set(slot, { marker, toldAt: -Infinity, timesTold: 0, asked: false });
    }
    return this.listeners.get(slot);
  }
}
