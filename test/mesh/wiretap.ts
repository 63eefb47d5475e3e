import { readFrames, type Frames } from '../../src/mesh/frames';
import { LinkKeys } from '../../src/mesh/link-keys';
import type { Network, Player } from './network';

/** From now on, all that a player decrypts. `jest.restoreAllMocks` ends it. */
export function overhear(network: Network, player: Player): (Frames & { at: number; bytes: number })[] {
  const heard: ReturnType<typeof overhear> = [];
  const { open } = LinkKeys.prototype;
  const receive = player.receive.bind(player);
  let listening = false;
  jest.spyOn(player, 'receive').mockImplementation((data, from) => {
    listening = true;
    const reason = receive(data, from);
    listening = false;
    return reason;
  });
  jest.spyOn(LinkKeys.prototype, 'open').mockImplementation(function (this: LinkKeys, packet) {
    const opened = open.call(this, packet);
    if (listening && opened)
      heard.push({ ...(readFrames(opened.frames) as Frames), at: network.now, bytes: opened.frames.length });
    return opened;
  });
  return heard;
}

/** Lets a player send any plaintext under its true keys, as a modified sidecar can. */
export function sealerOf(player: Player): (frames: Buffer) => Buffer {
  const seal = jest.spyOn(LinkKeys.prototype, 'seal');
  player.do((mesh, now) => mesh.tick((mesh.deadline ?? now) + 1));
  const session = seal.mock.contexts[0] as LinkKeys;
  seal.mockRestore();
  return (frames) => session.seal(frames)!;
}
