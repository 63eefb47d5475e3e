import { Mesh, type Pose } from '../../src/mesh';

/** Given all of a player's true poses so far, the one to publish. */
export type Lie = (truth: readonly Pose[]) => Pose;

const honest: Lie = (truth) => truth.at(-1)!;
const delayed: Lie = (truth) =>
  truth.findLast((pose) => pose.commandTime <= honest(truth).commandTime - 200) ?? truth[0];
const aside: Lie = (truth) => {
  const pose = honest(truth);
  const [x, y, z] = pose.origin;
  const yaw = (pose.yaw * Math.PI) / 180;
  return { ...pose, origin: [x + 32 * Math.sin(yaw), y - 32 * Math.cos(yaw), z] };
};
const backdated: Lie = (truth) => ({
  ...honest(truth),
  origin: delayed(truth).origin,
  velocity: delayed(truth).velocity,
});

export const LIES = { '32 units aside': aside, '200 ms late': delayed, '200 ms late under fresh times': backdated };

/** Makes one sidecar of this process a cheat, from when `lie` is set. Restore jest's mocks afterwards. */
export class Liar {
  lie: Lie | undefined;
  private truth: Pose[] = [];

  /** `isUs` tells the cheat's mesh from those of honest players by its token. */
  constructor(isUs: (token: string) => boolean) {
    const publish = Mesh.prototype.publish;
    const told = (pose: Pose) => {
      this.truth = [...this.truth.slice(-100), pose];
      return (this.lie ?? honest)(this.truth);
    };
    jest.spyOn(Mesh.prototype, 'publish').mockImplementation(function (this: Mesh, pose, eye, now) {
      publish.call(this, pose && isUs(this.token) ? told(pose) : pose, eye, now);
    });
  }
}
