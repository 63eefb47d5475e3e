import type { Collision, GameMap } from '../../bsp';
import type { Pose } from '../../mesh';
import { type MovementName, Prediction } from '../../movement';
import type { Vec3 } from '../../common';
import {
  type Gamestate,
  type PlayerState,
  printable,
  type ServerMessage,
  type Snapshot,
  TrType,
  type Usercmd,
} from '../../q3proto';
import type { ModAnswer, ModRequest, Outbox } from '../outbox';
import { describePredictor, type ModCode } from '../predictor-facts';
import type { ShiftReader } from '../rewind/command-shift';
import type { WholeStateAt } from '../scene/camera';
import type { ServerFacts } from '../server-state';
import { eyeOf, isLivingPlayer } from '../snapshots';
import { poseOf } from './sightings';

/** Where our player is after a frame. No pose means that there is nothing to tell. */
export interface Position {
  readonly pose: Pose | undefined;
  readonly eye: Vec3;
  /** Differs whenever the movement keys do. */
  readonly keys: number;
}

/** Works out what peers are told of our player, from one gamestate to the next. */
export class Publisher {
  collision: Collision | undefined;
  private readonly prediction: Prediction;
  private basis: Snapshot | undefined;
  /** Snapshots tell others the time of a player's last usercmd. That is safe to assume until one is seen. */
  private showsCommandTime = true;
  private readonly modRequest: ModRequest;
  private modCode: ModCode = { state: 'loading' };
  /** What the player was last told is in use. */
  private told: MovementName | 'neither' = 'built-in';

  constructor(
    gamestate: Gamestate,
    private readonly server: ServerFacts,
    private readonly shift: ShiftReader,
    private readonly outbox: Outbox,
  ) {
    this.prediction = new Prediction(gamestate, server.profile.physics);
    this.modRequest = { server: server.profile.map, joining: gamestate };
  }

  /** Peers get no position from us, and there is no other predictor to wait for. */
  get cannotPredict(): boolean {
    return this.prediction.quality === 'wrong' && this.modCode.state !== 'loading';
  }

  get predicted(): PlayerState | undefined {
    return this.prediction.state;
  }

  /** Our own unacknowledged path. */
  get path(): readonly Vec3[] {
    return this.prediction.path;
  }

  get knowsWholeStates(): boolean {
    return this.prediction.knowsWholeStates(this.server.profile.stockRules);
  }

  readonly wholeStateAt: WholeStateAt = (shown, commandTime) =>
    this.prediction.wholeStateAt(shown, commandTime, this.server.profile.stockRules);

  setMap({ collision }: GameMap): void {
    this.collision = collision;
    this.prediction.setMap(collision);
    // Now, while the game is still loading, and not at the first doubt, when peers would be waiting for it.
    this.outbox.add({ kind: 'need-mod', request: this.modRequest });
  }

  modLoaded(request: ModRequest, answer: ModAnswer): void {
    if (request !== this.modRequest) return;
    if (!answer) this.modCode = { state: 'none' };
    else if ('failure' in answer) this.dropMod(printable(answer.failure));
    else {
      // The server names the files that it has the game download.
      const source = printable(answer.source);
      this.prediction.setMod(answer.cgame);
      this.modCode = { state: 'ready', source };
      this.outbox.report({ level: 'info', code: 'mod', message: `Loaded the game's movement from ${source}` });
    }
  }

  noteCommands(commands: ServerMessage['commands']): void {
    for (const { text } of commands) this.prediction.addServerCommand(text);
  }

  noteSnapshot(snapshot: Snapshot): void {
    const { prediction, modCode } = this;
    this.basis = snapshot;
    const other = snapshot.entities.find(isLivingPlayer);
    if (other) this.showsCommandTime = other.pos.trType === TrType.LINEAR_STOP;
    prediction.setPhysics(this.server.profile.physics);
    prediction.setSnapshot(snapshot);
    if (modCode.state === 'ready' && prediction.modFailure) this.dropMod(`${modCode.source}: ${prediction.modFailure}`);
    this.tellOfChange();
  }

  /** Undefined until there is a map and a snapshot to predict from. */
  positionAfter(usercmds: readonly Usercmd[], coarseTimers: boolean): Position | undefined {
    const { prediction, basis } = this;
    prediction.addUsercmds(usercmds);
    if (!this.collision || !basis || usercmds.length === 0) return undefined;
    const state = prediction.quality === 'wrong' ? undefined : prediction.state;
    const { forwardmove, rightmove, upmove } = usercmds.at(-1)!;
    return {
      pose: state && this.asServerShows(poseOf(state, basis, prediction.previousState, coarseTimers)),
      eye: eyeOf(state ?? basis.ps),
      keys: 9 * Math.sign(forwardmove) + 3 * Math.sign(rightmove) + Math.sign(upmove),
    };
  }

  /** Peers hold a pose's times against those in their snapshots. Where there are none, steady times draw better. */
  private asServerShows(pose: Pose): Pose {
    const { shift } = this;
    if (!this.showsCommandTime) return pose;
    const basis = { ...pose.basis, commandTime: shift.serverTimeOf(pose.basis.commandTime) };
    return { ...pose, commandTime: shift.serverTimeOf(pose.commandTime), basis };
  }

  private dropMod(cause: string): void {
    this.modCode = { state: 'failed', cause };
    const message = `Only the built-in physics predict on this map. The game's own code failed: ${cause}.`;
    this.outbox.report({ level: 'warn', code: 'mod', message });
  }

  /** Nearly right and wrong can alternate for a whole match, so they count as one. */
  private tellOfChange(): void {
    const { movement, quality } = this.prediction;
    const agreeing = quality === 'exact' ? movement : 'neither';
    if (agreeing === this.told) return;
    this.told = agreeing;
    const level = agreeing === 'neither' ? 'warn' : 'info';
    this.outbox.report({
      level,
      code: 'physics',
      message: describePredictor({ inUse: movement, quality, modCode: this.modCode }),
    });
  }
}
