import { readDatagrams } from '../../src/capture';
import { Arena, ARENA_NAME, buildArena } from '../../src/arena';
import { Random, type Vec3 } from '../../src/common';
import { Limit } from '../../src/q3proto';
import { type Lab, type Server, type SidecarProcess, sleep, withLab } from '../../src/lab/engines';
import { LivePlayer } from '../../src/player';
import { brawler } from '../../src/sim';

const SETTLE_MS = 3000;
const STILL_MS = 8000;

export interface PacketsPerFrame {
  readonly hidden: number;
  readonly inSight: number;
  readonly game: number;
  /** The share of the game's frames in which the server showed the other player. */
  readonly gameSightShare: number;
}

interface Player {
  readonly sidecar: SidecarProcess;
  readonly live: LivePlayer;
  readonly frames: { readonly timeMs: number; readonly seesPeer: boolean }[];
}

/** Two scripted players on the real server, each behind a real `q3mesh run`. Packets are counted in a capture. */
export function countPackets(gameMs: number): Promise<PacketsPerFrame> {
  return withLab(async (lab) => {
    const capture = await lab.capture();
    const server = await lab.server({ map: ARENA_NAME, files: { [`maps/${ARENA_NAME}.bsp`]: buildArena() } });
    const players = await Promise.all(['a', 'b'].map((name) => joinAs(name, lab, server)));
    try {
      await players[0].sidecar.meshedWith('b');
      const during = async (ms: number): Promise<(timeMs: number) => boolean> => {
        const fromMs = await sleep(SETTLE_MS).then(Date.now);
        await sleep(ms);
        return (timeMs) => timeMs >= fromMs && timeMs < fromMs + ms;
      };
      const standAt = async (...places: Vec3[]) => {
        await sleep(SETTLE_MS);
        players.forEach(({ live }, i) => live.player.command(`setviewpos ${places[i].join(' ')} 0`));
        return during(STILL_MS);
      };
      const inSight = await standAt(Arena.duel[0].origin, Arena.duel[1].origin);
      const hidden = await standAt(Arena.rooms.hall, Arena.rooms.yard);
      players.forEach(({ live }, i) => (live.player.script = brawler(new Random(i))));
      const game = await during(gameMs);

      const sentMs: number[] = [];
      for await (const { timeMs, from } of readDatagrams(await capture.finish())) {
        if (players.some(({ sidecar }) => sidecar.meshPort === from.port)) sentMs.push(timeMs);
      }
      const framesIn = (within: typeof game) =>
        players.flatMap(({ frames }) => frames).filter(({ timeMs }) => within(timeMs));
      const rate = (within: typeof game): number => sentMs.filter(within).length / framesIn(within).length;
      const sightShare = (within: typeof game): number =>
        framesIn(within).filter(({ seesPeer }) => seesPeer).length / framesIn(within).length;
      if (sightShare(hidden) !== 0 || sightShare(inSight) !== 1)
        throw new Error('The players are not where they should be.');
      return { hidden: rate(hidden), inSight: rate(inSight), game: rate(game), gameSightShare: sightShare(game) };
    } finally {
      await Promise.all(players.map(({ live }) => live.close()));
    }
  });
}

async function joinAs(name: string, lab: Lab, server: Server): Promise<Player> {
  const sidecar = await lab.sidecar({ name, server, args: ['--game-path', server.gameFolder] });
  const frames: Player['frames'] = [];
  const live = new LivePlayer(
    { address: '127.0.0.1', port: sidecar.port },
    { name, random: new Random(name), maxPackets: 'every frame' },
    {
      frame: ({ entities }) =>
        frames.push({ timeMs: Date.now(), seesPeer: entities.some(({ state }) => state.number < Limit.clients) }),
    },
  );
  return { sidecar, live, frames };
}
