import { Configstring, type PlayerState, type Usercmd } from '../q3proto';
import { Call } from './engine/calls';
import { isInWorld } from './engine/collision';
import { type CgameState, Entry, EngineStandIn } from './engine/stand-in';
import { Fuel } from './limits';
import { PMOVE_BYTES, PmoveAt, type PmoveCall, PmoveSearch } from './pmove-search';
import { readPlayerState, writePlayerState, writeUsercmd } from './structs';
import { type Cgame, type Clipper, type FrameInput, QvmError } from './types';

/** Calls the mod's Pmove on a copy of its pmove_t, in which the playerstate and the two callbacks are ours. */
export class HostedCgame implements Cgame {
  private readonly engine: EngineStandIn;
  private readonly struct: number;
  private readonly ps: number;
  private readonly search: PmoveSearch;
  private allowance: number = Fuel.mostSaved;

  /** `state` is that after CG_INIT. */
  constructor(state: CgameState) {
    this.engine = new EngineStandIn(state);
    this.search = new PmoveSearch(this.engine.machine);
    this.engine.watch = (call) => this.search.note(call);
    this.struct = this.engine.machine.hostArea;
    this.ps = this.struct + PMOVE_BYTES;
  }

  get hasPmove(): boolean {
    return this.search.found !== undefined;
  }

  get hasFuel(): boolean {
    return this.allowance > 0;
  }

  refuel(): void {
    this.allowance = Math.min(this.allowance + Fuel.eachSnapshot, Fuel.mostSaved);
  }

  runFrame(input: FrameInput): void {
    const { engine, search } = this;
    engine.collision.map = input.collision;
    engine.cvars.setSysteminfo(input.configstrings.get(Configstring.SYSTEMINFO));
    engine.client.beginFrame(input);
    search.expect(input.snapshot.ps, engine.client.time);
    this.call(Fuel.frame, Entry.ADDRESS, Entry.DRAW_ACTIVE_FRAME, engine.client.time);
    if (search.found) this.adopt(search.found);
  }

  pmove(before: PlayerState, usercmd: Usercmd, clipper: Clipper): PlayerState {
    const { memory } = this.engine.machine;
    writePlayerState(memory, this.ps, before);
    writeUsercmd(memory, this.struct + PmoveAt.usercmd, usercmd);
    this.engine.collision.clipper = clipper;
    this.call(Fuel.pmove, this.search.found!.procedure, this.struct);
    const after = readPlayerState(memory, this.ps);
    const inTime = after.commandTime >= before.commandTime && after.commandTime <= usercmd.serverTime;
    if (!inTime || ![after.origin, after.velocity, after.viewangles].every(isInWorld)) {
      throw new QvmError('it moves the player out of the world');
    }
    return after;
  }

  private call(fuel: number, procedure: number, ...args: number[]): void {
    const { machine } = this.engine;
    machine.memory.fuel = fuel;
    machine.call(procedure, ...args);
    this.allowance -= fuel - machine.memory.fuel;
  }

  private adopt({ struct, traceSlot, contentsSlot }: PmoveCall): void {
    const { memory } = this.engine.machine;
    struct.copy(memory.bytes(this.struct, PMOVE_BYTES));
    memory.setInt(this.struct + PmoveAt.ps, this.ps);
    // To call a negative address is a system call.
    memory.setInt(this.struct + traceSlot, -1 - Call.PMOVE_TRACE);
    memory.setInt(this.struct + contentsSlot, -1 - Call.PMOVE_CONTENTS);
  }
}
