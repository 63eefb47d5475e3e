import { Configstring } from '../q3proto';
import type { Random } from '../common';
import type { Participant } from './participant';
import type { Route } from '../virtual';
import type { Simulation } from './simulation';

/** `random` is the fault's own, so that it does the same with and without sidecars. */
type Fault = (sim: Simulation, player: Participant, random: Random) => void;

const SWEEP_STEP_MS = 100;

/** Changes the routes for a while. */
function upset(sim: Simulation, routes: readonly Route[], change: Route['conditions'], ms: number): void {
  for (const route of routes) route.change(change);
  sim.after(ms, () => routes.forEach((route) => route.restore()));
}

/** Does it again and again for some seconds, as a Wi-Fi adapter does that scans for other networks. */
function repeat(sim: Simulation, random: Random, action: () => void): void {
  const lastsMs = random.between(1000, 8000);
  for (let at = 0; at < lastsMs; at += random.between(300, 2000)) sim.after(at, action);
}

const oneOrBoth = (random: Random, there: Route, back: Route): Route[] => random.pick([[there], [back], [there, back]]);

const linkOf = ({ routes }: Participant, random: Random): Route[] => oneOrBoth(random, routes.up, routes.down);

function meshOf(sim: Simulation, player: Participant, random: Random): Route[] {
  const peer = random.pick(sim.players.filter((other) => other !== player));
  return oneOrBoth(random, sim.route(player, peer), sim.route(peer, player));
}

/** Trouble at home meets the way to the server and the way to the peers alike. Trouble further off meets one. */
function someRoutesOf(sim: Simulation, player: Participant, random: Random): Route[] {
  const [link, mesh] = [linkOf(player, random), meshOf(sim, player, random)];
  return random.pick([link, mesh, [...link, ...mesh]]);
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
  outages: (sim, player, random) => {
    const routes = someRoutesOf(sim, player, random);
    repeat(sim, random, () => upset(sim, routes, { cut: true }, random.between(20, 300)));
  },
  'held traffic': (sim, player, random) => {
    const routes = someRoutesOf(sim, player, random);
    repeat(sim, random, () => {
      const ms = random.between(50, 400);
      for (const route of routes) route.hold(ms);
    });
  },
  jitter: (sim, player, random) => {
    const jitterMs = random.between(10, 40);
    const change = { delayMs: jitterMs + random.between(5, 80), jitterMs };
    upset(sim, someRoutesOf(sim, player, random), change, random.between(2000, 8000));
  },
  'mesh delay sweep': (sim, player, random) => {
    const routes = meshOf(sim, player, random);
    const [from, to, ms] = [random.between(1, 200), random.between(1, 200), random.between(2000, 8000)];
    for (let at = 0; at < ms; at += SWEEP_STEP_MS) {
      sim.after(at, () => routes.forEach((route) => route.change({ delayMs: from + ((to - from) * at) / ms })));
    }
    upset(sim, routes, { delayMs: from }, ms);
  },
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
