import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../src/common';
import { FACE_TO_FACE, strafeScript, withLab } from '../../src/lab/engines';
import { datagramsOf, pcapOf } from '../support/captures';
import { runCli } from '../support/cli';

const inspect = async (path: string) => JSON.parse((await runCli('inspect', path, '--lag', '--json')).stdout);

test("inspect says of the sidecars' own recordings what it says of a capture at every hop", () =>
  withLab(async (lab) => {
    const capture = await lab.capture('udp');
    const server = await lab.server();
    const via = await lab.delays().route(server.port, { delayMs: 25 });
    const recordingOf = (name: string): string => join(lab.folder, `${name}.pcap`);
    const [mover, watcher] = await Promise.all(
      ['mover', 'watcher'].map(async (name, i) => {
        const sidecar = await lab.sidecar({
          name,
          server,
          via,
          args: ['--record', recordingOf(name), '--record-game'],
        });
        const client = await lab.client({ name, server, via: sidecar });
        await client.place(...FACE_TO_FACE[i]);
        return { sidecar, client };
      }),
    );
    await watcher.sidecar.meshedWith('mover');
    await mover.client.script([`wait ${2 * 250}`, ...strafeScript(new Random(1), 4000)]);
    await Promise.all([mover.sidecar.stop(), watcher.sidecar.stop()]);

    const datagrams = (await Promise.all(['mover', 'watcher'].map((name) => datagramsOf(recordingOf(name))))).flat();
    writeFileSync(recordingOf('both'), pcapOf(datagrams.sort((a, b) => a.timeMs - b.timeMs)));
    const [recorded, captured] = await Promise.all([inspect(recordingOf('both')), inspect(await capture.finish())]);

    // The game, the sidecar, the delay proxy and the server have three legs between them.
    expect(captured.players.map(({ connections }) => connections.length)).toEqual([3, 3]);
    expect(recorded.players.map(({ connections }) => connections.length)).toEqual([2, 2]);
    for (const { name, pingMs, insertedSnapshots } of captured.players) {
      expect(pingMs).toBeGreaterThanOrEqual(50);
      const own = recorded.players.find((player) => player.name === name);
      expect(own).toMatchObject({ token: true, pingMs: expect.closeTo(pingMs, -1) });
      expect(Math.abs(own.insertedSnapshots - insertedSnapshots)).toBeLessThanOrEqual(3);
    }
    const [lag, recordedLag] = [captured, recorded].map(({ pairs }) =>
      pairs.find(({ moverName }) => moverName === 'mover'),
    );
    // The server's stream, on any other leg, is over 100 ms late.
    expect(lag.displayLagMs).toBeLessThan(80);
    expect(Math.abs(recordedLag.displayLagMs - lag.displayLagMs)).toBeLessThan(5);
  }));
