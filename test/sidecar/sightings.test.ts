import { EMPTY_ENTITY, EMPTY_PLAYERSTATE, EntityFlag, EntityType, Limit } from '../../src/q3proto';
import { summaryOf } from '../../src/sidecar/overlay/sightings';

test.each([
  ['a living player', { eType: EntityType.PLAYER }, [true]],
  ['a dead player', { eType: EntityType.PLAYER, eFlags: EntityFlag.DEAD }, [false]],
  ['a gibbed player, who still looks on', { eType: EntityType.INVISIBLE, eFlags: EntityFlag.DEAD }, [false]],
  ['a living player whom the game hides', { eType: EntityType.INVISIBLE }, []],
  [
    'a corpse that its player has left',
    { number: Limit.clients, eType: EntityType.PLAYER, eFlags: EntityFlag.DEAD },
    [],
  ],
])('what the mesh learns of %s', (_, fields, alive) => {
  const snapshot = { serverTime: 1000, ps: EMPTY_PLAYERSTATE, entities: [{ ...EMPTY_ENTITY, number: 3, ...fields }] };
  expect(summaryOf(snapshot, new Set()).players.map((sighting) => sighting.alive)).toEqual(alive);
});
