import { printable } from '../q3proto';
import type { ServerSettings } from './settings';

const KEY = 'q3mesh';
const YES = /^(0*1|on|yes|true)$/i;
const NO = /^(0+|off|no|false)$/i;
const IN_MOTD = /\bq3mesh=(\w+)/i;

/** Why the server's admin must be taken to forbid the mesh. */
export interface Ban {
  readonly cause: 'turned-off' | 'unknown-value' | 'serverinfo-full';
  /** For people. Safe to print. */
  readonly reason: string;
}

/**
 * An admin says `sets q3mesh 0` or `1`. A full serverinfo can lose that, so `q3mesh=0` or `q3mesh=1` in the message of
 * the day counts too. A no in either place stands.
 */
export function banOf(settings: ServerSettings): Ban | undefined {
  const inMotd = IN_MOTD.exec(printable(settings.motd))?.[1] ?? '';
  const said = [settings.serverinfo(KEY).trim(), inMotd].filter((value) => value !== '');
  const refusal = said.find((value) => !YES.test(value));
  if (refusal !== undefined) {
    return NO.test(refusal)
      ? { cause: 'turned-off', reason: "the server's admin has turned q3mesh off" }
      : {
          cause: 'unknown-value',
          reason: `the server's admin has set q3mesh to "${printable(refusal)}", which this release takes for no`,
        };
  }
  if (said.length > 0 || !settings.mayHaveLost(KEY)) return undefined;
  return {
    cause: 'serverinfo-full',
    reason:
      "the server's serverinfo is too full to show whether its admin has turned q3mesh off. " +
      'The admin can allow it by putting q3mesh=1 into g_motd',
  };
}
