export const RULES = {
  'time-not-rising':
    'Active snapshots have strictly rising times between two gamestates. Only Quake3e may get the very same one again.',
  'entity-added': 'The game sees no entity that the server did not send, or has removed.',
  'entity-withheld': 'The game sees every entity that the server sent.',
  'entity-skipped': 'Every real state of an entity reaches the game.',
  'entity-repeated': 'An entity never goes back to an earlier state.',
  'entity-altered': "Only position, velocity, view angles, movement direction and a peer's `solid` differ.",
  'header-skipped': "Every real snapshot's area mask and flags reach the game.",
  'header-repeated': 'The area mask and flags never go back to earlier ones.',
  'header-altered': "The area mask and flags are the server's.",
  'playerstate-skipped': 'Every real playerstate reaches the game.',
  'playerstate-repeated': 'The playerstate never goes back to an earlier one.',
  'playerstate-altered': "Only the origin of a player on a lift differs, and `commandTime` by its usercmd's shift.",
  'event-repeated': 'No event fires more often than it would in the plain game.',
  'gamestate-altered': 'Every gamestate reaches the game as it is.',
  'download-altered': 'Every block of a download reaches the game as it is.',
  'server-command-lost': "Every server command reaches the game, in order, but for a peer's token.",
  'server-command-added': 'The sidecar adds only a systeminfo that differs in timescale alone, and its goodbye.',
  'client-command-lost': "Every command of the game's reaches the server, and those for the game module in order.",
  'client-command-added': 'The sidecar adds only `userinfo`, the `tell` of its token, and its goodbye.',
  'usercmd-lost': 'Every usercmd reaches the server, in order.',
  'usercmd-added':
    'The server gets no usercmd that the game did not make. Only its time may differ, and never be earlier.',
} as const;

export type Rule = keyof typeof RULES;

export interface Violation {
  readonly rule: Rule;
  /** Safe to print. It quotes no command's arguments, which may be passwords. */
  readonly detail: string;
}

export type Report = (rule: Rule, detail: string) => void;
