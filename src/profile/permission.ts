import { printable } from '../q3proto';
import type { ServerSettings } from './settings';

const KEY = 'q3mesh';
const YES = /^(0*1|on|yes|true)$/i;
const NO = /^(0+|off|no|false)$/i;
const ALL = /^all$/i;
const IN_MOTD = /\bq3mesh=(\w+)/i;

/** Why the server's admin must be taken to forbid the mesh. */
export interface Ban {
  readonly cause: 'turned-off' | 'unknown-value' | 'serverinfo-full';
  /** What the admin wrote, if we do not know it. Safe to print. */
  readonly value?: string;
}

/** An admin says `sets q3mesh VALUE`. A full serverinfo can lose that, so `q3mesh=VALUE` in the message of the day counts too. */
function valuesIn(settings: ServerSettings): string[] {
  const inMotd = IN_MOTD.exec(printable(settings.motd))?.[1] ?? '';
  return [settings.serverinfo(KEY).trim(), inMotd].filter((value) => value !== '');
}

/** A no in either place stands. */
export function banOf(settings: ServerSettings): Ban | undefined {
  const said = valuesIn(settings);
  const refusal = said.find((value) => !YES.test(value) && !ALL.test(value));
  if (refusal !== undefined)
    return NO.test(refusal) ? { cause: 'turned-off' } : { cause: 'unknown-value', value: printable(refusal) };
  return said.length === 0 && settings.mayHaveLost(KEY) ? { cause: 'serverinfo-full' } : undefined;
}

export const demandsLevelField = (settings: ServerSettings): boolean =>
  valuesIn(settings).some((value) => ALL.test(value));
