import type { Conditions } from '../../virtual';

/** Every host has an address of its own, so all use the same ports. lan/health.sh and docker-compose.yml name some of them. */
export const Port = {
  server: 27960,
  sidecar: 27961,
  mesh: 27962,
  game: 27963,
  tap: 27964,
  lineToServer: 27965,
  lineToMesh: 27966,
  desk: 27967,
  relay: 27990,
  relayStatus: 27991,
} as const;

export function textSetting(name: string, env = process.env): string {
  const text = env[name]?.trim();
  if (!text) throw new Error(`${name} is not set.`);
  return text;
}

export function numberSetting(name: string, low: number, high: number, env = process.env): number {
  const value = Number(textSetting(name, env));
  if (!(value >= low && value <= high)) throw new Error(`${name} must be a number from ${low} to ${high}.`);
  return value;
}

export function conditionsTo(whom: 'SERVER' | 'PEER', env = process.env): Required<Omit<Conditions, 'cut'>> {
  return {
    delayMs: numberSetting(`${whom}_DELAY_MS`, 0, 500, env),
    jitterMs: numberSetting(`${whom}_JITTER_MS`, 0, 500, env),
    loss: numberSetting(`${whom}_LOSS_PERCENT`, 0, 100, env) / 100,
  };
}
