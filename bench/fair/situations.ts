import { Arena } from '../../src/arena';
import type { Random } from '../../src/common';
import { sleep } from '../../src/lab/engines';
import { drawnPlayer } from '../../src/lab/match';
import { type Duel, hold } from '../../src/lab/plays';
import { strafe } from '../../src/player';
import { Configstring, type PlayerState, PmFlag, PmType } from '../../src/q3proto';

/** Something that a player or an admin does in mid-match. They follow one another in one connection. */
export interface Situation {
  readonly name: string;
  enter(duel: Duel): Promise<unknown>;
  /** What the client's playerstates then show. */
  readonly shows: (ps: PlayerState) => boolean;
  /** Who can then be seen to move: the rival on the client's screen, and the client on the rival's. */
  readonly movers: readonly ('rival' | 'client')[];
}

const isPlaying = (ps: PlayerState): boolean => ps.pm_type === PmType.NORMAL && !(ps.pm_flags & PmFlag.FOLLOW);
const playing = { shows: isPlaying, movers: ['rival', 'client'] } as const;
const STALL_MS = 500;

export const SITUATIONS: readonly Situation[] = [
  { name: '60 fps', enter: ({ client }) => client.script(['com_maxfps 60']), ...playing },
  { name: '250 fps', enter: ({ client }) => client.script(['com_maxfps 250']), ...playing },
  {
    name: 'cl_lanForcePackets 0',
    enter: ({ client }) => client.script(['com_maxfps 125', 'cl_lanForcePackets 0']),
    ...playing,
  },
  { name: `after a stall of ${STALL_MS} ms`, enter: stall, ...playing },
  { name: 'sv_fps 40', enter: (duel) => retune(duel, 40, 30), ...playing },
  { name: 'sv_fps 125', enter: (duel) => retune(duel, 125, 125), ...playing },
  { name: 'intermission', enter: endMatch, shows: (ps) => ps.pm_type === PmType.INTERMISSION, movers: [] },
  { name: 'spectating', enter: spectate, shows: (ps) => ps.pm_type === PmType.SPECTATOR, movers: ['rival'] },
  {
    name: 'following',
    enter: ({ client, rival }) => client.script([`follow ${rival.slot}`]),
    shows: (ps) => (ps.pm_flags & PmFlag.FOLLOW) !== 0,
    movers: [],
  },
];

async function stall({ client, sidecar }: Duel): Promise<void> {
  await client.script([`cl_lanForcePackets ${sidecar ? 1 : 0}`]);
  await sleep(STALL_MS);
  client.signal('SIGSTOP');
  await sleep(STALL_MS);
  client.signal('SIGCONT');
}

/** The players follow the server, as they would be told to. */
async function retune({ client, rival, match }: Duel, fps: number, maxPackets: number): Promise<void> {
  const rate = fps > 40 ? 90_000 : 25_000;
  await match.server.script([`sv_fps ${fps}`]);
  await client.script([`snaps ${fps}`, `rate ${rate}`, `cl_maxpackets ${maxPackets}`]);
  rival.game.setUserinfo('rate', `${rate}`);
  rival.game.setUserinfo('snaps', `${fps}`);
}

/** The rival teleports into the client, and that frag wins. */
async function endMatch(duel: Duel): Promise<void> {
  const { client, rival, match } = duel;
  await retune(duel, 20, 30);
  await match.server.script(['fraglimit 1']);
  await match.lab.until('the intermission', async () => {
    const victim = drawnPlayer(rival.game.frame!, client.slot);
    if (victim) rival.command(`setviewpos ${victim.origin.map(Math.round).join(' ')} 0`);
    await sleep(250);
    return rival.game.frame!.ps.pm_type === PmType.INTERMISSION;
  });
}

/** A spectator starts above the hall. */
async function spectate(duel: Duel): Promise<void> {
  const { client, rival, match } = duel;
  await match.server.script(['fraglimit 0', 'map_restart 0']);
  await match.lab.until('the restart', () => isPlaying(rival.game.frame!.ps));
  await match.lab.until('the client to spectate', async () => {
    client.tell('team spectator');
    await sleep(250);
    return /\\t\\3\\/.test(rival.game.configstrings.get(Configstring.PLAYERS + client.slot));
  });
  await rival.place(Arena.duel[1].origin, Arena.duel[1].yaw);
}

/** Both run from side to side for about this long. */
export async function strafeBoth({ client, rival }: Duel, random: Random, ms: number): Promise<void> {
  rival.script = strafe(random.fork('rival'), { range: 100 });
  for (const end = performance.now() + ms; performance.now() < end;) {
    const legMs = random.between(300, 500);
    for (const key of ['moveright', 'moveleft']) await hold(client, [key], () => sleep(legMs));
  }
  rival.script = () => ({});
}
