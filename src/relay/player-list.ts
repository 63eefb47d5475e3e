import { addressBytes, addressText } from '../common';
import { statusRows } from '../q3proto';

const LAST_BUT_NUMBERS = /(?: |\^\d)([^\s^]*[^\s\d^][^\s^]*)(?: +\d+)+ *$/;
const WITH_PORT = /^(?:\[(.+)\]|([\d.]+)):\d+$/;

/**
 * How many players the server's `status` lists at each address. Undefined until the text is the whole table. Engines
 * differ in their columns, but in each a row begins with its slot, and only numbers follow the address.
 */
export function readPlayerList(status: string): Map<string, number> | undefined {
  const rows = statusRows(status);
  if (!rows) return undefined;
  const players = new Map<string, number>();
  for (const row of rows) {
    const address = addressBytes((LAST_BUT_NUMBERS.exec(row)?.[1] ?? '').replace(WITH_PORT, '$1$2'));
    if (address.length > 0) players.set(addressText(address), (players.get(addressText(address)) ?? 0) + 1);
  }
  return players;
}
