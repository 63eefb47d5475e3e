import { isDeepStrictEqual } from 'node:util';
import {
  atoi,
  type ClientMessage,
  Configstring,
  type Download,
  type Gamestate,
  infoGet,
  type ServerMessage,
  SnapFlag,
  type Snapshot,
} from '../q3proto';
import { CommandLine, differInTimescaleAlone, NewCommands, ServerCommands, systeminfoIn } from './commands';
import { Events } from './events';
import { Snapshots } from './snapshots';
import { Usercmds } from './usercmds';
import type { Report, Violation } from './violation';

/** The others go to the game module, whose flood protection they may have to wait out, and for this long. */
const FOR_THE_ENGINE = /^(userinfo|disconnect|cp|vdr|voip|download|nextdl|stopdl|donedl)(\s|$)/;
const FLOOD_WAIT_MS = 2500;
const RATMOD_PREDICTS_MISSILES = 8;
/** Sidecars say this to each other, and no game may hear it. */
const TOKEN_TELL = /^tell \d+ q3mesh:q\d[\w-]{22,62}\??$/;
const TOKEN_CHAT = /^chat "[^"]*: \^6q3mesh:q\d[\w-]{22,62}\??"/;
/** For the sidecar, and no server may hear it. */
const CONSOLE_COMMAND = /^\s*"?q3mesh"?(\s|$)/i;
const PLAYER_COMMAND = /^cs (54[4-9]|5[5-9]\d|60[0-7]) /;
const CARRIED_TOKEN = /(\\(?:c2|g_redteam)\\[^\\]*) q(?:\d[\w-]{22,62}|:[\w-]{3})(?=\\|$)/g;

/** A sidecar may take the tokens out. */
const withoutTokens = (command: string): string =>
  PLAYER_COMMAND.test(command) ? command.replace(CARRIED_TOKEN, '$1') : command;

function gamestateWithoutTokens(gamestate: Gamestate): Gamestate {
  const strings = [...gamestate.configstrings].map(([index, text]) => {
    const start = `cs ${index} `;
    return [index, withoutTokens(start + text).slice(start.length)] as const;
  });
  return { ...gamestate, configstrings: new Map(strings) };
}

const isUserinfo = (text: string): boolean => text.startsWith('userinfo ');
/** Each leg numbers its own commands. */
const contentOf = (gamestate: Gamestate): Gamestate => ({ ...gamestate, serverCommandSequence: 0 });

/**
 * Checks that a sidecar gives the game and the server all that they would have had without it, and nothing else. It
 * shares no code with the sidecar beyond the wire format, and its memory does not grow with the match.
 *
 * Show it the decoded messages of one connection as they are at the sidecar: one that arrives just before the sidecar
 * gets it, and one that leaves as it is sent, whatever the network then does to it. Commands may be repeats or not.
 * Call `finish` once the sidecar has been closed.
 */
export class RuleChecker {
  violations = 0;
  private readonly report: Report = (rule, detail) => {
    this.violations++;
    this.onViolation?.({ rule, detail });
  };
  private readonly snapshots = new Snapshots(this.report);
  private readonly events = new Events(this.report);
  private readonly usercmds = new Usercmds(this.report);
  private readonly serverCommands = new CommandLine('server', this.report);
  private readonly engineCommands = new CommandLine('client', this.report);
  private readonly moduleCommands = new CommandLine('client', this.report);
  private readonly commandsOn = {
    fromServer: new ServerCommands(),
    toGame: new ServerCommands(),
    fromGame: new NewCommands(),
    toServer: new NewCommands(),
  };
  private readonly gamestates: Gamestate[] = [];
  private readonly downloads: Download[] = [];
  /** The server's, as far as its commands have been passed on. */
  private systeminfo = '';
  private lastSnapshot: Snapshot | undefined;
  private lastTime = -Infinity;
  private realTime = 0;
  /** A game that stops doing so in the middle of a map has begun a demo. */
  private takesDeltas = false;
  /** baseq3a's game gets a playerstate that is moved on, or else the old one under the old time. */
  private mayKeepTimes = false;
  private moduleCommandTime = 0;

  /** `userinfo` is that of the game's `connect`. */
  constructor(
    private readonly onViolation?: (violation: Violation) => void,
    private readonly userinfo = '',
  ) {
    this.snapshots.mayMoveOn = atoi(infoGet(userinfo, 'cg_nopredict')) !== 0;
  }

  fromServer(message: ServerMessage): void {
    const { gamestate, snapshot, downloads } = message;
    const leg = this.commandsOn.fromServer;
    const commands = leg.of(message);
    for (const text of commands) if (!TOKEN_CHAT.test(text)) this.serverCommands.expect(withoutTokens(text));
    if (gamestate || commands.length > 0) {
      this.usercmds.setServerId(atoi(infoGet(leg.configstrings.get(Configstring.SYSTEMINFO), 'sv_serverid')));
    }
    if (gamestate) {
      this.gamestates.push(gamestateWithoutTokens(gamestate));
      this.usercmds.noteGamestate();
      this.mayKeepTimes = infoGet(leg.configstrings.get(Configstring.SERVERINFO), 'g_unlagged') !== '';
      this.snapshots.mayMoveOn ||= this.mayKeepTimes;
    }
    this.downloads.push(...downloads);
    if (!snapshot) return;
    const { shifts } = this.usercmds;
    const ratFlags = shifts.used ? atoi(infoGet(leg.configstrings.get(Configstring.SERVERINFO), 'g_ratFlags')) : 0;
    this.snapshots.expect(shifts.takeOff(snapshot, (ratFlags & RATMOD_PREDICTS_MISSILES) !== 0));
    this.realTime = snapshot.serverTime;
    this.events.expect(snapshot);
  }

  toGame(message: ServerMessage): void {
    for (const text of this.commandsOn.toGame.of(message)) this.seeServerCommand(withoutTokens(text));
    if (message.gamestate) this.seeGamestate(gamestateWithoutTokens(message.gamestate));
    if (message.snapshot) this.seeSnapshot(message.snapshot);
    for (const download of message.downloads) {
      if (!isDeepStrictEqual(this.downloads.shift(), download))
        this.report('download-altered', `block ${download.block}`);
    }
  }

  fromGame(message: ClientMessage): void {
    for (const text of this.commandsOn.fromGame.of(message.commands)) {
      if (CONSOLE_COMMAND.test(text)) continue;
      if (!FOR_THE_ENGINE.test(text)) this.moduleCommandTime = this.realTime;
      if (!isUserinfo(text)) this.lineOf(text).expect(text);
    }
    if (message.usercmds.length > 0) {
      this.snapshots.mayMoveOn ||= message.noDelta && this.takesDeltas;
      this.takesDeltas = !message.noDelta;
    }
    this.usercmds.expect(message);
  }

  toServer(message: ClientMessage): void {
    for (const text of this.commandsOn.toServer.of(message.commands))
      this.lineOf(text).see(text, isUserinfo(text) || TOKEN_TELL.test(text));
    this.usercmds.see(message);
  }

  /** Reports whatever the sidecar still owes. */
  finish(): void {
    for (const owing of [this.snapshots, this.serverCommands, this.engineCommands, this.usercmds]) owing.settle();
    if (Math.abs(this.realTime - this.moduleCommandTime) > FLOOD_WAIT_MS) this.moduleCommands.settle();
    if (this.gamestates.splice(0).length > 0) this.report('gamestate-altered', 'never delivered');
    if (this.downloads.splice(0).length > 0) this.report('download-altered', 'never delivered');
  }

  private lineOf(text: string): CommandLine {
    return FOR_THE_ENGINE.test(text) ? this.engineCommands : this.moduleCommands;
  }

  private seeServerCommand(text: string): void {
    const systeminfo = systeminfoIn(text);
    const mayBeOwn = systeminfo !== undefined && differInTimescaleAlone(systeminfo, this.systeminfo);
    if (this.serverCommands.see(text, mayBeOwn)) this.systeminfo = systeminfo ?? this.systeminfo;
  }

  private seeGamestate(gamestate: Gamestate): void {
    const real = this.gamestates.shift();
    if (!real || !isDeepStrictEqual(contentOf(real), contentOf(gamestate))) {
      this.report('gamestate-altered', real ? 'it differs' : 'the server sent none');
    }
    for (const owing of [this.snapshots, this.serverCommands]) owing.settle();
    this.events.reset();
    this.takesDeltas = false;
    this.systeminfo = gamestate.configstrings.get(Configstring.SYSTEMINFO) ?? '';
    this.lastTime = -Infinity;
  }

  private seeSnapshot(snapshot: Snapshot): void {
    if (infoGet(this.userinfo, 'client') !== '' && isDeepStrictEqual(snapshot, this.lastSnapshot)) return;
    const keepsTime = this.mayKeepTimes && isDeepStrictEqual(snapshot.ps, this.lastSnapshot?.ps);
    this.lastSnapshot = snapshot;
    // An inactive one may still carry the time of the map before.
    if (!(snapshot.snapFlags & SnapFlag.NOT_ACTIVE)) {
      const { serverTime } = snapshot;
      const rises = serverTime > this.lastTime || (keepsTime && serverTime === this.lastTime);
      if (!rises) this.report('time-not-rising', `${serverTime} after ${this.lastTime}`);
      this.lastTime = serverTime;
    }
    this.snapshots.see(snapshot);
    this.events.see(snapshot, this.snapshots.mayMoveOn);
  }
}
