import { addressBytes, addressText } from '../common';

const TABLE_RULE = /^-[- ]+$/m;
const WITH_PORT = /^(?:\[(.+)\]|([\d.]+)):\d+$/;

/**
 * How many players the server's `status` lists at each address. Undefined until the text is the whole table. Engines
 * differ in their columns, but in each the address is the last one on its line, so a name cannot pass for it.
 */
export function readPlayerList(status: string): Map<string, number> | undefined {
  const start = status.search(TABLE_RULE);
  if (start < 0 || !status.endsWith('\n\n')) return undefined;
  const players = new Map<string, number>();
  for (const line of status.slice(start).split('\n')) {
    const address = line
      .split(/\s+|\^\d/)
      .map((word) => addressBytes(word.replace(WITH_PORT, '$1$2')))
      .findLast((bytes) => bytes.length > 0);
    if (address) players.set(addressText(address), (players.get(addressText(address)) ?? 0) + 1);
  }
  return players;
}
