import { Configstring, EMPTY_USERCMD, infoGet, Team, tokenize, type Usercmd } from '../../q3proto';
import type { SharedServer } from './shared';

/** The keys of a player's configstring, and the userinfo keys that they are copied from. */
const COPIED = {
  model: 'model',
  hmodel: 'headmodel',
  g_redteam: 'g_redteam',
  g_blueteam: 'g_blueteam',
  c1: 'color1',
  c2: 'color2',
  hc: 'handicap',
};

/** Whoever holds a slot, a client or a bot, as the game module knows them. */
export class Occupant {
  private spectating = false;

  constructor(
    protected readonly server: SharedServer,
    readonly slot: number,
    public userinfo: string,
  ) {}

  get name(): string {
    return infoGet(this.userinfo, 'name');
  }

  /** Tells everybody who this is. */
  describe(): void {
    const { keepsChars } = this.server.options;
    const copied = Object.entries(COPIED).map(
      ([key, source]) => `${key}\\${infoGet(this.userinfo, source).slice(0, keepsChars?.[key])}`,
    );
    const team = this.spectating ? Team.SPECTATOR : Team.FREE;
    const skill = infoGet(this.userinfo, 'skill');
    const text = `n\\${this.name}\\t\\${team}\\${copied.join('\\')}\\w\\0\\l\\0${skill && `\\skill\\${skill}`}\\tt\\0\\tl\\0`;
    this.server.setConfigstring(Configstring.PLAYERS + this.slot, text);
  }

  enterLevel(usercmd: Usercmd = EMPTY_USERCMD): void {
    this.server.level.enter(this.slot, this.spectating, usercmd, this.server.starts.get(this.name));
  }

  /** As baseq3a does it: with the sender's slot, to the sender too, and not to a player who is still loading. */
  private tell(target: number, text: string): void {
    for (const client of this.server.clients) {
      if (client.state !== 'active' || (client.slot !== target && client.slot !== this.slot)) continue;
      client.command(`chat "\x19[${this.name}^7\x19]\x19: ^6${text}" ${this.slot}`);
    }
  }

  protected runGameCommand(text: string): void {
    const [name, ...args] = tokenize(text);
    const { server } = this;
    const avatar = server.level.avatars[this.slot];
    if (name === 'say') server.broadcast(`chat "${this.name}: ${args.join(' ')}"`);
    if (name === 'tell') this.tell(Number(args[0]), args.slice(1).join(' '));
    if (!avatar || (name !== 'team' && name !== 'follow')) return;

    this.spectating = name === 'follow' || args[0] === 'spectator';
    this.describe();
    this.enterLevel(avatar.usercmd);
    if (name === 'follow') avatar.following = Number(args[0]);
  }
}
