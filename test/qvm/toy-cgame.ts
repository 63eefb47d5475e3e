// A whole cgame, as small as can be. Its player slides along x, by `pace` units each millisecond while a key is held.
// The pace is the cvar g_pace, or the argument of the last server command. It reaches Pmove through pmove_t.

import type { Collision } from '../../src/bsp';
import type { PlayerState, Usercmd } from '../../src/q3proto';
import { assemble, bitsOf, call, callWith } from './assemble';

export interface Toy {
  /** Moves all its variables. */
  base?: number;
  /** Where its pmove_t has the callbacks. */
  traceSlot?: number;
  /** More code for CG_INIT, each frame and each Pmove. */
  init?: string;
  frame?: string;
  pmove?: string;
}

const BOX = { mins: [-15, -15, -24], maxs: [15, 15, 32] } as const;
const MASK = 1;

export function toyCgame({ base = 4096, traceSlot = 216, init = '', frame = '', pmove = '' }: Toy = {}): Buffer {
  const [pm, ps, cvar, decoy, number, sequence, text, snapshot] = [0, 1024, 1536, 2048, 2100, 2108, 2112, 2560].map(
    (offset) => base + offset,
  );
  const paceSlot = 100;
  const at = (address: number): string => `CONST ${address} LOAD4`;
  const set = (address: number, value: string): string => `CONST ${address} ${value} STORE4`;
  const argument = (index: number): string => `LOCAL ${256 + 8 + 4 * index} LOAD4`;
  const field = (offset: number): string => `${argument(0)} CONST ${offset} ADD`;
  const player = (offset: number): string => `${field(0)} LOAD4 CONST ${offset} ADD`;
  const callback = (slot: number, ...args: string[]): string =>
    call('0', ...args).replace(/CONST 0 CALL$/, `${field(slot)} LOAD4 CALL`);
  const procedure = (name: string, ...body: string[]): string => `${name}: ENTER 256 ${body.join('\n')} LEAVE 256`;

  const source = [
    procedure(
      'main',
      `${argument(0)} CONST 0 NE draw ${callWith('$CVAR_REGISTER', cvar, '"g_Pace"', '"1"', 0)} POP ${init} PUSH LEAVE 256`,
      `draw: ${callWith('$GETCURRENTSNAPSHOTNUMBER', number, number + 4)} POP`,
      `${call('$GETSNAPSHOT', at(number), `CONST ${snapshot}`)} POP`,
      `commands: ${at(sequence)} ${at(snapshot + 53768)} GEI predict ${set(sequence, `${at(sequence)} CONST 1 ADD`)}`,
      `${call('$GETSERVERCOMMAND', at(sequence))} POP CONST $ARGC CALL CONST 2 NE commands`,
      `${callWith('$ARGV', 1, text, 64)} POP ${callWith('$CVAR_SET', '"g_pace"', text)} POP CONST commands JUMP`,
      `predict: ${callWith('$CVAR_UPDATE', cvar)} POP CONST ${ps} CONST ${snapshot + 44} BLOCK_COPY 468`,
      `${set(pm, `CONST ${ps}`)} ${set(pm + paceSlot, at(cvar + 8))}`,
      `${set(pm + traceSlot, 'CONST trace')} ${set(pm + traceSlot + 4, 'CONST contents')}`,
      // Real mods also fetch usercmds into other places, and trace outside Pmove.
      `${call('$GETUSERCMD', 'CONST $GETCURRENTCMDNUMBER CALL', 'LOCAL 100')} POP`,
      `${call('$GETUSERCMD', 'CONST $GETCURRENTCMDNUMBER CALL', `CONST ${decoy}`)} POP`,
      `${call('$GETUSERCMD', 'CONST $GETCURRENTCMDNUMBER CALL', `CONST ${pm + 4}`)} POP`,
      `${callWith('trace', text, ps + 20, 0, 0, ps + 20, 0, MASK)} POP`,
      `${frame} ${callWith('pmove', pm)}`,
    ),
    procedure('pmove', pmove, `${call('step', argument(0))} POP ${player(0)} ${field(4)} LOAD4 STORE4 PUSH`),
    procedure(
      'step',
      `LOCAL 100 ${player(20)} BLOCK_COPY 12 ${field(25)} LOAD1 CONST 0 EQ sweep`,
      `LOCAL 100 LOCAL 100 LOAD4 ${field(4)} LOAD4 ${player(0)} LOAD4 SUB CVIF ${field(paceSlot)} LOAD4 MULF ADDF STORE4`,
      `sweep: ${callback(traceSlot, 'LOCAL 120', player(20), 'CONST 16', 'CONST 28', 'LOCAL 100', 'PUSH', `CONST ${MASK}`)} POP`,
      `${player(20)} LOCAL 132 BLOCK_COPY 12`,
      `${player(440)} ${callback(traceSlot + 4, player(20), 'PUSH')} STORE4 PUSH`,
    ),
    procedure('trace', call('$CM_BOXTRACE', ...[0, 1, 4, 2, 3].map(argument), 'CONST 0', argument(6))),
    procedure('contents', call('$CM_POINTCONTENTS', argument(0), 'CONST 0')),
  ];
  const data = [0, 0, 0, 0, ...BOX.mins, ...BOX.maxs].map((value) => String(bitsOf(value)));
  return assemble(source.join('\n'), { data, bssBytes: base + 0x10000 });
}

/** The same rule, for a server. */
export function toyMove(ps: PlayerState, usercmd: Usercmd, collision: Collision, pace: number): PlayerState {
  const [x, y, z] = ps.origin;
  const way = usercmd.forwardmove === 0 ? 0 : Math.fround((usercmd.serverTime - ps.commandTime) * pace);
  const { endpos } = collision.trace(ps.origin, [Math.fround(x + way), y, z], BOX.mins, BOX.maxs, MASK);
  return { ...ps, commandTime: usercmd.serverTime, origin: endpos, generic1: collision.pointContents(endpos) };
}
