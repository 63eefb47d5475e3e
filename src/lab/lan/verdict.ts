import type { Lag } from '../../lag';
import type { PlayerReport } from './desk';

/** More than a frame. A sidecar that gains nothing is as likely a little ahead as a little behind. */
export const MARGIN_MS = 10;

export interface Watcher {
  readonly name: string;
  readonly meshed: boolean;
  readonly lag: Lag | undefined;
}

/** What the match still lacks before it can be measured. */
export function whatIsMissing(players: readonly PlayerReport[]): string | undefined {
  const absent = players.find(({ running }) => !running);
  if (absent) return `${absent.name} is not playing`;
  const withSidecars = players.filter(({ meshedWith }) => meshedWith);
  for (const { name, meshedWith } of withSidecars) {
    const stranger = withSidecars.find((other) => other.name !== name && !meshedWith!.includes(other.name));
    if (stranger) return `the mesh has not formed between ${name} and ${stranger.name}`;
  }
  return undefined;
}

/** Holds the slowest meshed watcher against the fastest plain one. */
export function verdictOf(watchers: readonly Watcher[]): { passed: boolean; reason: string } {
  const blind = watchers.find(({ lag }) => !lag?.keyChanges);
  if (blind) return { passed: false, reason: `${blind.name} did not see the mover turn` };

  const [displayLag, reaction] = (['displayLagMs', 'reactionMs'] as const).map((figure) => {
    const of = (meshed: boolean): number[] =>
      watchers.filter((watcher) => watcher.meshed === meshed).map(({ lag }) => lag![figure]);
    return Math.min(...of(false)) - Math.max(...of(true));
  });
  const passed = Math.min(displayLag, reaction) >= MARGIN_MS;
  const gain = `the mesh formed, and gained ${displayLag.toFixed(0)} ms of display lag and ${reaction.toFixed(0)} ms of reaction`;
  return { passed, reason: passed ? gain : `${gain}; it must gain ${MARGIN_MS} ms of each` };
}

export function tableOf(watchers: readonly Watcher[]): string[] {
  const heads = ['display lag ms', 'reaction ms', 'bad frames %', 'turns'];
  const row = (name: string, route: string, cells: readonly string[]): string =>
    name.padEnd(12) + route.padEnd(6) + cells.map((cell, i) => cell.padStart(heads[i].length + 2)).join('');
  return [
    row('watcher', '', heads),
    ...watchers.map(({ name, meshed, lag }) => {
      const figures = lag ? [lag.displayLagMs, lag.reactionMs, 100 * lag.badShare].map((n) => n.toFixed(1)) : [];
      return row(name, meshed ? 'meshed' : 'plain', lag ? [...figures, String(lag.keyChanges)] : []);
    }),
  ];
}
