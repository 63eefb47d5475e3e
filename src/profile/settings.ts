import { Configstring, infoEntries, infoGet, Limit } from '../q3proto';

/** Room for a key's two backslashes and any value that an admin would give a switch. */
const SWITCH_CHARS = 16;

/** What a server publishes of its settings. A key that is absent reads as ''. */
export class ServerSettings {
  constructor(
    private readonly serverinfoText: string,
    private readonly systeminfoText: string,
    /** `g_motd`, which has a configstring to itself. */
    readonly motd: string,
  ) {}

  static ofConfigstrings(configstrings: { get(index: number): string | undefined }): ServerSettings {
    const text = (index: number): string => configstrings.get(index) ?? '';
    return new ServerSettings(text(Configstring.SERVERINFO), text(Configstring.SYSTEMINFO), text(Configstring.MOTD));
  }

  /** Only a player gets the systeminfo, but many servers repeat `sv_fps` and `fs_game` in what they tell anybody. */
  static ofStatus(serverinfo: string): ServerSettings {
    return new ServerSettings(serverinfo, serverinfo, '');
  }

  readonly serverinfo = (key: string): string => infoGet(this.serverinfoText, key);
  readonly systeminfo = (key: string): string => infoGet(this.systeminfoText, key);

  get keys(): string[] {
    return [this.serverinfoText, this.systeminfoText].flatMap(infoEntries).map(([key]) => key);
  }

  /** The engine silently leaves a key out of a serverinfo that has no room for it. */
  mayHaveLost(key: string): boolean {
    return this.serverinfo(key) === '' && this.serverinfoText.length + key.length + SWITCH_CHARS > Limit.infoChars;
  }
}
