import type { Game } from '../../src/lab/engines';

export const GAMES: readonly Game[] = ['baseq3', 'openarena'];

export interface Both<T> {
  readonly plain: T;
  readonly meshed: T;
}

/** The same steps without sidecars and with them, side by side. */
export async function bothWays<T>(steps: (meshed: boolean) => Promise<T>): Promise<Both<T>> {
  const [plain, meshed] = await Promise.all([steps(false), steps(true)]);
  return { plain, meshed };
}

export function mapBoth<T, U>({ plain, meshed }: Both<T>, convert: (value: T) => U): Both<U> {
  return { plain: convert(plain), meshed: convert(meshed) };
}
