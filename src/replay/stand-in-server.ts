import {
  type ChannelKeys,
  Configstring,
  configstringCommands,
  Configstrings,
  type Gamestate,
  isConnectionless,
  Limit,
  ServerEnd,
  type ServerMessage,
  tokenize,
} from '../q3proto';
import type { Userinfos } from './tokens';

const SLOTS = Array.from({ length: Limit.clients }, (_, slot) => slot);

/** Says to one sidecar what the recorded server said, with this replay's tokens in the players' configstrings. */
export class StandInServer {
  private readonly end: ServerEnd;
  private readonly recorded = new Configstrings();
  private readonly told = new Configstrings();
  /** The version of the userinfos that has been told. */
  private toldVersion: number | undefined;
  private slot: number | undefined;

  constructor(
    keys: ChannelKeys,
    private readonly userinfos: Userinfos,
  ) {
    this.end = new ServerEnd(keys);
  }

  receive(datagram: Buffer): void {
    if (isConnectionless(datagram)) return;
    const arrival = this.end.receive(datagram);
    if (arrival.kind !== 'message' || this.slot === undefined) return;
    for (const { text } of arrival.message.commands) {
      const [name, userinfo = ''] = tokenize(text);
      if (name === 'userinfo') this.userinfos.set(this.slot, userinfo);
    }
  }

  /** Messages that the capture lacks are lost here too. */
  play(sequence: number, { commands, gamestate, snapshot, downloads, voice }: ServerMessage): Buffer[] {
    this.end.skip(Math.max(0, sequence - this.end.sequence - 1));
    for (const { text } of commands) this.playCommand(text);
    if (this.toldVersion !== this.userinfos.version && !gamestate && !this.recorded.assembling) this.tellTokens();
    return this.end.send({ gamestate: gamestate && this.playGamestate(gamestate), snapshot, downloads, voice });
  }

  leave(): void {
    if (this.slot !== undefined) this.userinfos.set(this.slot, '');
  }

  private playCommand(text: string): void {
    const slot = (this.recorded.apply(text) ?? NaN) - Configstring.PLAYERS;
    const isPlayer = SLOTS.includes(slot);
    if (isPlayer && text.startsWith('cs ')) return this.tellPlayer(slot);
    this.tell(text);
    // One in pieces has gone out as recorded, and is put right next.
    if (isPlayer) this.toldVersion = undefined;
  }

  private playGamestate(recorded: Gamestate): Gamestate {
    this.recorded.reset(recorded);
    this.slot = recorded.clientNum;
    const configstrings = new Map(recorded.configstrings);
    for (const slot of SLOTS) {
      const index = Configstring.PLAYERS + slot;
      if (configstrings.has(index)) configstrings.set(index, this.playerInfo(slot));
    }
    const gamestate = { ...recorded, configstrings };
    this.told.reset(gamestate);
    return gamestate;
  }

  private tellTokens(): void {
    this.toldVersion = this.userinfos.version;
    for (const slot of SLOTS) {
      if (this.playerInfo(slot) !== this.told.get(Configstring.PLAYERS + slot)) this.tellPlayer(slot);
    }
  }

  private playerInfo(slot: number): string {
    return this.userinfos.configstring(slot, this.recorded.get(Configstring.PLAYERS + slot));
  }

  private tellPlayer(slot: number): void {
    for (const text of configstringCommands(Configstring.PLAYERS + slot, this.playerInfo(slot))) this.tell(text);
  }

  private tell(text: string): void {
    this.told.apply(text);
    this.end.queueCommand(text);
  }
}
