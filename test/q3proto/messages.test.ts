import fc from 'fast-check';
import {
  ClientMessageReader,
  ClientMessageWriter,
  CommandRing,
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EMPTY_USERCMD,
  ProtocolError,
  ServerMessageReader,
  ServerMessageWriter,
  ServerPayloadDecoder,
  ServerPayloadEncoder,
  type ChannelKeys,
  type Download,
  type Gamestate,
  type ServerMessage,
} from '../../src/q3proto';
import { channelKeys, clientMessage, mutation, SEEDED, serverMessage } from './arbitraries';

const LEGACY: ChannelKeys = { framing: 'legacy', challenge: 77, qport: 1 };
const NOTHING: ServerMessage = { commandAck: 0, commands: [], downloads: [], voice: [] };
const GAMESTATE: Gamestate = {
  serverCommandSequence: 0,
  configstrings: new Map(),
  baselines: new Map(),
  clientNum: 0,
  checksumFeed: 0,
};
const NO_MOVE = { serverId: 1, messageAck: 1, commandAck: 0, commands: [], voice: [], usercmds: [], noDelta: false };

function snapshotOf(entityCount: number): ServerMessage {
  const entities = Array.from({ length: entityCount }, (_, number) => ({ ...EMPTY_ENTITY, number }));
  return {
    ...NOTHING,
    snapshot: { serverTime: 1, snapFlags: 0, areamask: new Uint8Array(1), ps: EMPTY_PLAYERSTATE, entities },
  };
}

function connect(keys: ChannelKeys) {
  const [server, client] = [0, 1].map(() => ({ client: new CommandRing(), server: new CommandRing() }));
  return {
    serverWriter: new ServerMessageWriter(keys, server),
    serverReader: new ServerMessageReader(keys, client),
    clientWriter: new ClientMessageWriter(keys, client),
    clientReader: new ClientMessageReader(keys, server),
  };
}

describe('a connection', () => {
  test('carries any exchange of messages unchanged', () => {
    const exchange = fc.array(fc.tuple(serverMessage, clientMessage, fc.nat(3)), { minLength: 3, maxLength: 6 });
    fc.assert(
      fc.property(channelKeys, fc.integer(), exchange, (keys, feed, rounds) => {
        const { serverWriter, serverReader, clientWriter, clientReader } = connect(keys);
        rounds.forEach(([down, up, back], i) => {
          const sequence = i + 1;
          const read = serverWriter
            .write(sequence, down, sequence - back)
            .map((datagram) => serverReader.receive(datagram));
          expect(read.at(-1)).toEqual({ kind: 'message', sequence, message: down });
          const heard = clientWriter.write(sequence, up, feed).map((datagram) => clientReader.receive(datagram, feed));
          expect(heard.at(-1)).toEqual({ kind: 'message', sequence, message: up });
        });
      }),
      SEEDED,
    );
  });

  test('never throws on a damaged datagram', () => {
    const kinds = new Set<string>();
    fc.assert(
      fc.property(channelKeys, serverMessage, clientMessage, mutation, (keys, down, up, mutate) => {
        const { serverWriter, serverReader, clientWriter, clientReader } = connect(keys);
        for (const datagram of serverWriter.write(1, down, undefined))
          kinds.add(serverReader.receive(mutate(datagram)).kind);
        for (const datagram of clientWriter.write(1, up, 0)) kinds.add(clientReader.receive(mutate(datagram), 0).kind);
      }),
      { ...SEEDED, numRuns: 200 },
    );
    expect([...kinds].sort()).toEqual(['fragment', 'ignored', 'message']);
  });

  test('does not let an unreadable datagram make real ones stale', () => {
    const { serverWriter, serverReader } = connect(LEGACY);
    expect(serverReader.receive(Buffer.from([99, 0, 0, 0, 0, 1]))).toEqual({ kind: 'ignored', reason: 'unreadable' });
    expect(serverReader.receive(serverWriter.write(1, NOTHING, undefined)[0]).kind).toBe('message');
  });

  test('reads a move of -128 as -127, and asks for the feed by the header', () => {
    const { clientWriter, clientReader } = connect(LEGACY);
    const [datagram] = clientWriter.write(
      1,
      { ...NO_MOVE, serverId: 40, messageAck: 2, usercmds: [{ ...EMPTY_USERCMD, upmove: -128 }] },
      42,
    );
    const read = clientReader.receive(datagram, (serverId, messageAck) => serverId + messageAck);
    expect(read).toMatchObject({ message: { usercmds: [{ upmove: -127 }] } });
  });

  test('refuses to write what no engine could read', () => {
    const { serverWriter, clientWriter } = connect(LEGACY);
    const { snapshot } = snapshotOf(2);
    const messages: Partial<ServerMessage>[] = [
      { downloads: [{ block: 1, data: new Uint8Array(16384).fill(20) }] },
      { commands: [{ number: 1, text: 'x'.repeat(1024) }] },
      { snapshot: { ...snapshot!, entities: snapshot!.entities.toReversed() } },
      { snapshot: { ...snapshot!, areamask: new Uint8Array(33) } },
    ];
    for (const message of messages)
      expect(() => serverWriter.write(1, { ...NOTHING, ...message }, undefined)).toThrow(ProtocolError);
    expect(() => clientWriter.write(1, { ...NO_MOVE, usercmds: Array(33).fill(EMPTY_USERCMD) }, 0)).toThrow(
      ProtocolError,
    );
  });
});

describe('delta bases', () => {
  /** Sends the messages, each acknowledging the first, and tells the delta distance of the last. */
  function lastDistance(messages: ServerMessage[]): number {
    const [encoder, decoder] = [new ServerPayloadEncoder(), new ServerPayloadDecoder()];
    messages.forEach((message, i) =>
      expect(decoder.decode(i + 1, encoder.encode(i + 1, message, 1)).snapshot?.entities.length).toBe(
        message.snapshot?.entities.length,
      ),
    );
    return decoder.deltaDistance;
  }

  test('reach 28 messages back', () => {
    expect([29, 30].map((count) => lastDistance(Array(count).fill(snapshotOf(1))))).toEqual([28, 0]);
  });

  test("stay within the 2048 entities that id's client keeps", () => {
    expect([20, 21].map((count) => lastDistance(Array(count).fill(snapshotOf(100))))).toEqual([19, 0]);
  });

  test('must be snapshots, and from after the last gamestate', () => {
    expect(lastDistance([NOTHING, snapshotOf(1)])).toBe(0);
    expect(lastDistance([snapshotOf(1), { ...NOTHING, gamestate: GAMESTATE }, snapshotOf(1)])).toBe(0);
  });

  test('share their unchanged entities with the next snapshot', () => {
    const [encoder, decoder] = [new ServerPayloadEncoder(), new ServerPayloadDecoder()];
    const [first, second] = [1, 2].map((n) => decoder.decode(n, encoder.encode(n, snapshotOf(n + 1), 1)).snapshot!);
    expect(second.entities[1]).toBe(first.entities[1]);
  });

  test('that are lost cost the snapshot and nothing else', () => {
    const [encoder, decoder] = [new ServerPayloadEncoder(), new ServerPayloadDecoder()];
    const rest = { commands: [{ number: 1, text: 'print' }], downloads: [{ block: 3, data: Uint8Array.of(1) }] };
    encoder.encode(1, snapshotOf(3), undefined);
    expect(decoder.decode(2, encoder.encode(2, { ...snapshotOf(4), ...rest }, 1))).toEqual({ ...NOTHING, ...rest });
    expect(decoder.holdsSnapshot(2)).toBe(false);
  });
});

describe('downloads', () => {
  const data = Uint8Array.of(1, 2, 3);
  const first = { block: 0, fileSize: 1e8, data };
  const blocks = (...numbers: number[]) => numbers.map((block) => ({ block, data }));
  const carry = (downloads: Download[], decoder = new ServerPayloadDecoder()) =>
    expect(
      decoder.decode(1, new ServerPayloadEncoder().encode(1, { ...NOTHING, downloads }, undefined)).downloads,
    ).toEqual(downloads);

  test('have a size in a repeated first block and in the next file, but none where the number wraps', () => {
    carry([first, ...blocks(1, 2), first, ...blocks(30000, 60000, 65535, 0, 1, 65535, 0, 500), first]);
    carry([first, ...blocks(30000, 60000), first]);
  });

  test('start a new file on request, even right at the wrap', () => {
    const decoder = new ServerPayloadDecoder();
    carry([first, ...blocks(30000, 60000, 65535)], decoder);
    decoder.expectDownload();
    carry([first], decoder);
  });
});
