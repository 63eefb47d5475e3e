import { printable } from '../q3proto';
import type { ServerSettings } from './settings';

export const RELAY_KEY = 'q3mesh_relay';
const IN_MOTD = new RegExp(`\\b${RELAY_KEY}=(\\d+)`, 'i');

/** What the admin has said with `sets q3mesh_relay`, or in the message of the day where the serverinfo is full. */
export const relaySetting = (settings: ServerSettings): string =>
  settings.serverinfo(RELAY_KEY).trim() || (IN_MOTD.exec(printable(settings.motd))?.[1] ?? '');

/** Undefined unless that is a port and nothing else. */
export function relayPortOf(settings: ServerSettings): number | undefined {
  const said = relaySetting(settings);
  return /^\d+$/.test(said) && Number(said) >= 1 && Number(said) <= 65535 ? Number(said) : undefined;
}
