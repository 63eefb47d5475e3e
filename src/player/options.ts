import type { Collision } from '../bsp';
import { type Framing, infoSet } from '../q3proto';
import type { Random } from '../common';
import type { Script } from './types';

export interface PlayerOptions {
  readonly name: string;
  /** Gives the qport, the nonce and `cl_guid`. Players on one server need different seeds. */
  readonly random: Random;
  /** Default: stand still. */
  readonly script?: Script;
  /** Default `legacy`, as in OpenArena. The handshake cannot tell which the server uses. */
  readonly framing?: Framing;
  readonly protocol?: number;
  /** Added to the stock userinfo, or in place of its values. */
  readonly userinfo?: Readonly<Record<string, string>>;
  /** `com_maxfps`. Frames last whole milliseconds, so 60 gives 62.5. */
  readonly fps?: number;
  /** `cl_maxpackets`. The real client sends every frame to an address that it takes for the LAN, such as a sidecar's. */
  readonly maxPackets?: number | 'every frame';
  /** `cl_packetdup` */
  readonly packetDup?: number;
  /** `cl_timeNudge` */
  readonly timeNudge?: number;
  /** Quake3e's `cl_autoNudge`: this share of the game's own ping takes the place of `cl_timeNudge`. */
  readonly autoNudge?: number;
  /** How long the player is deaf and dumb after each gamestate. */
  readonly loadMs?: number;
  /** The path of a file to fetch from the server before the first map loads. */
  readonly download?: string;
  /** With the map, the player predicts itself. */
  readonly collision?: (mapName: string) => Collision | undefined;
}

export function withDefaults(options: PlayerOptions): Required<PlayerOptions> {
  const { name, random } = options;
  return {
    name,
    random,
    script: options.script ?? (() => ({})),
    framing: options.framing ?? 'legacy',
    protocol: options.protocol ?? 71,
    userinfo: options.userinfo ?? {},
    fps: options.fps ?? 125,
    maxPackets: options.maxPackets ?? 30,
    packetDup: options.packetDup ?? 1,
    timeNudge: options.timeNudge ?? 0,
    autoNudge: options.autoNudge ?? 0,
    loadMs: options.loadMs ?? 200,
    download: options.download ?? '',
    collision: options.collision ?? (() => undefined),
  };
}

export function userinfoOf({ name, random, userinfo, autoNudge }: Required<PlayerOptions>): string {
  const values = {
    name,
    rate: '25000',
    snaps: '20',
    model: 'sarge',
    headmodel: 'sarge',
    team_model: 'sarge',
    team_headmodel: 'sarge',
    color1: '4',
    color2: '5',
    handicap: '100',
    sex: 'male',
    cg_predictItems: '1',
    cg_delag: '1',
    cg_cmdTimeNudge: '0',
    cl_guid: random.bytes(16).toString('hex').toUpperCase(),
    ...(autoNudge !== 0 && { client: 'Q3 1.32e' }),
    ...userinfo,
  };
  return Object.entries(values).reduce((info, [key, value]) => infoSet(info, key, value), '');
}
