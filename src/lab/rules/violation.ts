export const RULES = {
  'time-not-rising': 'Active snapshots have strictly rising times between two gamestates.',
  'entities-skipped': "Every real snapshot's entities reach the game.",
  'entities-repeated': 'The entities never go back to an earlier real snapshot.',
  'entity-added': 'The game sees no entity that the server did not send.',
  'entity-withheld': 'The game sees every entity that the server sent.',
  'entity-altered': "Only position, velocity, view angles, movement direction and a peer's `solid` differ.",
  'header-altered': 'The area mask and the flags of a snapshot are those of its entities.',
  'playerstate-skipped': 'Every real playerstate reaches the game.',
  'playerstate-repeated': 'The playerstate never goes back to an earlier one.',
  'playerstate-altered': "Only the origin of a lift's rider differs.",
  'event-repeated': 'No event fires more often than it would in the plain game.',
  'gamestate-altered': 'Every gamestate reaches the game as it is.',
  'download-altered': 'Every block of a download reaches the game as it is.',
  'server-command-lost': 'Every server command reaches the game, in order.',
  'server-command-added': 'The sidecar adds only a systeminfo that differs in timescale alone, and its goodbye.',
  'client-command-lost': "Every command of the game's reaches the server, in order.",
  'client-command-added': 'The sidecar adds only `userinfo` and its goodbye.',
  'usercmd-lost': 'Every usercmd reaches the server, in order.',
  'usercmd-added': 'The server gets no usercmd that the game did not make.',
} as const;

export type Rule = keyof typeof RULES;

export interface Violation {
  readonly rule: Rule;
  /** Safe to print. It quotes no command's arguments, which may be passwords. */
  readonly detail: string;
}

export type Report = (rule: Rule, detail: string) => void;
