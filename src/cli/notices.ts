// What a session says at its start.

import { existsSync, statSync } from 'node:fs';
import { type Endpoint, formatEndpoint } from '../common';
import type { ServerAnswer } from '../host';
import { atoi, infoGet, printable } from '../q3proto';
import type { SettingsFile } from '../settings';
import { asSentence, because, withAdvice } from '../sidecar';
import type { Log } from './log';
import type { SessionFlags } from './session-flags';

const PRIVACY_NOTICE =
  'Everyone on the server can see your IP address in your token, and a modified sidecar can tell roughly where on the ' +
  'map you are. --no-mesh turns both off.';
const PRIVATE_NOTICE =
  "No other player learns your IP address, and you mesh only through the server's relay. A modified sidecar can still " +
  'tell roughly where on the map you are.';
const ROOM_NOTICE =
  "Those who have the room's secret can see your IP address in your token, and with a modified sidecar tell roughly " +
  'where on the map you are.';
const WEAK_ROOM =
  "The room's secret can be guessed from your token, by anyone on the server, and your address is then open to them. " +
  'Choose several random words.';
const isGuessable = (secret: string): boolean => secret.length < 12 || new Set(secret).size < 7 || /^\d+$/.test(secret);

export function warnOfChoices(flags: SessionFlags, settings: SettingsFile, log: Log): void {
  const { gamePath = [], room } = flags;
  if (flags.settings && !existsSync(settings.path)) {
    log('info', `There is no ${settings.path}, so no settings apply.`, { code: 'settings' });
  }
  for (const path of gamePath) {
    const trouble = existsSync(path) ? !statSync(path).isDirectory() && 'is not a folder' : 'does not exist';
    if (trouble) log('warn', `--game-path ${path} ${trouble}.`, { code: 'game-path' });
  }
  for (const name of settings.unknownNames()) {
    log('warn', `${settings.path} has "${printable(name)}", which this release ignores.`, { code: 'settings' });
  }
  if (room && isGuessable(room)) log('warn', WEAK_ROOM, { code: 'room' });
}

export function tellOfPrivacy(choices: { private?: boolean; room?: unknown }, log: Log): void {
  log('info', choices.private ? PRIVATE_NOTICE : choices.room ? ROOM_NOTICE : PRIVACY_NOTICE, { code: 'privacy' });
}

export function tellOfServer(server: Endpoint, answer: ServerAnswer, log: Log): void {
  const { info } = answer;
  if (info === undefined) {
    if (answer.silence === 'status-only') return log('info', answer.trouble, { code: 'server' });
    return log('warn', `${answer.trouble} We will try again whenever the game does.`, { code: 'server-silent' });
  }
  const [name, map] = ['sv_hostname', 'mapname'].map((key) => printable(infoGet(info, key)));
  const password = atoi(infoGet(info, 'g_needpass')) ? ` ${asSentence(withAdvice(because('password')))}` : '';
  log('info', `${formatEndpoint(server)} is "${name}", playing ${map}.${password}`, { code: 'server' });
}
