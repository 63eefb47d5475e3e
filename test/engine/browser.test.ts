// One sidecar for every server: the game's own lists, changes of server, and the question about the address.

import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Random } from '../../src/common';
import { askMaster, type Lab, Master, Program, QUAKE3E, type Server, withLab } from '../../src/lab/engines';
import { homeOf } from '../../src/lab/engines/client';
import { HEADLESS_CLIENT, HEADLESS_ENV, setArguments, writeInto } from '../../src/lab/engines/launch';
import { Tour } from '../../src/lab/plays';
import { LivePlayer } from '../../src/player';
import { MAIN, runCli } from '../support/cli';

const run = promisify(execFile);
const ip = (line: string) => run('ip', line.split(' '));

async function withTour(
  play: (tour: Tour, lab: Lab) => Promise<void>,
  ...settings: [Parameters<typeof Tour.start>[1], 'quake3e'?]
) {
  await withLab(async (lab) => {
    const tour = await Tour.start(lab, ...settings);
    await play(tour, lab).finally(() => tour.close());
  });
}

const userinfoOf = async (server: Server, key: string) =>
  (await server.ask('dumpuser alice', new RegExp(`${key} +(.+)\n`)))[1];

test('the game lists three servers of two games, joins them through one sidecar, and keeps their aliases', () =>
  withTour(
    async (tour, lab) => {
      const { client, stops, master } = tour;
      const [first, second, third] = stops;

      const ours = JSON.parse((await runCli('servers', '--master', master.address, '--json')).stdout).servers;
      const { stdout } = await run('quakestat', ['-raw', '|', '-openarenam', master.address]);
      const theirs = stdout.split('\n').filter((line) => line.startsWith('OPENARENAS|'));
      expect(ours.map((it) => [it.address, it.name, it.map, it.maxPlayers, it.players].join('|')).sort()).toEqual(
        theirs.map((line) => line.split('|').slice(1, 6).join('|').replace('^2', '')).sort(),
      );
      expect(ours.map(({ game }) => game).sort()).toEqual(['baseoa', 'baseoa', 'baseq3']);
      expect(ours.map(({ pingMs, gain }) => [pingMs >= 50, gain])).toEqual(Array(3).fill([true, true]));

      expect(await tour.refresh()).toBe(3);
      const aliases = await tour.aliases();
      const [, pingMs] = await client.ask(`developer 1; ping ${aliases[2]}`, /ping time (\d+)ms/);
      expect(Number(pingMs)).toBeGreaterThanOrEqual(50);
      client.tell('developer 0');
      await client.ask(`serverstatus ${aliases[2]}`, /gamename +baseq3/);

      await tour.go(first, `connect ${aliases[0]}`);
      await client.waitFor(/q3mesh: peer0: about \d+ ms sooner/);
      await client.ask('q3mesh', /\(meshed, direct\) peer0/);
      await tour.go(second, `q3mesh connect ${second.address}`);
      await first.server.waitFor('ClientDisconnect');
      const qkey = readFileSync(join(homeOf(lab, 'alice'), 'qkey'));
      expect(await userinfoOf(second.server, 'cl_guid')).toBe(
        createHash('md5').update(second.address).update(qkey).digest('hex').toUpperCase(),
      );
      await client.gameCommand('say still here');
      await second.server.waitFor('alice: still here');

      third.server.tell('g_password secret');
      await lab.until('the password to hold', async () => (await third.server.cvar('g_needpass')) === '1');
      await client.ask(
        `q3mesh connect ${third.address}`,
        new RegExp(`cannot move.*password.*/connect ${aliases[2]}`, 'i'),
      );
      await client.ask('q3mesh', /\(meshed, direct\) peer1/);
      await tour.go(first, 'reconnect');
      await tour.sidecar.waitFor(`From there, type: /q3mesh connect ${second.address}`);
      expect(stops.map(({ server }) => server.log).join()).not.toMatch(/unknown c/i);

      client.tell(`connect ${second.address}`);
      await tour.sidecar.waitFor('you play there without q3mesh');
      await tour.sidecar.stop('SIGKILL');
      master.servers = [];
      tour.sidecar = await lab.browsingSidecar({ name: 'alice', master });
      await tour.go(first, `connect ${aliases[0]}`);
      await client.ask(`serverstatus ${aliases[2]}`, /gamename +baseq3/);
      expect(tour.sidecar.log).not.toMatch(/error|warn/);
    },
    [{}, {}, { game: 'baseq3' }],
  ));

(QUAKE3E ? test : test.skip)('Quake3e moves between servers of two engines, and prints our lines', () =>
  withTour(
    async (tour) => {
      const [first, second] = tour.stops;
      await tour.go(first, `connect ${(await tour.aliases())[0]}`);
      await tour.go(second, `q3mesh connect ${second.address}`);
      await tour.client.waitFor(/peer1: about \d+ ms sooner/);
      await tour.go(first, `q3mesh connect ${first.address}`);
    },
    [{ engine: 'quake3e' }, {}],
    'quake3e',
  ),
);

(QUAKE3E ? describe.each(['openarena', 'quake3e']) : describe.each(['openarena']))(
  'play without a server, in %s',
  (engine) => {
    test('fills both lists of the game, and leaves its configuration as it was', () =>
      withLab(async (lab) => {
        // A broadcast needs a route.
        await ip('route replace default dev lo src 127.0.0.1');
        const server = await lab.server({ port: 27962, bind: '0.0.0.0', cvars: { sv_hostname: 'near' } });
        const master = await Master.start([server.address]);
        const home = join(lab.folder, 'home');
        const kept = 'seta sv_master2 "127.0.0.1:9"\nseta sv_master5 "127.0.0.1:9"\n';
        writeInto(home, 'baseoa/q3config.cfg', engine === 'openarena' ? kept : '');
        writeInto(
          home,
          'baseoa/autoexec.cfg',
          Object.entries(HEADLESS_CLIENT)
            .map(([name, value]) => `set ${name} ${value}\n`)
            .join(''),
        );
        writeInto(
          home,
          'baseoa/look.cfg',
          'wait 50; globalservers 1 71; globalservers 2 71; wait 400; developer 1; localservers; wait 200; quit\n',
        );
        const ofQuake3e = { fs_basepath: '/usr/lib/openarena', fs_basegame: 'baseoa', vm_ui: 0, protocol: 71 };
        const game = engine === 'openarena' ? engine : join(QUAKE3E!, 'quake3e.x64');
        const cvars = { fs_homepath: home, ...(engine === 'quake3e' && ofQuake3e) };
        const flags = ['--master', master.address, '--game', game, '--no-stun'];
        const play = lab.run(
          'play',
          [process.execPath, MAIN, 'play', ...flags, '--', ...setArguments(cvars), '+exec', 'look.cfg'],
          HEADLESS_ENV,
        );

        expect(await play.exited).toBe(0);
        master.close();
        expect(play.log.split('look.cfg')[1]).toMatch(/1 servers parsed \(total 1\)/);
        expect(play.log.split('look.cfg')[1]).toMatch(/127\.0\.0\.1:21000: infoResponse/);
        expect(master.queries).toEqual(['getservers 71']);
        const saved = readFileSync(join(home, 'baseoa/q3config.cfg'), 'latin1');
        expect(saved).toContain('seta ');
        expect(saved).not.toContain('27961');
        if (engine === 'openarena') expect(saved).toContain('seta sv_master2 "127.0.0.1:9"');
      }).finally(() => ip('route del default')));
  },
);

test('a public server gets a token only after a yes, which is remembered, and a public master leads to nothing private', () =>
  withLab(async (lab) => {
    const PUBLIC = '198.51.100.7';
    await ip(`address replace ${PUBLIC} dev lo`);
    const [server, near] = await Promise.all([
      lab.server({ bind: PUBLIC, cvars: { sv_reconnectlimit: 0 } }),
      lab.server(),
    ]);
    const master = await Master.start([near.address, `${PUBLIC}:${server.port}`], {}, PUBLIC);
    const settings = join(lab.folder, 'config/settings.json');
    const flags = ['--master', master.address, '--settings', settings, '--no-stun', '--no-port-map'];
    const tokens = () => server.log.match(/ q1[\w-]{22}/g) ?? [];

    for (const name of ['first', 'second']) {
      const sidecar = new Program(lab, name, [process.execPath, MAIN, 'run', ...flags]);
      await sidecar.waitFor('Ready');
      const aliases = await askMaster('127.0.0.1:27961');
      expect(aliases).toHaveLength(1);
      await sidecar.waitFor('names 1 private');
      const before = tokens().length;
      const player = new LivePlayer(aliases[0], { name, random: new Random(name), fps: 20 });
      try {
        if (name === 'first') {
          await Promise.all([
            sidecar.waitFor('Type yes or no'),
            sidecar.waitFor('Loaded the map'),
            server.entered(name),
          ]);
          player.player.command('say no token yet');
          await server.waitFor('no token yet');
          expect(tokens()).toEqual([]);
          sidecar.type('Yes\n');
        }
        await lab.until('a token', () => tokens().length > before);
        expect(sidecar.log.includes('Type yes or no')).toBe(name === 'first');

        const since = near.mark();
        player.player.command(`q3mesh connect ${near.address}`);
        player.player.command('say stayed');
        await server.waitFor(`${name}: stayed`);
        expect(near.log.slice(since)).toBe('');
      } finally {
        await player.close();
      }
      await sidecar.stop();
    }
    master.close();
    expect(JSON.parse(readFileSync(settings, 'utf8'))).toEqual({ version: 1, showAddress: true });
  }));

(QUAKE3E ? test.each(['ioquake3', 'quake3e'] as const) : test.each(['ioquake3'] as const))(
  'who lists the players of %s',
  (engine) =>
    withLab(async (lab) => {
      const server = await lab.server({ engine, bots: ['Sarge'], cvars: { rconPassword: 'hunter2' } });
      const { port } = await lab.sidecar({ name: 'bob', server });
      const long = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`k${n}`, 'v']));
      const players = [
        new LivePlayer(
          { address: '127.0.0.1', port },
          { name: '^1bob', random: new Random(1), fps: 20, userinfo: { password: 'sesame', ...long } },
        ),
        new LivePlayer({ address: '127.0.0.1', port: server.port }, { name: 'carol', random: new Random(2), fps: 20 }),
      ];
      try {
        await Promise.all([server.waitFor(/ q1[\w-]{22}/), server.entered('carol')]);
        const who = (password: string) =>
          lab.run('who', [process.execPath, MAIN, 'who', server.address], { Q3MESH_RCON_PASSWORD: password });
        const right = who('hunter2');
        expect(await right.exited).toBe(0);
        expect(
          right.log
            .trim()
            .split('\n')
            .map((line) => line.replace(/^ ?\d+ {2}/, ''))
            .sort(),
        ).toEqual(['1 of 2 players show q3mesh.', 'bot     Sarge', 'plain   carol', 'q3mesh  bob']);
        const wrong = who('hunter3');
        expect([await wrong.exited, wrong.log]).toEqual([
          1,
          expect.stringMatching(/^q3mesh: .* refuses the rcon password.*\n$/),
        ]);
      } finally {
        await Promise.all(players.map((player) => player.close()));
      }
    }),
);
