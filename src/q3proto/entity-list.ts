// The entities of a snapshot: records in ascending order for those that differ from the base snapshot. An entity that
// the base lacks is coded against its baseline.

import type { BitReader, BitWriter } from './bits';
import { ENTITYNUM_NONE } from './constants';
import { ENTITY_NUMBER_BITS, readEntity, writeEntity, writeRemoval } from './delta';
import { EMPTY_ENTITY } from './empty';
import { ProtocolError } from './protocol-error';
import type { EntityState, Gamestate } from './types';

type Entities = readonly EntityState[];
type Baselines = Gamestate['baselines'] | undefined;

export function readEntities(bits: BitReader, base: Entities, baselines: Baselines): Entities {
  const entities: EntityState[] = [];
  let next = 0;
  let previous = -1;
  for (;;) {
    const number = bits.int(ENTITY_NUMBER_BITS);
    if (number <= previous) throw new ProtocolError('entities out of order');
    previous = number;
    while (next < base.length && base[next].number < number) entities.push(base[next++]);
    if (number === ENTITYNUM_NONE) return entities;

    const known = next < base.length && base[next].number === number;
    const entity = readEntity(bits, number, known ? base[next++] : (baselines?.get(number) ?? EMPTY_ENTITY));
    if (entity) entities.push(entity);
  }
}

export function writeEntities(bits: BitWriter, base: Entities, entities: Entities, baselines: Baselines): void {
  let next = 0;
  let previous = -1;
  for (const entity of entities) {
    const { number } = entity;
    if (number <= previous || number >= ENTITYNUM_NONE) throw new ProtocolError('entities out of order');
    previous = number;
    while (next < base.length && base[next].number < number) writeRemoval(bits, base[next++].number);
    const known = next < base.length && base[next].number === number;
    writeEntity(bits, known ? base[next++] : (baselines?.get(number) ?? EMPTY_ENTITY), entity, !known);
  }
  while (next < base.length) writeRemoval(bits, base[next++].number);
  bits.int(ENTITYNUM_NONE, ENTITY_NUMBER_BITS);
}
