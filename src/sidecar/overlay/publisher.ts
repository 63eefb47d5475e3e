import type { Collision, GameMap } from '../../bsp';
import type { Pose } from '../../mesh';
import { Prediction } from '../../movement';
import type { Vec3 } from '../../common';
import type { Gamestate, ServerMessage, Snapshot, Usercmd } from '../../q3proto';
import type { Outbox } from '../outbox';
import { eyeOf } from '../snapshots';
import { poseOf } from './sightings';

/** Where our player is after a frame. No pose means that there is nothing to tell. */
export interface Position {
  readonly pose: Pose | undefined;
  readonly eye: Vec3;
}

/** Works out what peers are told of our player, from one gamestate to the next. */
export class Publisher {
  collision: Collision | undefined;
  private readonly prediction: Prediction;
  private basis: Snapshot | undefined;
  private agreed = true;

  constructor(
    gamestate: Gamestate,
    private readonly outbox: Outbox,
  ) {
    this.prediction = new Prediction(gamestate);
  }

  /** Our own unacknowledged path. */
  get path(): readonly Vec3[] {
    return this.prediction.path;
  }

  setMap({ collision }: GameMap): void {
    this.collision = collision;
    this.prediction.setMap(collision);
  }

  noteCommands(commands: ServerMessage['commands']): void {
    for (const { text } of commands) this.prediction.addServerCommand(text);
  }

  noteSnapshot(snapshot: Snapshot): void {
    this.basis = snapshot;
    this.prediction.setSnapshot(snapshot);
    const agrees = this.prediction.quality === 'exact';
    if (agrees === this.agreed) return;
    this.agreed = agrees;
    this.outbox.report({
      level: agrees ? 'info' : 'warn',
      code: 'physics',
      message: agrees
        ? 'Our prediction agrees with the server again, and peers get our position.'
        : 'Our prediction disagrees with the server: it has other physics, or another version of the map. ' +
          'Peers see us through the server.',
    });
  }

  /** Undefined until there is a map and a snapshot to predict from. */
  positionAfter(usercmds: readonly Usercmd[]): Position | undefined {
    const { prediction, basis } = this;
    prediction.addUsercmds(usercmds);
    if (!this.collision || !basis || usercmds.length === 0) return undefined;
    const state = prediction.quality === 'exact' ? prediction.state : undefined;
    return { pose: state && poseOf(state, basis), eye: eyeOf(state ?? basis.ps) };
  }
}
