import { Argument, InvalidArgumentError, Option } from 'commander';
import { MASTER_PORT } from '../browse';
import { VIEWS } from '../sidecar';
import { DEFAULT_STUN, type HostAndPort, parseAddress, STUN_PORT, SERVER_PORT } from '../host';

/** Parsers and options that several commands share. */

const DEFAULT_LISTEN = '127.0.0.1:27961';

export function addressParser(rules: { defaultPort?: number; anyPort?: boolean }): (text: string) => HostAndPort {
  return (text) => {
    try {
      const address = parseAddress(text, rules.defaultPort);
      if (address.port === 0 && !rules.anyPort) throw new Error('The port cannot be 0.');
      return address;
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  };
}

export function numberParser(low: number, high: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (!(value >= low && value <= high)) throw new InvalidArgumentError(`Give a number from ${low} to ${high}.`);
    return value;
  };
}

export const serverArgument = (): Argument =>
  new Argument('<server>', 'a name or address, with or without a port, or a pasted /connect or link').argParser(
    addressParser({ defaultPort: SERVER_PORT }),
  );

export const listenOption = (): Option =>
  new Option('--listen <host:port>', 'where the game connects, or without a server, finds its master')
    .argParser(addressParser({ anyPort: true }))
    .default(parseAddress(DEFAULT_LISTEN), DEFAULT_LISTEN);

/** Repeatable. A variable cannot be repeated, so a list with commas or spaces does too. */
export const masterOption = (): Option =>
  new Option('--master <host:port>', 'a master server to ask, in place of the usual ones (repeatable)').argParser(
    (text, masters: HostAndPort[] = []) => [
      ...masters,
      ...text
        .trim()
        .split(/[\s,]+/)
        .map(addressParser({ defaultPort: MASTER_PORT })),
    ],
  );

export const meshOption = (): Option =>
  new Option('--mesh <host:port>', 'where to bind for peers; by default any address and a free port').argParser(
    addressParser({ anyPort: true }),
  );

export const stunOption = (): Option =>
  new Option(
    '--stun <host:port>',
    `who tells us our public address; by default ${DEFAULT_STUN.host}, if the game server is public`,
  ).argParser(addressParser({ defaultPort: STUN_PORT }));

export const noStunOption = (): Option => new Option('--no-stun', 'ask no STUN server');

export const noPortMapOption = (): Option =>
  new Option('--no-port-map', 'ask the router for no port; by default it is asked, if the game server is public');

export const privateOption = (): Option =>
  new Option('--private', "show no other player our address, and mesh only through the server's relay");

export const gameOption = (): Option =>
  new Option('--game <program>', "the game's program, by name or path, or its folder; by default it is looked for");

export const viewOption = (): Option =>
  new Option('--view <view>', 'the moment at which peers are drawn').choices(VIEWS).default('balanced');

export const gamePathOption = (): Option =>
  new Option(
    '--game-path <dir>',
    "a folder with the game's files, searched before the usual ones (repeatable)",
  ).argParser((folder, folders: string[] = []) => [...folders, folder]);
