import { readFileSync } from 'node:fs';
import { loadMapFile } from '../../src/bsp';
import { BspFile } from '../../src/bsp/file';
import { listPk3, mapsIn, unpack } from '../../src/bsp/pk3';
import { describeWithShared, sharedPath } from '../support/shared';

const pathOf = (name: string) => sharedPath('corpus/maps', name);

function expectedOf(name: string): string {
  const rows = readFileSync(sharedPath('corpus/INDEX.tsv'), 'utf8').split('\n');
  return rows.find((row) => row.startsWith(`maps/${name}\t`))!.split('\t')[6];
}

function countsOf(bytes: Buffer): string {
  const [planes, nodes, leaves] = (['planes', 'nodes', 'leaves'] as const).map(
    (name) => new BspFile(bytes).lump(name).count,
  );
  return `IBSP v46 planes=${planes} nodes=${nodes} leafs=${leaves}`;
}

describeWithShared('the corpus', () => {
  test('a map whose PVS is not symmetric', async () => {
    const name = 'blitzkrieg2.bsp';
    const figure = (key: string) => Number(new RegExp(`${key}=(\\d+)`).exec(expectedOf(name))![1]);
    const { visibility } = (await loadMapFile(pathOf(name))).map;
    expect(expectedOf(name)).toContain(`${countsOf(readFileSync(pathOf(name)))} clusters=${visibility.clusterCount} `);

    let visible = 0;
    for (let a = 0; a < visibility.clusterCount; a++) {
      for (let b = 0; b < visibility.clusterCount; b++) if (visibility.sees(a, b) && visibility.sees(b, a)) visible++;
    }
    expect(visible).toBe(figure('visibleBits') + figure('oneWayPairs'));
  });

  test.each(['dir1-01-maps.pk3', 'dir1-02-maps.pk3'])('%s holds maps without visibility data', async (name) => {
    const descriptions: string[] = [];
    for (const [map, entry] of mapsIn(await listPk3(pathOf(name)))) {
      const { hasData } = (await loadMapFile(pathOf(name), map)).map.visibility;
      descriptions.push(`maps/${map}.bsp ${countsOf(await unpack(pathOf(name), entry))}${hasData ? '' : ' NO-VIS'}`);
    }
    expect(descriptions.join('; ')).toBe(expectedOf(name).replace(/^entries=\d+ /, ''));
  });

  test('a Quake II map is refused by name', async () => {
    await expect(loadMapFile(pathOf('quake2-mp_lobby.bsp'))).rejects.toThrow('a map for Quake II (IBSP version 38)');
  });
});
