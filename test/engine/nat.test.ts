import { readToken } from '../../src/mesh/token';
import { type Lab, withLab } from '../../src/lab/engines';
import { Internet, MESH_PORT, type Namespace, type Player, type RouterOptions, STUN } from '../support/nat';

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
      expect(linesOf(player, /meshed|through the server/)).toEqual([expect.stringMatching(/it does not answer/)]);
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

row('a mapping changes in mid-match', async (internet, lab) => {
  const { homes, machines } = await twoHomes(internet, {});
  const [a, b] = [await internet.join('alice', machines[0]), await internet.join('bob', machines[1])];
  await linked(a, b);
  const toBob = await counter(machines[1].namespace, 'input', `udp sport 21000 udp dport ${MESH_PORT}`);
  const fromBob = `ip saddr ${homes[1].router.ipv4} udp sport ${MESH_PORT} ct reply proto-dst 21000`;
  const toAlice = await counter(homes[0].router.namespace, 'forward', fromBob);
  await homes[0].remap(MESH_PORT, 21000);
  const time = await timed(lab.until('packets both ways', async () => (await toBob()) > 0 && (await toAlice()) > 0));

  await lab.until('steady traffic', async () => (await toBob()) >= 4);
  await lab.until('the link', () => [a, b].every((it) => /is meshed/.test(linesOf(it, /meshed|through the/).at(-1)!)));
  await a.game.waitFor('playing', a.game.mark());
  expect(a.sidecar.log).toContain(`Your public address is now ${homes[0].router.ipv4}:21000`);
  expect([a, b].map((player) => internet.tokensOf(player).length)).toEqual([2, 1]);
  expect(internet.server.log).not.toContain('ClientDisconnect');
  return `back after ${time}`;
});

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
  await a.sidecar.stop();
  expect(a.sidecar.log).toMatch(/\d+ \(server: ENETUNREACH\)/);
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
