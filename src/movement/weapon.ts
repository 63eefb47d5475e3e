// A stock game's weapon in a living player's hands. It does not bear on motion, and only a whole playerstate has it.

import { Button, EntityFlag, Legs, PlayerEvent, PmFlag, Stat, Weapon } from '../q3proto';
import type { Body } from './body';
import { Powerup } from './constants';
import type { StockRules } from './physics';

const Phase = { READY: 0, RAISING: 1, DROPPING: 2, FIRING: 3 } as const;
const Torso = { ATTACK: 7, DROP: 9, RAISE: 10, STAND: 11, STAND_WITH_GAUNTLET: 12 } as const;
const CHANGE_MS = { dropping: 200, raising: 250 };
/** By the weapon's number. */
const RELOAD_MS = [400, 400, 100, 1000, 800, 800, 50, 1500, 100, 200, 400, 1000, 800, 30];
const HASTE = 1.3;
/** The others use an item or make a gesture. */
const KNOWN_BUTTONS = Button.ATTACK | Button.TALK | Button.WALKING | Button.ANY;
/** In `pm_flags`, while a round of OpenArena's elimination has not begun. */
const WARMING_UP = 0x8000;
/** Where there are runes, the one that is held stands here in `stats`, and moves the rest on by one. */
const RUNE_STAT = Stat.WEAPONS;

/** Where in `stats` the weapons that are owned stand. */
export const weaponsStatOf = ({ hasRunes }: StockRules): number => Stat.WEAPONS + Number(hasRunes);

/** After the slice's motion. */
export function handleWeapon(body: Body, ms: number): void {
  const { ps, input } = body;
  if (input.buttons & ~KNOWN_BUTTONS || body.has(WARMING_UP)) body.unsure = true;
  const pulls = (input.buttons & Button.ATTACK) !== 0 && !body.has(PmFlag.RESPAWNED);
  ps.eFlags &= ~(EntityFlag.FIRING | EntityFlag.TALK);
  if (pulls && ps.ammo[ps.weapon] !== 0) ps.eFlags |= EntityFlag.FIRING;
  if (input.buttons & Button.TALK) ps.eFlags |= EntityFlag.TALK;
  ps.torsoTimer = Math.max(0, ps.torsoTimer - ms);

  if (!body.has(PmFlag.RESPAWNED)) {
    body.setFlag(PmFlag.USE_ITEM_HELD, false);
    if (ps.weaponTime > 0) ps.weaponTime -= ms;
    if (wantsAnother(body)) begin(body, Phase.DROPPING, Torso.DROP, CHANGE_MS.dropping, PlayerEvent.CHANGE_WEAPON);
    if (ps.weaponTime <= 0) goOn(body, pulls);
  }
  const restsOtherwise = ps.weaponstate === Phase.READY && (ps.torsoAnim & ~Legs.RESTART_BIT) !== standOf(body);
  if (restsOtherwise && ps.torsoTimer === 0) begin(body, Phase.READY, standOf(body), 0);
}

function wantsAnother(body: Body): boolean {
  const { ps, input } = body;
  const busy = ps.weaponstate === Phase.DROPPING || (ps.weaponstate === Phase.FIRING && ps.weaponTime > 0);
  return !busy && input.weapon !== ps.weapon && owns(body, input.weapon);
}

/** The phase has run out. What it has overshot by shortens the next. */
function goOn(body: Body, pulls: boolean): void {
  const { ps, input } = body;
  if (ps.weaponstate === Phase.DROPPING) {
    ps.weapon = owns(body, input.weapon) ? input.weapon : 0;
    begin(body, Phase.RAISING, Torso.RAISE, CHANGE_MS.raising);
  } else if (ps.weaponstate === Phase.RAISING) begin(body, Phase.READY, standOf(body), 0);
  // Only the server lets a gauntlet fire, when it hits.
  else if (pulls && ps.weapon !== Weapon.GAUNTLET) fire(body);
  else [ps.weaponstate, ps.weaponTime] = [Phase.READY, 0];
}

function fire(body: Body): void {
  const { ps } = body;
  const ammo = ps.ammo[ps.weapon];
  if (ammo === 0 || (body.rules!.hasRunes && ps.stats[RUNE_STAT] !== 0)) return void (body.unsure = true);
  if (ammo > 0 && ammo < body.rules!.endlessAmmo) ps.ammo = ps.ammo.with(ps.weapon, ammo - 1);
  const reloadMs = Math.trunc(RELOAD_MS[ps.weapon] / (ps.powerups[Powerup.HASTE] ? HASTE : 1));
  begin(body, Phase.FIRING, Torso.ATTACK, reloadMs, PlayerEvent.FIRE_WEAPON);
}

function begin(body: Body, phase: number, animation: number, ms: number, event?: number): void {
  const { ps } = body;
  ps.weaponstate = phase;
  ps.weaponTime += ms;
  ps.torsoAnim = (~ps.torsoAnim & Legs.RESTART_BIT) | animation;
  if (event !== undefined) body.addEvent(event);
}

const standOf = ({ ps }: Body): number => (ps.weapon === Weapon.GAUNTLET ? Torso.STAND_WITH_GAUNTLET : Torso.STAND);

const owns = ({ ps, rules }: Body, weapon: number): boolean =>
  weapon > 0 && weapon < RELOAD_MS.length && (ps.stats[weaponsStatOf(rules!)] & (1 << weapon)) !== 0;
