import { join } from 'node:path';
import { Arena, ARENA_NAME } from '../../src/arena';
import { Random } from '../../src/common';
import { type Client, FACE_TO_FACE, type Lab, type SidecarProcess, sleep, strafeScript } from '../../src/lab/engines';
import { buildPk3 } from '../../src/lab/engines/pk3';
import { faceOff, hold, pause, walk } from './moves';
import { arenaFiles, TappedServer, USUAL_PATH } from './tapped-server';

/** Plays a match, and gives the paths of its captures by the names that they are kept under. */
type Recipe = (lab: Lab) => Promise<Record<string, string>>;

const ROCKET_LAUNCHER = 5;
const onArena = () => ({ map: ARENA_NAME, files: arenaFiles() });

async function strafe(players: readonly Client[], ms: number): Promise<void> {
  await Promise.all(players.map((player) => player.script(strafeScript(new Random(`${player.name} ${ms}`), ms))));
}

async function arm(player: Client): Promise<void> {
  await player.gameCommand('give all');
  await player.script([pause(40), `weapon ${ROCKET_LAUNCHER}`, pause(60)]);
}

const demo: Recipe = async (lab) => {
  const tapped = await TappedServer.open(lab, onArena());
  const [alice, bob] = await tapped.joinBoth();
  await faceOff([alice, bob]);
  await strafe([alice, bob], 6000);
  await Promise.all([walk(alice, Arena.rooms.east), walk(bob, Arena.rooms.north)]);
  await strafe([alice, bob], 1000);
  await Promise.all([walk(alice, Arena.duel[0].origin), walk(bob, Arena.duel[1].origin)]);
  await strafe([alice, bob], 3000);
  return { 'arena-demo': await tapped.atClients.finish() };
};

const baseq3: Recipe = async (lab) => {
  const tapped = await TappedServer.open(lab, { ...onArena(), game: 'baseq3', framing: 'checksum' });
  const atServer = await lab.capture(`udp port ${tapped.server.port}`);
  const players = await tapped.joinBoth();
  await faceOff(players);
  await strafe(players, 7000);
  return { 'arena-baseq3': await tapped.atClients.finish(), 'arena-baseq3-at-server': await atServer.finish() };
};

/** The plain case of `npm run bench:lag`. */
const duel: Recipe = async (lab) => {
  const tapped = await TappedServer.open(lab, {});
  const players = await tapped.joinBoth();
  await Promise.all(players.map((player, i) => player.place(...FACE_TO_FACE[i])));
  await strafe([players[0]], 12_000);
  return { 'bases3-duel': await tapped.atClients.finish() };
};

const lossy: Recipe = async (lab) => {
  const tapped = await TappedServer.open(lab, onArena());
  const [alice, bob] = await tapped.joinBoth();
  await faceOff([alice, bob]);
  // More jitter than half the time between two snapshots, so that some swap.
  await tapped.route.set({ delayMs: 40, jitterMs: 35, loss: 0.05 });
  await strafe([alice, bob], 5000);
  await tapped.route.set({ ...USUAL_PATH, jitterMs: 5, loss: 0.03 });
  await strafe([alice, bob], 7000);
  return { 'arena-lossy': await tapped.atClients.finish() };
};

const fight: Recipe = async (lab) => {
  const tapped = await TappedServer.open(lab, onArena());
  const [alice, bob] = await tapped.joinBoth();
  await faceOff([alice, bob]);
  await arm(alice);
  const since = tapped.server.mark();
  alice.tell('+attack');
  await tapped.server.waitFor('alice killed bob', since);
  alice.tell('-attack');
  await bob.script([pause(250), ...hold('attack', 10)]);
  await alice.gameCommand('say good game');

  // Bob comes to rest on the lift, and alice watches from the yard.
  const [x, y, z] = Arena.lift;
  await Promise.all([bob.gameCommand(`setviewpos ${x} ${y - 60} ${z + 160} 90`), alice.place(Arena.rooms.yard, 90)]);
  await sleep(4000);
  await alice.gameCommand('disconnect');
  await sleep(1000);
  return { 'arena-fight': await tapped.atClients.finish() };
};

const bots: Recipe = async (lab) => {
  const tapped = await TappedServer.open(lab, { map: 'oa_dm1', bots: 5 });
  const players = await tapped.joinBoth();
  // The two need each other in sight for the mesh to have anything to do, and so they must stay alive.
  await Promise.all(players.map((player) => player.gameCommand('god')));
  const { eye, yaw } = await players[0].viewpos();
  await players[0].script(hold('forward', 60));
  await players[1].gameCommand(`setviewpos ${eye[0]} ${eye[1]} ${eye[2] - 16} ${yaw + 180}`);
  await Promise.all(players.map(arm));
  for (const player of players) player.tell('+attack');
  await strafe(players, 12_000);
  await tapped.server.waitFor(' killed ');
  return { 'dm1-bots': await tapped.atClients.finish() };
};

const mapChange: Recipe = async (lab) => {
  const tapped = await TappedServer.open(lab, onArena());
  const players = await tapped.joinBoth();
  const command = async (text: string): Promise<void> => {
    const since = tapped.server.mark();
    tapped.server.tell(text);
    await Promise.all(players.map(({ name }) => tapped.server.entered(name, since)));
  };
  await faceOff(players);
  await strafe(players, 3000);
  await command('map_restart 0');
  await faceOff(players);
  await strafe(players, 3000);
  await command('devmap oa_bases3');
  await Promise.all(players.map((player, i) => player.place(...FACE_TO_FACE[i])));
  await strafe(players, 3000);
  return { 'map-change': await tapped.atClients.finish() };
};

const download: Recipe = async (lab) => {
  const files = { 'arena.pk3': buildPk3(arenaFiles()) };
  const tapped = await TappedServer.open(lab, { map: ARENA_NAME, files, pure: true, cvars: { sv_allowDownload: 1 } });
  const alice = await tapped.join('alice', { cl_allowDownload: 1 }, {});
  await strafe([alice], 2000);
  return { download: await tapped.atClients.finish() };
};

const meshed: Recipe = async (lab) => {
  const files = arenaFiles();
  const server = await lab.server({ map: ARENA_NAME, files });
  const route = await lab.delays().route(server.port, USUAL_PATH);
  const capture = await lab.capture(`udp and not port ${server.port}`);
  const recording = join(lab.folder, 'recording.pcap');
  const players: Client[] = [];
  const sidecars: SidecarProcess[] = [];
  for (const name of ['alice', 'bob']) {
    const sidecar = await lab.sidecar({
      name,
      server,
      via: route,
      args: name === 'alice' ? ['--record', recording] : [],
    });
    sidecars.push(sidecar);
    players.push(await lab.client({ name, server, via: sidecar, files }));
  }
  await Promise.all([faceOff(players), sidecars[0].meshedWith('bob'), sidecars[1].meshedWith('alice')]);
  await strafe(players, 4000);
  await sidecars[0].stop();
  return { 'arena-meshed': await capture.finish(), 'arena-recording': recording };
};

export const MATCHES: Record<string, Recipe> = { demo, baseq3, duel, lossy, fight, bots, mapChange, download, meshed };
