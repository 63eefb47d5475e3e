import { createHash } from 'node:crypto';
import { type Endpoint, formatEndpoint } from '../common';
import { type Account, findCdKeys, findQkeys, readKeys } from './key-files';

const CD_KEY_BYTES = 16;
/** What Quake3e takes for a CD key that is missing or invalid. */
const BLANK_CD_KEY = Buffer.alloc(CD_KEY_BYTES, ' ');

/** One engine with one key: its GUID for an address. */
type Identity = (address: string) => string;

const md5 = (first: Buffer | string, second: Buffer | string): string =>
  createHash('md5').update(first).update(second).digest('hex').toUpperCase();

/**
 * The game's `cl_guid` is a hash of a key and the address that it connects to. The key that gives the GUID for one of
 * our addresses is the game's, and then gives the one for the server. `server` is the address that the player named,
 * wherever it answers from. The files are read at each connect, as the game makes its own on its first start.
 */
export function directGuid(
  guid: string,
  ours: readonly Endpoint[],
  server: Endpoint,
  roots: readonly string[],
  account?: Account,
): string | undefined {
  for (const guidFor of identities(roots, account)) {
    // With `cl_guidServerUniq 0` it is the same everywhere.
    if (guid === guidFor('')) return guid;
    if (ours.some((at) => guid === guidFor(formatEndpoint(at)))) return guidFor(formatEndpoint(server));
  }
  return undefined;
}

function* identities(roots: readonly string[], account: Account | undefined): Generator<Identity> {
  for (const qkey of readKeys(findQkeys(roots, account))) yield (address) => md5(address, qkey);

  const cdKeys = [BLANK_CD_KEY, ...readKeys(findCdKeys(roots)).map((file) => file.subarray(0, CD_KEY_BYTES))];
  for (const ofBase of cdKeys) {
    for (const ofMod of cdKeys) {
      // Quake3e hashes the whole of its buffer for both keys. With no mod loaded, a NUL ends the first key, and the
      // rest of the last mod's stays behind it.
      for (const rest of [[Buffer.alloc(1), ofMod.subarray(1)], [ofMod]]) {
        const buffer = Buffer.concat([ofBase, ...rest, Buffer.alloc(2)]);
        yield (address) => md5(buffer, address);
      }
    }
  }
}
