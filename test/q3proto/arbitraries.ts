import fc from 'fast-check';
import {
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EMPTY_USERCMD,
  type ClientMessage,
  type Download,
  type EntityState,
  type Gamestate,
  type ServerMessage,
  type Snapshot,
} from '../../src/q3proto';
import { fitWidth } from '../../src/q3proto/bits';
import { copyEntity, copyPlayerState, copyUsercmd } from '../../src/q3proto/copy';
import { FLOAT, type Field } from '../../src/q3proto/field';
import { ENTITY_FIELDS, PLAYER_FIELDS, USERCMD_FIELDS } from '../../src/q3proto/fields';

export const SEEDED = { seed: 68, numRuns: 60 };

const u8 = fc.nat(255);
const text = fc.string({ maxLength: 40 }).map((value) => value.replaceAll('%', '.'));
const bytes = (maxLength: number) => fc.uint8Array({ maxLength, size: 'max' });
const float = fc.oneof(fc.integer({ min: -4100, max: 4100 }), fc.float({ noNaN: true })).map((value) => value + 0);

function record<T>(fields: readonly Field<T>[], empty: T, copy: (from: T) => T, least = -Infinity): fc.Arbitrary<T> {
  return fc.array(fc.tuple(fc.constantFrom(...fields), fc.integer(), float), { maxLength: 12 }).map((changes) => {
    const draft = copy(empty);
    for (const [field, int, real] of changes) {
      field.set(draft, empty, field.width === FLOAT ? real : Math.max(least, fitWidth(int, field.width)));
    }
    return draft;
  });
}

/** Few numbers, so that one snapshot's entities often meet those of another and the baselines. */
const entities = fc
  .uniqueArray(fc.tuple(fc.constantFrom(0, 1, 2, 63, 64, 500, 1022), record(ENTITY_FIELDS, EMPTY_ENTITY, copyEntity)), {
    selector: ([number]) => number,
  })
  .map((list): EntityState[] => list.map(([number, entity]) => ({ ...entity, number })))
  .map((list) => list.sort((a, b) => a.number - b.number));

const sixteen = (width: number) =>
  fc.array(
    fc.oneof(
      fc.constant(0),
      fc.integer().map((value) => fitWidth(value, width)),
    ),
    { minLength: 16, maxLength: 16 },
  );
const arrays = fc.record(
  { stats: sixteen(-16), persistant: sixteen(-16), ammo: sixteen(-16), powerups: sixteen(-32) },
  { requiredKeys: [] },
);

export const snapshot: fc.Arbitrary<Snapshot> = fc.record({
  serverTime: fc.integer(),
  snapFlags: u8,
  areamask: bytes(32),
  ps: fc
    .tuple(record(PLAYER_FIELDS, EMPTY_PLAYERSTATE, copyPlayerState), arrays)
    .map(([ps, more]) => ({ ...ps, ...more })),
  entities,
});

export const gamestate: fc.Arbitrary<Gamestate> = fc.record({
  serverCommandSequence: fc.nat(),
  configstrings: fc.array(fc.tuple(fc.nat(1023), text)).map((entries) => new Map(entries)),
  baselines: entities.map((list) => new Map(list.map((entity) => [entity.number, entity]))),
  clientNum: fc.nat(63),
  checksumFeed: fc.integer(),
});

const commands = fc.array(fc.record({ number: fc.nat(200), text }), { maxLength: 3 });
const voice = {
  codec: fc.constantFrom('speex', 'opus'),
  generation: u8,
  sequence: fc.integer(),
  frames: u8,
  data: bytes(50),
};
const download: fc.Arbitrary<Download> = fc.oneof(
  fc.record({ block: fc.constant(0), fileSize: fc.nat(), data: bytes(2048) }),
  fc.record({ block: fc.integer({ min: 1, max: 9000 }), data: bytes(2048) }),
  fc.record({ block: fc.constant(0), error: text }),
);

export const serverMessage: fc.Arbitrary<ServerMessage> = fc.record({
  commandAck: fc.nat(200),
  commands,
  gamestate: fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, gamestate),
  snapshot: fc.option(snapshot, { nil: undefined }),
  downloads: fc.array(download, { maxLength: 2 }),
  voice: fc.array(fc.record({ ...voice, sender: fc.nat(63), flags: fc.nat(3) }), { maxLength: 2 }),
});

const usercmd = fc
  .tuple(record(USERCMD_FIELDS, EMPTY_USERCMD, copyUsercmd, -127), fc.oneof(fc.nat(600), fc.integer()))
  .map(([cmd, serverTime]) => ({ ...cmd, serverTime }));

export const clientMessage: fc.Arbitrary<ClientMessage> = fc
  .record({
    serverId: fc.nat(),
    messageAck: fc.nat(100_000),
    commandAck: fc.nat(200),
    commands,
    voice: fc.array(fc.record({ ...voice, recipients: fc.uint8Array({ minLength: 8, maxLength: 8 }), flags: u8 }), {
      maxLength: 1,
    }),
    usercmds: fc.array(usercmd, { maxLength: 32 }),
    noDelta: fc.boolean(),
  })
  .map((message) => ({ ...message, noDelta: message.noDelta && message.usercmds.length > 0 }));

export const channelKeys = fc.record({
  framing: fc.constantFrom('legacy', 'checksum'),
  challenge: fc.integer(),
  qport: fc.nat(65535),
});

/** Overwrites some bytes, and sometimes cuts the end off. */
export const mutation = fc
  .tuple(fc.array(fc.tuple(fc.nat(), fc.nat(), u8), { minLength: 1, maxLength: 6 }), fc.option(fc.nat(), { freq: 2 }))
  .map(([edits, cut]) => (original: Buffer): Buffer => {
    const mutated = Buffer.from(original);
    // Every other edit lands near the start, where the headers are.
    for (const [at, near, value] of edits)
      mutated[at % (near & 1 ? Math.min(128, mutated.length) : mutated.length)] = value;
    return cut === null ? mutated : mutated.subarray(0, cut % mutated.length);
  });
