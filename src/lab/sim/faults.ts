import { Configstring } from '../../q3proto';
import type { Random } from '../random';
import type { Participant } from './participant';
import type { Route } from './route';
import type { Simulation } from './simulation';

/** `random` is the fault's own, so that it does the same with and without sidecars. */
type Fault = (sim: Simulation, player: Participant, random: Random) => void;

/** Changes the routes for a while. */
function upset(sim: Simulation, routes: readonly Route[], change: Route['conditions'], ms: number): void {
  for (const route of routes) route.change(change);
  sim.after(ms, () => routes.forEach((route) => route.restore()));
}

const oneOrBoth = (random: Random, there: Route, back: Route): Route[] => random.pick([[there], [back], [there, back]]);

const linkOf = ({ routes }: Participant, random: Random): Route[] => oneOrBoth(random, routes.up, routes.down);

function meshOf(sim: Simulation, player: Participant, random: Random): Route[] {
  const peer = random.pick(sim.players.filter((other) => other !== player));
  return oneOrBoth(random, sim.route(player, peer), sim.route(peer, player));
}

const worse = (random: Random): Route['conditions'] => ({
  delayMs: random.between(5, 150),
  jitterMs: random.between(0, 20),
  loss: random.between(0, 0.3),
});

/** What can befall a match in which everybody is honest. */
export const FAULTS: Readonly<Record<string, Fault>> = {
  'link cut': (sim, player, random) => upset(sim, linkOf(player, random), { cut: true }, random.between(50, 3000)),
  'bad link': (sim, player, random) => upset(sim, linkOf(player, random), worse(random), random.between(500, 8000)),
  'mesh cut': (sim, player, random) => upset(sim, meshOf(sim, player, random), { cut: true }, random.between(50, 6000)),
  'bad mesh': (sim, player, random) =>
    upset(sim, meshOf(sim, player, random), worse(random), random.between(500, 8000)),
  stall: (_, player, random) => player.stall(random.between(20, 1500)),
  sleep: (_, player, random) => player.sleep(random.between(500, 5000), random.pick(['runs', 'stops'] as const)),
  reconnect: (_, player) => player.reconnect(),
  'game restart': (_, player) => player.restartGame(),
  'sidecar restart': (_, player) => {
    player.startSidecar();
    player.restartGame();
  },
  spectating: (sim, player, random) => {
    player.game.command(random.pick(['team spectator', 'follow 0', 'follow 1']));
    sim.after(random.between(1500, 4000), () => player.game.command('team free'));
  },
  chat: (_, player) => player.game.command('say gg'),
  userinfo: (_, player, random) => player.game.setUserinfo('color1', String(1 + random.int(7))),
  'map change': (sim) => sim.server.changeMap(),
  'map restart': (sim) => sim.server.restartMap(),
  'command burst': (sim, _, random) => {
    for (let left = 10 + random.int(45); left > 0; left--) sim.server.broadcast(`print "${left}\n"`);
  },
  'long configstring': (sim, _, random) => {
    sim.server.setConfigstring(Configstring.MESSAGE, 'a'.repeat(1000 + random.int(2000)));
  },
  'long systeminfo': (sim, _, random) => sim.server.setSysteminfo({ sv_pakNames: 'a'.repeat(random.int(2500)) }),
  'opt-out': (sim, _, random) => {
    sim.server.setServerinfo({ q3mesh: '0' });
    sim.after(random.between(100, 3000), () => sim.server.setServerinfo({ q3mesh: '1' }));
  },
};
