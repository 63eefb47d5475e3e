import { join } from 'node:path';
import { ROOT } from '../../lan/plan';
import { Observer, readDatagrams } from '../../src/capture';
import { LivePlayer, strafe } from '../../src/player';
import { type Endpoint, Random } from '../../src/common';
import { infoGet } from '../../src/q3proto';
import { type Lab, type Program, withLab } from '../../src/lab/engines';

/** What `npm run lan` runs. The verdict rests on timing, so other work on the machine is made to wait. */
function startLan(lab: Lab, args: readonly string[], env: Record<string, string>): Program {
  const command = [
    'env',
    '-C',
    ROOT,
    'nice',
    '-n',
    '-20',
    process.execPath,
    '-r',
    '@swc-node/register',
    'lan/up.ts',
    ...args,
  ];
  return lab.run('lan', command, { CAPTURE_FOLDER: lab.folder, ...env });
}

function exitsOf({ log }: Program): Record<string, string> {
  return Object.fromEntries([...log.matchAll(/^(\S+) *\| exited with (\S+)$/gm)].map(([, host, how]) => [host, how]));
}

/** What each game said when it connected. */
async function userinfosIn(file: string): Promise<string[]> {
  const [observer, byConnection] = [new Observer(), new Map<number, string>()];
  for await (const datagram of readDatagrams(file)) {
    const connection = observer.see(datagram)?.connection;
    if (connection && !byConnection.has(connection.id)) byConnection.set(connection.id, connection.userinfo);
  }
  return [...byConnection.values()];
}

test('the LAN runs to its verdict, leaves a capture, and ends by itself', () =>
  withLab(async (lab) => {
    const lan = startLan(lab, [], { SERVER_DELAY_MS: '80', MEASURE_SECONDS: '6' });
    const status = await lan.exited;
    expect(lan.log).toContain('PASS: the mesh formed');
    expect(status).toBe(0);
    expect(exitsOf(lan)).toEqual({
      'server-1': '0',
      'relay-1': '0',
      'player-1': '0',
      'player-2': '0',
      'plain-1': '0',
      'judge-1': '0',
    });

    // Nothing that goes by way of the server can beat the two delays.
    const [, plainReactionMs] = /plain-\d+ +plain +\S+ +(\S+)/.exec(lan.log)!;
    expect(Number(plainReactionMs)).toBeGreaterThan(160);

    const games = await userinfosIn(join(lab.folder, 'lan.pcap'));
    expect(games).toHaveLength(3);
    for (const key of ['name', 'qport', 'cl_guid']) {
      expect(new Set(games.map((userinfo) => infoGet(userinfo, key))).size).toBe(3);
    }
  }));

test('a private guest joins through the published port, meshes through the relay, keeps the match going, and Ctrl-C ends it', () =>
  withLab(async (lab) => {
    const door: Endpoint = { address: '127.0.0.1', port: lab.freePort() };
    const lan = startLan(lab, ['--profile', 'guest', '--scale', 'player=1'], {
      GUEST_PORT: String(door.port),
      PRIVATE: '1',
    });
    await lan.waitFor(/guest-1 .*\/connect /);
    const guest = new LivePlayer(door, { name: 'visitor', random: new Random(1), script: strafe(new Random(2)) });
    try {
      await lan.waitFor('A match takes two players with sidecars');
      await lan.waitFor(/player-1 .* visitor is meshed/);
      expect(lan.log).toMatch(/relay-1 .* names this relay[^]*player-1 .* visitor is meshed.* relay/);
      expect(exitsOf(lan)).toEqual({ 'judge-1': '1' });
    } finally {
      await guest.close();
    }
    lan.signal('SIGINT');
    expect(await lan.exited).toBe(1);
    expect(exitsOf(lan)).toEqual({
      'server-1': '0',
      'relay-1': '0',
      'player-1': '0',
      'plain-1': '0',
      'judge-1': '1',
      'guest-1': '0',
    });
  }));
