import { Button, ClientEnd, type ClientMessage, EMPTY_USERCMD, ServerEnd } from '../../src/q3proto';
import { Counters, DEFAULT_MAX_PACKETS } from '../../src/sidecar';
import { Outbox } from '../../src/sidecar/outbox';
import { CommandShift } from '../../src/sidecar/rewind/command-shift';
import { Upstream } from '../../src/sidecar/upstream/upstream';
import { NO_CHANGES, Userinfo } from '../../src/sidecar/upstream/userinfo';

const keys = { framing: 'legacy', challenge: -77, qport: 5 } as const;

function setUp(maxPackets = DEFAULT_MAX_PACKETS, floodProtection = true) {
  const server = new ServerEnd(keys);
  const received: (ClientMessage & { at: number })[] = [];
  const outbox = new Outbox();
  let clock = 0;
  const deliver = () => {
    for (let output = outbox.take(); output?.kind === 'to-server'; output = outbox.take()) {
      const arrival = server.receive(output.datagram);
      if (arrival.kind === 'message') received.push({ ...arrival.message, at: clock });
    }
  };
  const userinfo = new Userinfo('\\name\\a\\color2\\5\\cl_guid\\OURS\\qport\\5', () => 'DIRECT');
  const context = { options: { maxPackets }, outbox, counters: new Counters() };
  const upstream = new Upstream(
    new ClientEnd(keys),
    userinfo,
    new CommandShift(false),
    { profile: { floodProtection } } as never,
    context as never,
  );
  const changes = { ...NO_CHANGES };

  const frame = (now: number, { buttons = 0, command = '', heard = true } = {}) => {
    for (; clock < now; clock++) {
      upstream.tick(clock);
      deliver();
    }
    const usercmds = [{ ...EMPTY_USERCMD, serverTime: 1000 + now, buttons }];
    const commands = command ? [{ number: 1, text: command }] : [];
    upstream.forward(
      { serverId: 0, messageAck: 0, commandAck: 0, commands, voice: [], usercmds, noDelta: false },
      { messageAck: 0, heard, userinfo: { ...changes } },
      now,
    );
    deliver();
  };
  return { frame, received, changes };
}

test.each([
  [4, undefined, 63],
  [8, undefined, 63],
  [3, 30, 30],
  [1, 10, 1000 / 32],
])(
  'frames of %i ms with --max-packets %s: every usercmd, in at most %d packets a second',
  (frameMs, maxPackets, limit) => {
    const { frame, received } = setUp(maxPackets);
    const times = Array.from({ length: Math.floor(4000 / frameMs) }, (_, i) => i * frameMs);
    for (const now of times) frame(now);
    frame(4500);
    const forwarded = new Set(received.flatMap(({ usercmds }) => usercmds.map((cmd) => cmd.serverTime - 1000)));
    expect([...forwarded]).toEqual([...times, 4500]);
    expect(received.filter(({ at }) => at > 0 && at <= 4000).length / 4).toBeLessThanOrEqual(limit + 0.5);
  },
);

test('a shot leaves at once, with the usercmds that waited', () => {
  const { frame, received } = setUp();
  frame(0);
  frame(2);
  frame(4, { buttons: Button.ATTACK });
  expect(received.map(({ at, usercmds }) => [at, usercmds.length])).toEqual([
    [0, 1],
    [4, 3],
  ]);
});

test.each([
  [8, 125],
  [3, 140],
  [2, 140],
])('with the trigger held, frames of %i ms leave in %i packets a second', (frameMs, packets) => {
  const { frame, received } = setUp();
  for (let now = 0; now < 2000; now += frameMs) frame(now, { buttons: Button.ATTACK });
  expect(received.filter(({ at }) => at >= 1000)).toHaveLength(packets);
});

test("the game's userinfo gets the direct GUID and our token", () => {
  const { frame, received, changes } = setUp();
  changes.token = { key: 'color2', token: 'TOKEN' };
  frame(0, { command: 'userinfo "\\name\\b\\color2\\3\\cl_guid\\OURS"' });
  expect(received[0].commands.map(({ text }) => text)).toEqual([
    'userinfo "\\name\\b\\color2\\3 TOKEN\\cl_guid\\DIRECT"',
  ]);
});

test('a token is added and withdrawn by a userinfo of our own, once the server hears the game', () => {
  const { frame, received, changes } = setUp();
  changes.token = { key: 'color2', token: 'TOKEN' };
  frame(0, { heard: false });
  frame(20);
  frame(40);
  changes.token = undefined;
  frame(60);
  expect(received.flatMap(({ at, commands }) => commands.map(({ text }) => [at, text]))).toEqual([
    [20, 'userinfo "\\name\\a\\color2\\5 TOKEN\\cl_guid\\DIRECT"'],
    [60, 'userinfo "\\name\\a\\color2\\5\\cl_guid\\DIRECT"'],
  ]);
});

test.each([true, false])('a command waits behind our userinfo only under flood protection (%s)', (floodProtects) => {
  const { frame, received, changes } = setUp(undefined, floodProtects);
  changes.token = { key: 'color2', token: 'TOKEN' };
  frame(0);
  frame(20, { command: 'kill' });
  expect(received[1].commands.map(({ text }) => text)).toEqual(floodProtects ? [] : ['kill']);
});
