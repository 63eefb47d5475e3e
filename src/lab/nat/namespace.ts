import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Capture, type Lab, type Program } from '../engines';

/**
 * A network namespace. It has no name and lasts as long as the programs in it, which end with the lab or with the
 * test run, so nothing can clash or stay behind.
 */
export class Namespace {
  /** The same lab, but what it starts runs in here. */
  readonly lab: Lab;

  private constructor(
    lab: Lab,
    private readonly holder: Program,
  ) {
    const launcher = ['nsenter', `--target=${holder.pid}`, '--net', '--'];
    this.lab = Object.assign(Object.create(lab) as Lab, { launcher });
  }

  static async make(lab: Lab, label: string): Promise<Namespace> {
    // Without duplicate address detection, IPv6 works at once.
    const script = 'echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad; ip link set lo up; echo made; exec sleep 600';
    const holder = lab.run(label, ['unshare', '--net', 'sh', '-ec', script]);
    await holder.waitFor('made');
    return new Namespace(lab, holder);
  }

  /** For `ip link ... netns`. */
  get pid(): number {
    return this.holder.pid;
  }

  /** Runs shell lines to their end, and gives their output. */
  async sh(...lines: string[]): Promise<string> {
    const [command, ...args] = [...this.lab.launcher, 'sh', '-ec', lines.join('\n')];
    return (await promisify(execFile)(command, args)).stdout;
  }

  run(label: string, command: readonly string[], env?: Readonly<Record<string, string>>): Program {
    return this.lab.run(label, command, env);
  }

  async capture(device: string, filter = ''): Promise<Capture> {
    const capture = new Capture(this.lab, filter, device);
    await capture.waitFor('listening on');
    return capture;
  }
}
