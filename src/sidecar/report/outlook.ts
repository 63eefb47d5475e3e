// The one wording of why there is no gain, and of what to do about it. Console, log, page, JSON and doctor all use it.

import type { SidecarEvent } from '../events';

/** What a player gets from q3mesh: in the match, against one peer, or on a server that is only being looked at. */
export interface Outlook {
  /** Null while it cannot be told. */
  readonly gain: boolean | null;
  /** How much sooner a peer is drawn. An estimate. */
  readonly gainMs: number | null;
  /** The rest is null where there is a gain. The cause is stable, for programs. */
  readonly cause: Cause | null;
  /** A clause, safe to print. */
  readonly reason: string | null;
  /** Whole sentences. Null where the player can only wait. */
  readonly advice: string | null;
}

interface Wording {
  /** `%` stands for the detail, in the advice too. */
  readonly reason: string;
  readonly advice?: string;
  /** `passing` ends by itself, and is not announced. `unknown` lasts, and may or may not cost the gain. */
  readonly kind?: 'passing' | 'unknown';
  /** Under this code the log tells of it, as a cause of the whole match. */
  readonly log?: SidecarEvent['code'];
}

const FRESH = 'Type /q3mesh view fresh';
const ONLY_ADMIN = "Only the server's admin can change that.";
const RECONNECT = "To go back, type in the game's console: /reconnect";

const OF_CONNECTION = {
  'no-game': { reason: 'no game is connected', advice: '%', kind: 'passing' },
  connecting: { reason: 'the game is connecting', kind: 'passing' },
  'no-answer': {
    reason: 'the server does not answer',
    advice: 'Trying again for as long as the game does.',
    log: 'server-silent',
  },
  password: {
    reason: 'the server needs a password',
    advice: "Type it in the game's console: /password PASSWORD",
    log: 'password',
  },
  'cd-key': {
    reason:
      "the server has id's authorize server check your CD key (sv_strictAuth), and the game presents its key only " +
      'when it connects to an internet address',
    advice: 'Join this server directly.',
    log: 'cd-key',
  },
  refused: { reason: 'the server refuses the game: %', advice: 'The game keeps trying.', log: 'refused' },
  'server-silent': {
    reason: 'the server does not answer',
    advice: 'It may be loading a map, or be down, or your connection is. Wait, or join another.',
    log: 'server-silent',
  },
  'game-silent': {
    reason: 'the game does not answer',
    advice: 'If it has crashed, start it and connect again.',
    log: 'game-silent',
  },
  left: { reason: 'the game has left the server', advice: RECONNECT, log: 'disconnected' },
  dropped: { reason: 'the server ended the connection: %', advice: RECONNECT, log: 'disconnected' },
  'timed-out': { reason: 'the server has stopped answering', advice: RECONNECT, log: 'disconnected' },
  loading: { reason: 'the map is loading', kind: 'passing' },
  intermission: { reason: 'the match is over, and the mesh comes back with the next map', kind: 'passing' },
} as const satisfies Record<string, Wording>;

/** With these we take no part in the mesh. */
const OF_NO_MESH = {
  'no-mesh': { reason: 'q3mesh was started with --no-mesh', advice: 'Start it without that flag.' },
  off: { reason: 'you have switched q3mesh off', advice: 'Type /q3mesh on' },
  consent: {
    reason: 'q3mesh waits to hear whether it may show your IP address to the other players',
    advice: 'Answer in its terminal, or on its page.',
  },
  'no-consent': {
    reason: 'you have chosen not to show your IP address on public servers',
    advice: 'To mesh, start q3mesh with --private or --room, or say: q3mesh settings show-address yes',
    log: 'token',
  },
  unreadable: {
    reason: 'this server speaks a protocol that q3mesh cannot read',
    advice: 'The match goes on through it, with no mesh.',
    log: 'unreadable',
  },
  fault: { reason: 'a bug in q3mesh ended the mesh', advice: 'Type /reconnect, and please report what the log says.' },
  'turned-off': { reason: "the server's admin has turned q3mesh off", advice: 'Play as usual.', log: 'token' },
  'unknown-value': {
    reason: `the server's admin has set q3mesh to "%", which this release takes for no`,
    advice: 'Play as usual, or try a newer q3mesh.',
    log: 'token',
  },
  'serverinfo-full': {
    reason: "the server's serverinfo is too full to show whether its admin has turned q3mesh off",
    advice: 'The admin can allow it by putting q3mesh=1 into g_motd.',
    log: 'token',
  },
  'not-all': {
    reason: "the server's admin allows the mesh only while everyone in play has q3mesh, and % has none",
    advice: 'It begins when they have, or spectate.',
    log: 'token',
  },
  'token-dropped': {
    reason: "this server's game does not pass our token on to the other players",
    advice: 'Play as usual: q3mesh cannot find peers under this mod.',
    log: 'token',
  },
  'userinfo-full': {
    reason: 'your userinfo is too long for a token',
    advice: 'Shorten or unset some of what /clientinfo lists.',
    log: 'token',
  },
  'gamestate-full': {
    reason: "the server's gamestate is too full for a token",
    advice: 'It may fit on another map, or with fewer players.',
    log: 'token',
  },
  'no-map': {
    reason: 'q3mesh could not load the map',
    advice: 'Give --game-path the folder that holds baseq3 or baseoa.',
  },
} as const satisfies Record<string, Wording>;

const OF_MATCH = {
  spectating: { reason: 'you are spectating', advice: 'Only those in play are shown sooner.', log: 'view' },
  synchronous: { reason: 'the server has g_synchronousClients on', advice: ONLY_ADMIN, log: 'view' },
  timescale: { reason: 'the server has a timescale of its own', advice: ONLY_ADMIN, log: 'view' },
  'configstrings-full': {
    reason: "the server's configstrings are nearly full",
    advice: 'There may be room on another map.',
    log: 'view',
  },
  physics: {
    reason: "q3mesh cannot predict this server's movement, so peers see you late, and you may see them late too",
    advice: 'Let the game download the mod, or give its folder with --game-path. The log tells more.',
    kind: 'unknown',
  },
  alone: { reason: 'nobody else has q3mesh', advice: 'A friend who runs it on this server is found by itself.' },
  several: { reason: 'none of the % players with q3mesh is shown sooner', advice: 'Type /q3mesh for the causes.' },
} as const satisfies Record<string, Wording>;

/** Each follows the peer's name. */
const OF_PEER = {
  linking: { reason: 'the link is being made', kind: 'passing' },
  measuring: { reason: 'the gain is being measured', kind: 'passing' },
  'peer-loading': { reason: 'their map is still loading', kind: 'passing' },
  'peer-spectating': { reason: 'they are spectating', advice: 'Only those in play are shown sooner.' },
  'no-token': {
    reason: 'their token has not arrived',
    advice: 'It travels as private chat here, so it needs you both in play and not muted.',
  },
  'no-address': {
    reason: 'their q3mesh has no address that we may call',
    advice: 'They can run q3mesh doctor, or give --advertise.',
  },
  'peer-silent': {
    reason: 'their q3mesh does not answer',
    advice: 'It may have stopped. If a router or firewall is in the way, q3mesh doctor tells each of you what to do.',
  },
  private: {
    reason: 'you are private, and the server has no relay',
    advice: 'Start q3mesh without --private, or ask the admin to run q3mesh relay.',
  },
  'peer-private': {
    reason: 'they are private, and the server has no relay',
    advice: 'Ask the admin to run q3mesh relay.',
  },
  'peer-off-relay': {
    reason: 'you are private, and their q3mesh is not at the relay',
    advice: 'It may have stopped, or be too old to know of relays.',
  },
  'relay-trouble': { reason: "there is no direct route, and the server's relay %", advice: "Tell the server's admin." },
  'peer-left': { reason: 'they have left the mesh', advice: 'They can type /q3mesh to see why.' },
  'peer-gone': { reason: 'they have left the server' },
  'other-map': { reason: 'they have another version of the map', advice: "Both of you need the server's pk3." },
  strayed: { reason: "their positions disagreed with the server's", advice: 'They get a new chance on the next map.' },
  late: {
    reason: 'their positions came later than their route explains',
    advice: 'They get a new chance on the next map.',
  },
  malformed: { reason: 'their token is malformed', advice: 'They can type /reconnect.' },
  'other-version': { reason: 'they run a release that we cannot link with', advice: 'Both of you update q3mesh.' },
  room: { reason: 'they are in a private room', advice: 'Ask for its secret, and start q3mesh with --room.' },
  'not-our-room': { reason: 'they are not in our room', advice: 'Both of you give the same --room, or none.' },
  'slow-route': {
    reason: 'the route between you is no faster than the way through the server',
    advice: 'There is nothing to gain from here.',
  },
  'near-server': {
    reason: 'you are so close to the server that this view has nothing to add',
    advice: `${FRESH} to see them sooner all the same.`,
  },
  rewinds: {
    reason: 'the server rewinds shots in a way that q3mesh cannot set',
    advice: `${FRESH} to see them sooner. You must then aim behind them.`,
  },
  'rewinds-mixed': {
    reason: 'the server rewinds shots, and here that needs q3mesh at every opponent',
    advice: `${FRESH} to see them sooner. You must then aim behind them.`,
  },
} as const satisfies Record<string, Wording>;

const WORDINGS = { ...OF_CONNECTION, ...OF_NO_MESH, ...OF_MATCH, ...OF_PEER };

export type Cause = keyof typeof WORDINGS;

const wordingOf = ({ cause }: Outlook): Wording | undefined => (cause ? WORDINGS[cause] : undefined);

export const gaining = (gainMs: number): Outlook => ({ gain: true, gainMs, cause: null, reason: null, advice: null });

/** `detail` must be safe to print. */
export function because(cause: Cause, detail = ''): Outlook {
  const { reason, advice, kind }: Wording = WORDINGS[cause];
  const filled = (text: string): string => text.replace('%', () => detail);
  const gain = kind ? { gain: null, gainMs: null } : { gain: false, gainMs: 0 };
  return { ...gain, cause, reason: filled(reason), advice: advice === undefined ? null : filled(advice) };
}

/** The game does not know that we have moved it to `server`. */
export const afterMoveTo = (server: string, outlook: Outlook): Outlook =>
  outlook.advice === RECONNECT
    ? { ...outlook, advice: `/reconnect leads to your earlier server. From there, type: /q3mesh connect ${server}` }
    : outlook;

export const isPassing = (outlook: Outlook): boolean => wordingOf(outlook)?.kind === 'passing';

export const logCodeOf = (outlook: Outlook): SidecarEvent['code'] | undefined => wordingOf(outlook)?.log;

export const forbidsMesh = ({ cause }: Outlook): boolean => cause !== null && cause in OF_NO_MESH;

/** It differs from peer to peer, as a gain does. */
export const isOfPeer = ({ cause }: Outlook): boolean => cause === null || cause in OF_PEER;

/** A clause: the gain, or why there is none. */
export const inShort = ({ gainMs, reason }: Outlook): string => reason ?? `about ${gainMs} ms sooner`;

/** The same with a full stop, and the advice. */
export function withAdvice(outlook: Outlook): string {
  const clause = inShort(outlook).replace(/\.?$/, '.');
  return outlook.advice ? `${clause} ${outlook.advice}` : clause;
}

export const asSentence = (text: string): string => text.replace(/^(?!q3mesh)./, (first) => first.toUpperCase());
