import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ObservedConnection } from '../../src/capture';
import { replayCapture, type ReplayResult } from '../../src/replay';
import {
  Configstring,
  EntityType,
  infoEntries,
  infoGet,
  isConnectionless,
  PmType,
  readConnectionless,
  type ServerMessage,
  type Snapshot,
} from '../../src/q3proto';
import { CAPTURE_NAMES, capturePath, CAPTURES, datagramsOf, observe } from '../support/captures';

interface Content {
  connections: ObservedConnection[];
  messages: ServerMessage[];
  snapshots: Snapshot[];
  /** All that anybody said in words. */
  texts: string[];
}

async function contentOf(name: string): Promise<Content> {
  const datagrams = await datagramsOf(capturePath(name));
  const seen = observe(datagrams).filter((each) => each.kind !== 'connectionless');
  const messages = seen.flatMap((each) => (each.kind === 'server' ? each.message : []));
  const packets = datagrams
    .filter(({ payload }) => isConnectionless(payload))
    .map(({ payload }) => readConnectionless(payload));
  return {
    connections: [...new Set(seen.map(({ connection }) => connection))],
    messages,
    snapshots: messages.flatMap(({ snapshot }) => snapshot ?? []),
    texts: [
      ...packets.flatMap(({ args, body }) => [...args, body]),
      ...seen.flatMap(({ message }) => message.commands.map(({ text }) => text)),
      ...messages.flatMap(({ gamestate }) => [...(gamestate?.configstrings.values() ?? [])]),
    ],
  };
}

const serverinfo = (connection: ObservedConnection, key: string): string =>
  infoGet(connection.configstrings.get(Configstring.SERVERINFO), key);
const hasMissiles = ({ snapshots }: Content): boolean =>
  snapshots.some(({ entities }) => entities.some(({ eType }) => eType === EntityType.MISSILE));

interface Expectation {
  /** How many connections mesh with no map but our own at hand. */
  meshed: number;
  warnings?: RegExp[];
  /** What captures/README.md says of it. */
  holds(content: Content, result: ReplayResult): void;
}

const ALONE = /no two players/;
const NO_MAP = /--game-path/;

function gainsOnBothPlayers({ pairs }: ReplayResult): void {
  expect(pairs.map(({ watcher, mover }) => `${watcher.name} ${mover.name}`)).toEqual(['alice bob', 'bob alice']);
  for (const { plain, meshed } of pairs) {
    expect(plain.displayLagMs).toBeGreaterThan(100);
    expect(meshed.displayLagMs).toBeGreaterThan(0);
    expect(meshed.displayLagMs).toBeLessThan(0.2 * plain.displayLagMs);
    expect(meshed.reactionMs).toBeLessThan(0.2 * plain.reactionMs);
  }
}

const EXPECTED: Record<string, Expectation> = {
  'arena-demo': {
    meshed: 2,
    holds({ connections }, result) {
      expect(connections.map((each) => [each.framing, serverinfo(each, 'gamename')])[0]).toEqual(['legacy', 'baseoa']);
      gainsOnBothPlayers(result);
      for (const { counters } of result.connections) expect(counters.meshPacketsSaved).toBeGreaterThan(1000);
    },
  },
  'arena-baseq3': {
    meshed: 2,
    holds({ connections }, result) {
      expect(connections.map((each) => [each.framing, serverinfo(each, 'gamename')])[0]).toEqual([
        'checksum',
        'baseq3',
      ]);
      gainsOnBothPlayers(result);
    },
  },
  'arena-baseq3-at-server': { meshed: 2, holds: (_, result) => gainsOnBothPlayers(result) },
  'arena-lossy': {
    meshed: 2,
    holds({ connections }, result) {
      for (const { traffic } of connections) expect(traffic.toClient.lost).toBeGreaterThan(5);
      expect(connections.some(({ traffic }) => traffic.toClient.stale > 0)).toBe(true);
      gainsOnBothPlayers(result);
    },
  },
  'arena-fight': {
    meshed: 2,
    holds(content) {
      const onLift = ({ ps, entities }: Snapshot): boolean =>
        entities.some(({ number, eType }) => number === ps.groundEntityNum && eType === EntityType.MOVER);
      expect(hasMissiles(content)).toBe(true);
      expect(content.snapshots.some(({ ps }) => ps.pm_type === PmType.DEAD)).toBe(true);
      expect(content.snapshots.filter(onLift).length).toBeGreaterThan(20);
      expect(content.texts).toEqual(expect.arrayContaining([expect.stringMatching(/^chat .*good game/), 'disconnect']));
    },
  },
  'arena-meshed': {
    meshed: 2,
    holds({ connections }, result) {
      expect(connections).toHaveLength(4);
      gainsOnBothPlayers(result);
      // The legs to the games have the inserted snapshots in them, and must not be the ones that are measured.
      const counts = result.connections.map(({ counters }) => counters.realSnapshots).sort((a, b) => a - b);
      for (const { watcher } of result.pairs) expect(watcher.counters.realSnapshots).toBeLessThan(counts[2]);
    },
  },
  'arena-recording': {
    meshed: 0,
    warnings: [ALONE],
    holds: ({ texts }) => expect(texts).toContainEqual(expect.stringMatching(/\\c2\\\d q1/)),
  },
  'map-change': {
    meshed: 2,
    warnings: [NO_MAP],
    holds({ connections, texts }) {
      expect(texts).toContain('map_restart\n');
      expect(connections.map((each) => serverinfo(each, 'mapname'))).toEqual(['oa_bases3', 'oa_bases3']);
    },
  },
  download: {
    meshed: 0,
    warnings: [ALONE],
    holds({ messages, texts }) {
      expect(messages.flatMap(({ downloads }) => downloads).length).toBeGreaterThan(5);
      expect(texts).toEqual(expect.arrayContaining(['donedl', expect.stringMatching(/^cp /)]));
    },
  },
  'bases3-duel': {
    meshed: 0,
    warnings: [NO_MAP],
    holds(_, { pairs }) {
      expect(pairs.map(({ watcher, mover }) => `${watcher.name} ${mover.name}`)).toEqual(['bob alice']);
      expect(pairs[0].meshed.displayLagMs / pairs[0].plain.displayLagMs).toBeCloseTo(1, 1);
    },
  },
  'dm1-bots': {
    meshed: 0,
    warnings: [NO_MAP],
    holds(content) {
      expect(hasMissiles(content)).toBe(true);
      expect(content.texts).toContainEqual(expect.stringMatching(/\\skill\\/));
    },
  },
};

test('every capture is tested and described, and together they are under 5 MB', () => {
  expect(Object.keys(EXPECTED).sort()).toEqual([...CAPTURE_NAMES].sort());
  const page = readFileSync(join(CAPTURES, 'README.md'), 'utf8');
  for (const name of CAPTURE_NAMES) expect(page).toContain(`\`${name}\``);
  expect(CAPTURE_NAMES.reduce((bytes, name) => bytes + statSync(capturePath(name)).size, 0)).toBeLessThan(5e6);
});

describe.each(Object.entries(EXPECTED))('%s', (name, { meshed, warnings = [], holds }) => {
  let content: Content;
  let result: ReplayResult;
  beforeAll(async () => {
    content = await contentOf(name);
    result = await replayCapture(capturePath(name));
  });

  test('passes through the core without a breach of the rules', () => {
    expect(result.connections.flatMap(({ firstViolations }) => firstViolations)).toEqual([]);
    expect(result.warnings).toEqual(warnings.map((pattern) => expect.stringMatching(pattern)));
    expect(result.connections).toHaveLength(content.connections.length);
    const snapshots = result.connections.reduce((sum, { counters }) => sum + counters.realSnapshots, 0);
    expect(snapshots).toBe(content.snapshots.length);
  });

  test(`inserts snapshots and sends mesh packets on ${meshed} connections`, () => {
    const all = result.connections.map(({ counters }) => counters);
    const busy = all.filter((each) => each.insertedSnapshots > 200 && each.meshPacketsSent > 50);
    const idle = all.filter((each) => each.insertedSnapshots === 0 && each.meshPacketsSent === 0);
    expect([busy.length, idle.length]).toEqual([meshed, all.length - meshed]);
  });

  test('holds what its page says', () => holds(content, result));

  test('holds no password and no path', () => {
    const secrets = content.texts.flatMap(infoEntries).filter(([key, value]) => /password/i.test(key) && value !== '');
    expect(secrets).toEqual([]);
    expect(content.texts.filter((text) => /(^|[\s"\\])\/(tmp|home|root|usr|var)\//.test(text))).toEqual([]);
  });
});
