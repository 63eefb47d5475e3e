import { readFileSync } from 'node:fs';
import { addressBytes } from '../../src/common';
import { readToken } from '../../src/mesh/token';
import { type Lab, withLab } from '../../src/lab/engines';
import {
  CLI,
  GAME_SERVER,
  Internet,
  type MapProtocol,
  MESH_PORT,
  type Namespace,
  type Player,
  RCON_PASSWORD,
  RELAY_PORT,
  type RouterOptions,
  STUN,
} from '../../src/lab/nat';

// The limits of 3 s and 5 s are asserted in virtual time, in test/mesh/nat.test.ts. Here the times are only printed.
const measured: string[] = [];
afterAll(() => process.stderr.write(`${measured.join('\n')}\n`));

function row(name: string, experiment: (internet: Internet, lab: Lab) => Promise<string>): void {
  test.concurrent(name, () =>
    withLab(async (lab) => void measured.push(`${name}: ${await experiment(await Internet.make(lab), lab)}`)),
  );
}

async function timed(work: Promise<unknown>): Promise<string> {
  const start = performance.now();
  await work;
  return `${Math.round(performance.now() - start)} ms`;
}

const linked = (a: Player, b: Player) =>
  Promise.all([a.sidecar.waitFor(`${b.name} is meshed`), b.sidecar.waitFor(`${a.name} is meshed`)]);

/** Waits until both say so on their status pages. */
async function routed(lab: Lab, route: string | null, ...players: Player[]): Promise<void> {
  const script = (url: string) =>
    `exec 3<>/dev/tcp/${url.replace(':', '/')}; printf "GET /status.json HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n" >&3; cat <&3`;
  for (const { name, sidecar, machine } of players) {
    const [, at] = await sidecar.waitFor(/http:\/\/([\d.:]+)/);
    await lab.until(`${name} to take the route ${route}`, async () => {
      const { peers } = JSON.parse((await machine.namespace.sh(`bash -c '${script(at)}'`)).split('\r\n\r\n')[1]);
      return peers.length > 0 && peers.every((peer) => peer.route === route);
    });
  }
}
const WITH_PAGE = { Q3MESH_STATUS: '127.0.0.1:0' };

async function doctor({ namespace }: Player['machine'], ...args: string[]) {
  const output = await namespace.sh([...CLI, 'doctor', GAME_SERVER, '--no-stun --json', ...args, '|| true'].join(' '));
  return Object.fromEntries(JSON.parse(output).findings.map((it) => [it.check, `${it.status}: ${it.message}`]));
}

const linesOf = ({ sidecar }: Player, pattern: RegExp) => sidecar.log.split('\n').filter((line) => pattern.test(line));

/** Counts, from now on, the UDP packets that match and pass the hook. */
async function counter(namespace: Namespace, hook: 'input' | 'forward', match: string, verdict = '') {
  await namespace.sh(
    `nft 'table inet tally { chain packets_seen { type filter hook ${hook} priority 10; ${match} meta l4proto udp counter ${verdict}; }; }'`,
  );
  return async () => Number(/packets (\d+)/.exec(await namespace.sh('nft list table inet tally'))![1]);
}

/** Waits until a link's packets have come that way. */
async function arrivals(lab: Lab, namespace: Namespace, match: string): Promise<void> {
  // The second byte of the payload is the type, and 4 is data.
  const count = await counter(namespace, 'input', `${match} udp dport ${MESH_PORT} @th,72,8 4`);
  await lab.until(`data packets with ${match}`, async () => (await count()) >= 4);
}

async function twoHomes(internet: Internet, first: RouterOptions, second = first) {
  const homes = [await internet.home(first), await internet.home(second)];
  return { homes, machines: await Promise.all(homes.map((home) => home.machine())) };
}

row('two ordinary routers', async (internet, lab) => {
  const { homes, machines } = await twoHomes(internet, {});
  const [a, b] = [await internet.join('alice', machines[0]), await internet.join('bob', machines[1])];
  const time = await timed(linked(a, b));
  await arrivals(lab, machines[0].namespace, `ip saddr ${homes[1].router.ipv4}`);
  expect(internet.tokensOf(a).map((token) => readToken(token))).toMatchObject([
    { addresses: [{ address: homes[0].router.ipv4 }, { address: machines[0].ipv4 }] },
  ]);
  return `linked after ${time}`;
});

row('two routers with no input filter', async (internet) => {
  const { machines } = await twoHomes(internet, { lax: true });
  // Nothing reaches a home before its opener has died here. That stands in for the sidecars' half second of patience,
  // which a busy machine could outlast.
  await internet.namespace.sh(`nft 'table ip gate {
    set opened { type ipv4_addr; flags dynamic; }
    chain watch { type filter hook prerouting priority 0; ip ttl 1 add @opened { ip saddr }; }
    chain hold { type filter hook forward priority 0; ip daddr != @opened drop; }
  }'`);
  const [a, b] = [await internet.join('alice', machines[0]), await internet.join('bob', machines[1])];
  return `linked after ${await timed(linked(a, b))}`;
});

row('one router with no hairpin', async (internet, lab) => {
  const home = await internet.home();
  const machines = [await home.machine(), await home.machine()];
  const [a, b] = [await internet.join('alice', machines[0]), await internet.join('bob', machines[1])];
  const time = await timed(linked(a, b));
  await arrivals(lab, machines[0].namespace, `ip saddr ${machines[1].ipv4}`);
  return `linked after ${time}`;
});

row('random ports, and a reachable player, in a room', async (internet) => {
  const machines = [await (await internet.home({ randomPorts: true })).machine(), await internet.machine()];
  const env = { Q3MESH_ROOM: 'open sesame' };
  const a = await internet.join('alice', machines[0], STUN.coturn, env);
  const b = await internet.join('bob', machines[1], STUN.coturn, env);
  const time = await timed(linked(a, b));
  expect(internet.tokensOf(b).map((token) => readToken(token))).toEqual(['room']);
  expect(a.sidecar.log + b.sidecar.log + internet.server.log).not.toContain('sesame');
  return `linked after ${time}`;
});

for (const blocked of [false, true]) {
  row(blocked ? 'UDP between them blocked' : 'both with random ports', async (internet, lab) => {
    const { machines } = await twoHomes(internet, { randomPorts: !blocked });
    // Only what passes between the homes is forwarded.
    const probes = await counter(internet.namespace, 'forward', '', blocked ? 'drop' : '');
    const [a, b] = [await internet.join('alice', machines[0]), await internet.join('bob', machines[1])];
    await lab.until('five probes from each', async () => (await probes()) >= 10);
    await Promise.all([a, b].map(({ sidecar }) => sidecar.waitFor('through the server')));
    await Promise.all([a, b].map(({ game }) => game.waitFor('playing', game.mark())));
    for (const player of [a, b]) {
      expect(linesOf(player, /meshed|through the server/)).toEqual([
        expect.stringMatching(/their q3mesh does not answer/),
      ]);
    }
    expect(await probes()).toBeLessThanOrEqual(2 * 8);
    return `${await probes()} probes from the two`;
  });
}

row('IPv6 with stateful firewalls', async (internet, lab) => {
  const { machines } = await twoHomes(internet, { ipv6: true, randomPorts: true });
  const [a, b] = [await internet.join('alice', machines[0]), await internet.join('bob', machines[1])];
  const time = await timed(linked(a, b));
  await arrivals(lab, machines[0].namespace, `ip6 saddr ${machines[1].ipv6}`);
  return `linked after ${time}`;
});

for (const lax of [false, true]) {
  row(`a mapping changes in mid-match${lax ? ', with no input filters' : ''}`, async (internet, lab) => {
    const { homes, machines } = await twoHomes(internet, {});
    const [a, b] = [await internet.join('alice', machines[0]), await internet.join('bob', machines[1])];
    await linked(a, b);
    if (lax) for (const { router } of homes) await router.namespace.sh('nft flush chain inet home input');
    const toBob = await counter(machines[1].namespace, 'input', `udp sport 20000-20999 udp dport ${MESH_PORT}`);
    const fromBob = `ip saddr ${homes[1].router.ipv4} udp sport ${MESH_PORT} ct reply proto-dst 20000-20999`;
    const toAlice = await counter(homes[0].router.namespace, 'forward', fromBob);
    await homes[0].remap();
    const time = await timed(lab.until('packets both ways', async () => (await toBob()) > 0 && (await toAlice()) > 0));

    await lab.until('steady traffic', async () => (await toBob()) >= 4);
    await lab.until('the link', () =>
      [a, b].every((it) => /is meshed/.test(linesOf(it, /meshed|through the/).at(-1)!)),
    );
    await a.game.waitFor('playing', a.game.mark());
    expect(a.sidecar.log).toContain(`Your public address is now ${homes[0].router.ipv4}:20`);
    expect([a, b].map((player) => internet.tokensOf(player).length)).toEqual([2, 1]);
    expect(internet.server.log).not.toContain('ClientDisconnect');
    return `back after ${time}`;
  });
}

row('the machine loses its address, and gets another', async (internet, lab) => {
  const { machines } = await twoHomes(internet, {});
  const [a, b] = [await internet.join('alice', machines[0]), await internet.join('bob', machines[1])];
  await linked(a, b);
  await machines[0].namespace.sh('ip -4 address flush dev eth');
  await a.sidecar.waitFor(/There is no route to the server \S+ \(ENETUNREACH\)/);
  await b.sidecar.waitFor(/alice.* through the server/, b.sidecar.log.lastIndexOf('alice is meshed'));

  const since = b.sidecar.mark();
  await machines[0].namespace.sh('ip address add 192.168.1.77/24 dev eth', 'ip route add default via 192.168.1.1');
  const time = await timed(b.sidecar.waitFor('alice is meshed', since));
  await a.game.waitFor('playing', a.game.mark());
  await lab.until('the new address in the token', () =>
    JSON.stringify(readToken(internet.tokensOf(a).at(-1)!)).includes('192.168.1.77'),
  );
  expect(linesOf(a, /no route|leave for the server again/)).toHaveLength(2);
  expect(internet.server.log).not.toContain('ClientDisconnect');
  expect(a.sidecar.log).toContain('Packets leave for the server again.');
  return `meshed again after ${time}`;
});

row('STUN is silent, or answers nonsense', async (internet) => {
  const { machines } = await twoHomes(internet, {});
  await internet.babble();
  const joining = [internet.join('alice', machines[0], STUN.silent), internet.join('bob', machines[1], STUN.nonsense)];
  const time = await timed(Promise.all(joining));
  const [a, b] = await Promise.all(joining);
  await a.sidecar.waitFor(/STUN server .* does not answer\. If you are behind a router, you can mesh only with/);
  await b.sidecar.waitFor(/STUN server .* answers nonsense\. If you are behind a router, you can mesh only with/);

  // Which is true: a player with an open port is still reached.
  const c = await internet.join('carol', await internet.machine());
  await Promise.all([linked(a, c), linked(b, c)]);
  for (const player of [a, b]) {
    expect(linesOf(player, /Ready|STUN|public address/)).toEqual(
      ['Ready', 'STUN'].map((it) => expect.stringContaining(it)),
    );
  }
  return `in the match ${time} after the sidecars were started`;
});

row('both with random ports, and a relay that is killed and started again', async (internet, lab) => {
  const relay = await internet.relay();
  const { machines } = await twoHomes(internet, { randomPorts: true });
  const a = await internet.join('alice', machines[0], STUN.coturn, WITH_PAGE);
  const b = await internet.join('bob', machines[1], STUN.coturn, WITH_PAGE);
  const time = await timed(linked(a, b));
  await routed(lab, 'relay', a, b);
  expect(await doctor(machines[0])).toMatchObject({
    router: expect.stringMatching(/^warning: Your router does not answer/),
    relay: `ok: It answers at ${GAME_SERVER}:${RELAY_PORT}.`,
    route: 'ok: Direct where both routers allow it, and otherwise through the relay.',
  });

  await relay.stop('SIGKILL');
  await routed(lab, null, a, b);
  await internet.relay();
  await routed(lab, 'relay', a, b);
  expect(internet.server.log).not.toContain('ClientDisconnect');
  expect(relay.log + internet.server.log).not.toContain(RCON_PASSWORD);
  return `linked after ${time}`;
});

row('a private player', async (internet, lab) => {
  await internet.relay();
  const home = await internet.home({ ipv6: true, mapper: { protocol: 'PCP' } });
  const [hidden, open] = [await home.machine(), await internet.machine()];
  const [atPeer, atHome] = [await open.namespace.capture('wan'), await hidden.namespace.capture('eth', 'udp')];
  const a = await internet.join('alice', hidden, STUN.coturn, { Q3MESH_PRIVATE: '1' });
  const b = await internet.join('bob', open);
  const time = await timed(linked(a, b));
  const bundles = await counter(open.namespace, 'input', `udp sport ${RELAY_PORT} @th,72,8 20`);
  await lab.until('a conversation through the relay', async () => (await bundles()) >= 4);

  expect(internet.tokensOf(a).map((token) => readToken(token))).toMatchObject([{ addresses: [] }]);
  const seenByPeer = readFileSync(await atPeer.finish());
  for (const address of [home.router.ipv4, hidden.ipv4, hidden.ipv6!]) {
    expect([address, seenByPeer.includes(addressBytes(address)), seenByPeer.includes(address)]).toEqual([
      address,
      false,
      false,
    ]);
  }
  // She has spoken to nobody else: not to the peer, the STUN server or her router.
  const others = await hidden.namespace.sh(`tcpdump -nr ${await atHome.finish()} not host ${GAME_SERVER}`);
  expect(others).toBe('');
  return `linked after ${time}`;
});

row('random ports against a router that maps ports, which is cut off and restarted', async (internet, lab) => {
  await internet.relay({});
  const mapper = { protocol: 'PCP', settings: ['min_lifetime=2', 'max_lifetime=4'] } as const;
  const { homes, machines } = await twoHomes(internet, { randomPorts: true }, { randomPorts: true, mapper });
  const a = await internet.join('alice', machines[0], STUN.coturn, WITH_PAGE);
  const b = await internet.join('bob', machines[1], STUN.coturn, WITH_PAGE);
  const time = await timed(routed(lab, 'direct', a, b));
  await arrivals(lab, machines[1].namespace, `ip saddr ${homes[0].router.ipv4}`);

  await internet.cutDirectRoutes();
  await routed(lab, 'relay', a, b);
  await homes[1].mapper!.restart();
  await internet.cutDirectRoutes(false);
  await routed(lab, 'direct', a, b);
  expect(a.sidecar.log + b.sidecar.log).not.toContain('shown through the server');
  expect(internet.server.log).not.toContain('ClientDisconnect');
  return `direct after ${time}`;
});

row('each way to ask a router', async (internet) => {
  const run = ({ namespace }: Player['machine'], server: string, ...args: string[]) =>
    namespace.run('sidecar', [...CLI, 'run', server, '--mesh', `0.0.0.0:${MESH_PORT}`, '--no-stun', ...args]);
  const tryOut = async (protocol: MapProtocol) => {
    const home = await internet.home({ mapper: { protocol } });
    const [first, second] = [await home.machine(), await home.machine()];
    const opened = new RegExp(`opened ${home.router.ipv4}:(\\d+) for peers, by ${protocol.split(' ')[0]},`);
    const sidecars = [];
    const ports = [];
    // Both want the same port.
    for (const machine of [first, second]) {
      sidecars.push(run(machine, GAME_SERVER));
      ports.push((await sidecars.at(-1)!.waitFor(opened))[1]);
    }
    expect((await home.mapper!.mappings()).sort()).toEqual(
      [first, second]
        .map(({ ipv4 }, i) => [ports[i], ipv4])
        .sort()
        .map(([port, ipv4]) => expect.stringMatching(`dport ${port} .*${ipv4}:${MESH_PORT}`)),
    );
    for (const sidecar of sidecars) await sidecar.stop('SIGINT');
    expect(await Promise.all(sidecars.map(({ exited }) => exited))).toEqual([0, 0]);
    expect(await home.mapper!.mappings()).toEqual([]);
    return { home, first };
  };
  const refusal = async () => {
    const home = await internet.home({ mapper: { protocol: 'UPnP 2', settings: ['deny 0-65535 0.0.0.0/0 0-65535'] } });
    await run(await home.machine(), GAME_SERVER).waitFor('Your router refuses');
  };
  const refused = refusal();
  const [{ home, first }] = await Promise.all((['PCP', 'NAT-PMP', 'UPnP 1', 'UPnP 2'] as const).map(tryOut));
  await refused;
  expect((await doctor(first)).router).toBe('ok: It opens a port for peers, by PCP.');

  const asked = await counter(home.router.namespace, 'input', 'udp dport { 1900, 5351 }');
  for (const args of [[GAME_SERVER, '--no-port-map'], [first.ipv4.replace(/\d+$/, '1')]]) {
    const sidecar = run(first, args[0], ...args.slice(1));
    await sidecar.waitFor(/playing|does not answer/);
    await sidecar.stop('SIGINT');
  }
  expect([await asked(), await home.mapper!.mappings()]).toEqual([0, []]);
  return 'all four lend a port, and get it back';
});
