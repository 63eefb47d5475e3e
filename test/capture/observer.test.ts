import { Observer, type Datagram } from '../../src/capture';
import { CLIENT, ScriptedConnection, plainConnection, SERVER } from './scripted-connection';

function observe(datagrams: readonly Datagram[]) {
  const observer = new Observer();
  const seen = datagrams.flatMap((datagram) => observer.see(datagram) ?? []);
  return {
    observer,
    connections: [...new Set(seen.map(({ connection }) => connection))],
    down: seen.flatMap((one) => (one.kind === 'server' ? [one.message] : [])),
    up: seen.flatMap((one) => (one.kind === 'client' ? [one.message] : [])),
  };
}

describe.each(['legacy', 'checksum'] as const)('in %s framing the observer', (framing) => {
  const match = () => plainConnection({ framing });

  test('follows both directions, and gives each command once', () => {
    const { datagrams } = match().clientCommand('userinfo "\\name\\new"').serverCommand('cs 5 "x"').play(2);
    const { connections, down, up, observer } = observe(datagrams);
    expect(connections).toMatchObject([
      { id: 0, client: CLIENT, server: SERVER, framing, clientNum: 3, userinfo: '\\name\\new' },
    ]);
    expect(connections[0].configstrings.get(5)).toBe('x');
    expect([down.length, up.length]).toEqual([15, 14]);
    expect([...up, ...down].flatMap(({ commands }) => commands.map(({ text }) => text))).toEqual([
      'userinfo "\\name\\new"',
      'cs 5 "x"',
    ]);
    expect(observer.warnings).toEqual([]);
  });

  test('reads usercmds with the old feed until the client has the new map', () => {
    const { up } = observe(match().gamestate('next').play(3).loaded().play(3).datagrams);
    expect(up.map(({ usercmds }) => usercmds[0].forwardmove)).toEqual(Array(16).fill(127));
  });

  test.each([1, 9])('counts a packet once that is captured again %i packets later', (delay) => {
    const { datagrams } = match();
    const twice = [...datagrams.flatMap((datagram, i) => [datagram, datagrams[i + 1 - delay] ?? []].flat())];
    const { connections } = observe(twice);
    const { toClient, toServer } = observe(datagrams).connections[0].traffic;
    expect(connections).toHaveLength(1);
    expect(connections[0].traffic).toMatchObject({
      toClient: { datagrams: toClient.datagrams, bytes: toClient.bytes, messages: 11, lost: 0 },
      toServer: { datagrams: toServer.datagrams, bytes: toServer.bytes, messages: 10, lost: 0 },
    });
  });

  test('counts lost and late messages', () => {
    const { datagrams } = match();
    const [late] = datagrams.splice(-5, 1);
    datagrams.splice(-8, 1);
    expect(observe([...datagrams, late]).connections[0].traffic.toClient).toMatchObject({
      messages: 9,
      lost: 2,
      stale: 1,
    });
  });

  test('tells connections apart, also one that follows another on the same ports', () => {
    const six = plainConnection({ framing, client: { address: '::1', port: 5 }, server: { address: '::1', port: 6 } });
    const first = match();
    const again = plainConnection({ framing, challenge: 4, timeMs: first.timeMs });
    const datagrams = [first, six, again].flatMap((one) => one.datagrams).sort((a, b) => a.timeMs - b.timeMs);
    expect(observe(datagrams).connections.map(({ id, traffic }) => [id, traffic.toClient.messages])).toEqual([
      [0, 11],
      [1, 11],
      [2, 11],
    ]);
  });

  test('keeps the id of a connection whose handshake is repeated', () => {
    const unheard = new ScriptedConnection({ framing }).snapshot();
    const { connections } = observe([
      ...unheard.datagrams,
      ...plainConnection({ framing, timeMs: unheard.timeMs + 3000 }).datagrams,
    ]);
    expect(connections.map(({ id, traffic }) => [id, traffic.toClient.messages])).toEqual([
      [0, 1],
      [0, 11],
    ]);
  });

  test('follows a client whose port changes, and a match of hours', () => {
    const moving = match();
    moving.client = { ...CLIENT, port: 9 };
    for (let minute = 0; minute < 120; minute++) moving.play(1).timeMs += 60_000;
    const { connections, down } = observe(moving.datagrams);
    expect([connections.length, down.length]).toEqual([1, 131]);
  });

  test('says when it has come in too late', () => {
    const { observer, connections } = observe(match().datagrams.slice(9));
    expect(connections).toEqual([]);
    expect(observer.warnings).toEqual([
      expect.stringMatching(/starts in mid-connection between \S+ and \S+, and .*before the game connects/),
    ]);
  });
});
