// What `doctor` learns from a server without joining it.

import { GameFiles } from '../bsp';
import { isReadableProtocol } from '../capture/demo';
import { type Endpoint, formatEndpoint } from '../common';
import { type GameProfile, profileOf, ServerSettings } from '../profile';
import { atoi, infoGet, printable } from '../q3proto';
import { findCgame } from '../qvm/shell';
import { DEFAULT_MAX_PACKETS, estimateGainMs, explainRewinding, Levers, serverLagMs, type View } from '../sidecar';
import { askServer, type HostAndPort, resolve, type ServerAnswer } from '../host';
import { failure, type Finding, ok, skipped, warning } from './doctor-finding';
import { gameFor, runsOpenArena } from '../games';

const PINGS = 3;
const STOCK_GAMES = ['baseq3', 'OpenArena'];
/** At the stock `snaps 20`. */
const SNAPSHOT_INTERVAL_MS = 50;
/** Two players in one region. */
const PEER_ROUND_TRIP_MS = 10;
const STOCK_USERINFO = (key: string): string => (key === 'cg_delag' ? '1' : '');

interface Player {
  readonly roots: readonly string[];
  /** Those that `play` would choose from. */
  readonly games: readonly string[];
  readonly view: View;
}

export async function examineServer(
  address: HostAndPort,
  player: Player,
): Promise<{ endpoint?: Endpoint; findings: Finding[] }> {
  const endpoint = await resolve(address).catch((error: Error) => error);
  if (endpoint instanceof Error) {
    return { findings: [failure('server', endpoint.message, 'Check its spelling, and your connection.')] };
  }
  const at = formatEndpoint(endpoint);
  const answer = await ping(endpoint);
  if (answer.info === undefined) {
    const advice = answer.sent
      ? 'Check the address and the port, that the server is up, and that no firewall blocks UDP.'
      : "Check this machine's connection, VPN and firewall. An IPv6 address needs an IPv6 connection.";
    return { endpoint, findings: [failure('server', answer.trouble, advice)] };
  }

  const { info, from, pingMs } = answer;
  const elsewhere = formatEndpoint(from) === at ? '' : ` It answers from ${formatEndpoint(from)}.`;
  const profile = profileOf(ServerSettings.ofStatus(info));
  const greeting = `${at} is "${printable(infoGet(info, 'sv_hostname'))}", with a ping of ${pingMs} ms.${elsewhere}`;
  const files = new GameFiles(player.roots);
  const findings = [
    atoi(infoGet(info, 'g_needpass'))
      ? warning('server', `${greeting} It needs a password.`, "Type it in the game's console: /password PASSWORD")
      : ok('server', greeting),
    checkProtocol(info),
    checkMod(info, profile, player.games),
    await checkMap(profile, files),
    await checkPredictor(profile, files),
    checkLagCompensation(profile, player.view),
    checkPermission(profile),
  ];
  const obstacle = findings.find(
    ({ check, status }) => status === 'failure' || (status !== 'ok' && ['map', 'opt-out'].includes(check)),
  );
  const gain = obstacle
    ? skipped('gain', 'None, as there would be no mesh.', `See "${obstacle.check}" above.`)
    : checkGain(profile, pingMs, player.view);
  return { endpoint, findings: [...findings, gain] };
}

/** The least of a few, since a server answers only between its frames, and a query may have been repeated. */
async function ping(server: Endpoint): Promise<ServerAnswer & { pingMs: number }> {
  const timed = async (at: Endpoint): Promise<ServerAnswer & { pingMs: number }> => {
    const start = performance.now();
    return { ...(await askServer(at)), pingMs: Math.round(performance.now() - start) };
  };
  let best = await timed(server);
  for (let n = 1; n < PINGS && best.info !== undefined; n++) {
    const next = await timed(best.from);
    if (next.info === undefined) break;
    best = { ...next, pingMs: Math.min(next.pingMs, best.pingMs) };
  }
  return best;
}

function checkProtocol(info: string): Finding {
  const protocol = atoi(infoGet(info, 'protocol') || infoGet(info, 'com_protocol'));
  if (isReadableProtocol(protocol)) return ok('protocol', `Protocol ${protocol}`);
  return protocol === 0
    ? warning('protocol', 'The server names no protocol.', 'Try it: what q3mesh cannot read, it passes on as it is.')
    : failure(
        'protocol',
        `Protocol ${protocol} is not that of Quake III 1.32 or OpenArena.`,
        'Join this server directly, with the game that it is made for.',
      );
}

function checkMod(info: string, { name }: GameProfile, games: readonly string[]): Finding {
  const mod = printable(infoGet(info, 'gamename')) || 'unnamed';
  if (games.length > 0 && !gameFor(games, info)) {
    const needed = runsOpenArena(info) ? 'OpenArena' : 'Quake III';
    return warning(
      'mod',
      `${mod} seems to need ${needed}, which was not found.`,
      'Install it, or name it with --game.',
    );
  }
  return ok('mod', `${mod}, which q3mesh takes for ${name}.`);
}

async function checkPredictor({ name, map }: GameProfile, files: GameFiles): Promise<Finding> {
  const cgame = await findCgame(files, map).catch((error: Error) => error);
  if (cgame && !(cgame instanceof Error)) {
    return ok(
      'predictor',
      `The built-in physics while they agree with the server, and otherwise ${printable(cgame.source)}`,
    );
  }
  if (STOCK_GAMES.includes(name)) return ok('predictor', `The built-in physics, which are those of ${name}.`);
  return warning(
    'predictor',
    `The built-in physics, which may not be the mod's: ${cgame ? printable(cgame.message) : 'no vm/cgame.qvm was found for it.'}`,
    "Let the game download the mod, or give the game's folder with --game-path. Until then peers get your position while it is nearly right.",
  );
}

function checkMap({ map }: GameProfile, files: GameFiles): Promise<Finding> {
  return files.loadMap(map).then(
    ({ source }) => ok('map', source),
    (error: Error) => warning('map', error.message, 'Let the game download it, or give its folder with --game-path.'),
  );
}

function checkLagCompensation(profile: GameProfile, view: View): Finding {
  const explanation = explainRewinding(profile, STOCK_USERINFO, view);
  if (!explanation) return ok('lag-compensation', 'Off, so a fresher picture is also better to aim at.');
  return profile.rewinding.toUsercmdTime
    ? ok('lag-compensation', explanation)
    : warning('lag-compensation', explanation, 'Choose with --view between your aim and the gain.');
}

function checkPermission({ ban }: GameProfile): Finding {
  if (!ban) return ok('opt-out', 'The admin has not turned q3mesh off.');
  return ban.cause === 'serverinfo-full'
    ? warning('opt-out', `No mesh: ${ban.reason}.`, 'Only a player can read g_motd, so join to find out.')
    : warning('opt-out', `No mesh: ${ban.reason}.`, 'It will only relay here. Play as usual.');
}

function checkGain(profile: GameProfile, pingMs: number, view: View): Finding {
  const { serverMs, gainMs } = lagToExpect(profile, pingMs, view);
  const peer = `a player with q3mesh and your ping, at a round trip of ${PEER_ROUND_TRIP_MS} ms from you`;
  if (gainMs) return ok('gain', `About ${gainMs} of ${serverMs} ms of display lag, for ${peer}.`);
  const freshMs = lagToExpect(profile, pingMs, 'fresh').gainMs;
  return warning('gain', `None with --view ${view}.`, `--view fresh would gain about ${freshMs} of ${serverMs} ms.`);
}

/** By the model of the live line and the status page. */
function lagToExpect(profile: GameProfile, pingMs: number, view: View): { serverMs: number; gainMs: number } {
  const snapshotIntervalMs = Math.max(SNAPSHOT_INTERVAL_MS, profile.serverFrameMs);
  const path = { pingMs, snapshotIntervalMs, maxPackets: DEFAULT_MAX_PACKETS };
  const gainMs = estimateGainMs(path, PEER_ROUND_TRIP_MS, (timing, offeredMs) =>
    new Levers(profile, STOCK_USERINFO, view, timing).usualMaxGainMs(offeredMs, true),
  );
  return { serverMs: serverLagMs(path), gainMs };
}
