// Values that the client game module uses as indexes, and ends the game over if they are out of range.

import { type EntityState, EntityType, Limit, TrType } from '../q3proto';
import { Drop, type Game, type GameEvent } from './types';

const ANIMATION_NUMBER = 0x7f;

const Counts = {
  baseq3: { animations: 37, weapons: 11, events: 83 },
  openarena: { animations: 51, weapons: 14, events: 94 },
} as const;

export function checkEntity(game: Game, entity: EntityState): void {
  const fault = faultOf(game, entity);
  if (fault) throw new Drop(`entity ${entity.number} has ${fault}`);
}

function faultOf(game: Game, entity: EntityState): string | undefined {
  const { pos, apos, angles2 } = entity;
  if (Math.max(pos.trType, apos.trType) > TrType.GRAVITY) return 'an unknown trajectory type';
  if (
    !pos.trBase.every(Number.isFinite) ||
    !pos.trDelta.every(Number.isFinite) ||
    !apos.trBase.every(Number.isFinite)
  ) {
    return 'a position that is not a number';
  }
  if (entity.eType !== EntityType.PLAYER) return undefined;

  const { animations, weapons } = Counts[game];
  if (entity.clientNum >= Limit.clients) return `client number ${entity.clientNum}`;
  if (!(angles2[1] >= 0 && angles2[1] < 8)) return `movement direction ${angles2[1]}`;
  if (entity.weapon >= weapons) return `weapon ${entity.weapon}`;
  const animation = Math.max(entity.legsAnim & ANIMATION_NUMBER, entity.torsoAnim & ANIMATION_NUMBER);
  return animation >= animations ? `animation ${animation}` : undefined;
}

export function checkEvent(game: Game, fired: GameEvent): void {
  if ('event' in fired && fired.event >= Counts[game].events) throw new Drop(`unknown event ${fired.event}`);
}
