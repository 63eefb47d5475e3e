// What `doctor` learns from a server without joining it.

import { GameFiles } from '../bsp';
import { isReadableProtocol } from '../capture/demo';
import { type Endpoint, formatEndpoint } from '../common';
import { type GameProfile, profileOf, ServerSettings } from '../profile';
import { atoi, infoGet, printable } from '../q3proto';
import { findCgame } from '../qvm/shell';
import {
  asSentence,
  because,
  explainRewinding,
  forecast,
  type Outlook,
  stockUserinfo,
  USUAL_PEER_ROUND_TRIP_MS,
  type View,
} from '../sidecar';
import { askServer, type HostAndPort, resolve, type ServerAnswer } from '../host';
import { failure, type Finding, ok, skipped, warning } from './doctor-finding';
import { gameFor, runsOpenArena } from '../games';

const PINGS = 3;
const STOCK_GAMES = ['baseq3', 'OpenArena'];

interface Player {
  readonly roots: readonly string[];
  /** Those that `play` would choose from. */
  readonly games: readonly string[];
  readonly view: View;
}

export async function examineServer(
  address: HostAndPort,
  player: Player,
): Promise<{ endpoint?: Endpoint; state?: Outlook; findings: Finding[] }> {
  const endpoint = await resolve(address).catch((error: Error) => error);
  if (endpoint instanceof Error) {
    return { findings: [failure('server', endpoint.message, 'Check its spelling, and your connection.')] };
  }
  const at = formatEndpoint(endpoint);
  const answer = await ping(endpoint);
  if (answer.info === undefined) {
    if (answer.silence === 'status-only') {
      return {
        endpoint,
        findings: [warning('server', answer.trouble, 'It may be behind a proxy. Join it, and type /q3mesh.')],
      };
    }
    const advice =
      answer.silence === 'total'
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
      ? warning('server', `${greeting} It needs a password.`, because('password').advice!)
      : ok('server', greeting),
    checkProtocol(info),
    checkMod(info, profile, player.games),
    await checkMap(profile, files),
    await checkPredictor(profile, files),
    checkLagCompensation(profile, player.view),
    checkPermission(profile),
  ];
  const { outlook: state, serverLagMs } = forecast(profile, pingMs, player.view);
  const obstacle = findings.find(
    ({ check, status }) => status === 'failure' || (status !== 'ok' && ['map', 'opt-out'].includes(check)),
  );
  const gain = obstacle
    ? skipped('gain', 'None, as there would be no mesh.', `See "${obstacle.check}" above.`)
    : checkGain(state, serverLagMs);
  const lack = obstacle && { protocol: because('unreadable'), map: because('no-map') }[obstacle.check];
  return { endpoint, state: lack ?? state, findings: [...findings, gain] };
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

function checkMod(info: string, { name, family }: GameProfile, games: readonly string[]): Finding {
  const mod = printable(infoGet(info, 'gamename')) || 'unnamed';
  if (games.length > 0 && !gameFor(games, info)) {
    const needed = runsOpenArena(info) ? 'OpenArena' : 'Quake III';
    return warning(
      'mod',
      `${mod} seems to need ${needed}, which was not found.`,
      'Install it, or name it with --game.',
    );
  }
  if (STOCK_GAMES.includes(name)) return ok('mod', `${mod}, which q3mesh takes for stock ${name}.`);
  const base = family === 'openarena' ? 'OpenArena' : 'Quake III';
  const what = / mod\b/.test(name) ? name : `${name}, a mod of ${base}`;
  return ok(
    'mod',
    `${mod}, which q3mesh takes for ${what}. Where its movement differs, q3mesh runs its code to predict you.`,
  );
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
  const explanation = explainRewinding(profile, stockUserinfo, view);
  if (!explanation) return ok('lag-compensation', 'Off, so a fresher picture is also better to aim at.');
  return profile.rewinding.toUsercmdTime
    ? ok('lag-compensation', explanation)
    : warning('lag-compensation', explanation, 'Choose with --view between your aim and the gain.');
}

function checkPermission({ ban, levelField }: GameProfile): Finding {
  if (!ban) {
    return ok(
      'opt-out',
      levelField
        ? 'The admin allows the mesh while everyone in play has q3mesh.'
        : 'The admin has not turned q3mesh off.',
    );
  }
  const { reason, advice } = because(ban.cause, ban.value);
  const unsure = ban.cause === 'serverinfo-full' ? ' Only a player can read that, so join to find out.' : '';
  return warning('opt-out', `No mesh: ${reason}.`, advice + unsure);
}

function checkGain({ gain, gainMs, reason, advice }: Outlook, serverLagMs: number): Finding {
  const peer = `a player with q3mesh and your ping, at a round trip of ${USUAL_PEER_ROUND_TRIP_MS} ms from you`;
  if (gain) return ok('gain', `About ${gainMs} of ${serverLagMs} ms of display lag, for ${peer}.`);
  return warning('gain', `None. ${asSentence(reason!)}.`, advice!);
}
