// Entities and playerstates, each coded as its difference from a base.

import type { BitReader, BitWriter } from './bits';
import { copyEntity, copyPlayerState } from './copy';
import { Comparison, FLOAT, type Field } from './field';
import { ENTITY_FIELDS, PLAYER_ARRAY_LENGTH, PLAYER_ARRAYS, PLAYER_FIELDS } from './fields';
import { ProtocolError } from './protocol-error';
import type { EntityState, PlayerState } from './types';

export const ENTITY_NUMBER_BITS = 10;

const entities = new Comparison(ENTITY_FIELDS);
const playerStates = new Comparison(PLAYER_FIELDS);

function readValue(bits: BitReader, width: number): number {
  return width === FLOAT ? bits.float() : bits.int(width);
}

function writeValue(bits: BitWriter, value: number, width: number): void {
  if (width === FLOAT) bits.float(value);
  else bits.int(value, width);
}

function readFieldCount<T>(bits: BitReader, fields: readonly Field<T>[]): number {
  const count = bits.byte();
  if (count > fields.length) throw new ProtocolError(`delta of ${count} fields, where ${fields.length} exist`);
  return count;
}

/** Reads what follows an entity's number. Undefined means that the entity is removed. */
export function readEntity(bits: BitReader, number: number, base: EntityState): EntityState | undefined {
  if (bits.flag()) return undefined;
  const count = bits.flag() ? readFieldCount(bits, ENTITY_FIELDS) : 0;
  if (count === 0 && base.number === number) return base;

  const entity = copyEntity(base);
  entity.number = number;
  for (let i = 0; i < count; i++) {
    if (!bits.flag()) continue;
    const field = ENTITY_FIELDS[i];
    field.set(entity, base, bits.flag() ? readValue(bits, field.width) : 0);
  }
  return entity;
}

/** An entity that equals its base is left out, unless it is new to the reader. */
export function writeEntity(bits: BitWriter, base: EntityState, entity: EntityState, isNew: boolean): void {
  const count = entities.load(base, entity);
  if (count === 0 && !isNew) return;
  bits.int(entity.number, ENTITY_NUMBER_BITS);
  bits.flag(false);
  if (!bits.flag(count > 0)) return;

  bits.byte(count);
  for (let i = 0; i < count; i++) {
    const value = entities.values[i];
    if (bits.flag(value !== entities.base[i]) && bits.flag(value !== 0))
      writeValue(bits, value, ENTITY_FIELDS[i].width);
  }
}

export function writeRemoval(bits: BitWriter, number: number): void {
  bits.int(number, ENTITY_NUMBER_BITS);
  bits.flag(true);
}

export function readPlayerState(bits: BitReader, base: PlayerState): PlayerState {
  const ps = copyPlayerState(base);
  const count = readFieldCount(bits, PLAYER_FIELDS);
  for (let i = 0; i < count; i++) {
    if (bits.flag()) PLAYER_FIELDS[i].set(ps, base, readValue(bits, PLAYER_FIELDS[i].width));
  }
  if (!bits.flag()) return ps;

  for (const { name, width } of PLAYER_ARRAYS) {
    if (!bits.flag()) continue;
    const mask = bits.int(PLAYER_ARRAY_LENGTH);
    ps[name] = base[name].map((old, i) => (mask & (1 << i) ? bits.int(width) : old));
  }
  return ps;
}

export function writePlayerState(bits: BitWriter, base: PlayerState, ps: PlayerState): void {
  const count = playerStates.load(base, ps);
  bits.byte(count);
  for (let i = 0; i < count; i++) {
    const value = playerStates.values[i];
    if (bits.flag(value !== playerStates.base[i])) writeValue(bits, value, PLAYER_FIELDS[i].width);
  }

  const masks = PLAYER_ARRAYS.map(({ name }) => changeMask(base[name], ps[name]));
  if (!bits.flag(masks.some((mask) => mask !== 0))) return;
  PLAYER_ARRAYS.forEach(({ name, width }, array) => {
    const mask = masks[array];
    if (!bits.flag(mask !== 0)) return;
    bits.int(mask, PLAYER_ARRAY_LENGTH);
    for (let i = 0; i < PLAYER_ARRAY_LENGTH; i++) if (mask & (1 << i)) bits.int(ps[name][i], width);
  });
}

function changeMask(base: readonly number[], values: readonly number[]): number {
  let mask = 0;
  if (base !== values) for (let i = 0; i < PLAYER_ARRAY_LENGTH; i++) if (base[i] !== values[i]) mask |= 1 << i;
  return mask;
}
