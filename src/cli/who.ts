import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { type Endpoint, formatEndpoint } from '../common';
import { askByRcon, type HostAndPort, resolve } from '../host';
import { Budget, showsSidecar } from '../mesh';
import { atoi, printable, statusRows } from '../q3proto';
import { serverArgument } from './options';
import { PASSWORD_VARIABLE, readPassword } from './rcon-password';

/** A server answers one address 10 times at once, and then once a second. Some is left for the admin's other tools. */
const QUERIES = { burst: 8, perSecond: 0.95 };
/** id's own server takes two a second, and drops the rest. */
const TRIES = 3;
/** A long userinfo comes in several datagrams. */
const LINGER_MS = 100;

interface Player {
  readonly slot: number;
  readonly name: string;
  readonly bot: boolean;
  /** Shows a token. */
  readonly q3mesh: boolean;
}

export function register(program: Command): void {
  program
    .command('who')
    .description('for admins: list who runs q3mesh on your server')
    .addArgument(serverArgument())
    .option('--json', 'print the players as one JSON value')
    .addHelpText('after', `\nIt needs the server's rcon password in ${PASSWORD_VARIABLE}.`)
    .action(who);
}

async function who(address: HostAndPort, { json }: { json?: boolean }): Promise<void> {
  const password = readPassword();
  if (password === undefined)
    throw new InvalidArgumentError(`Put the server's rcon password into ${PASSWORD_VARIABLE}.`);
  const ask = pacedRcon(await resolve(address), password);
  const players: Player[] = [];
  for (const slot of await ask('status', readSlots)) {
    const player = await ask(`dumpuser ${slot}`, (text) => readPlayer(slot, text));
    if (player !== 'gone') players.push(player);
  }
  const lines = players.map(
    ({ slot, name, bot, q3mesh }) =>
      `${String(slot).padStart(2)}  ${bot ? 'bot   ' : q3mesh ? 'q3mesh' : 'plain '}  ${name}`,
  );
  const humans = players.filter(({ bot }) => !bot);
  lines.push(`${humans.filter(({ q3mesh }) => q3mesh).length} of ${humans.length} players show q3mesh.`);
  process.stdout.write(`${json ? JSON.stringify({ players }) : lines.join('\n')}\n`);
}

type Ask = <Answer>(command: string, read: (text: string) => Answer | undefined) => Promise<Answer>;

function pacedRcon(server: Endpoint, password: string): Ask {
  const budget = new Budget(QUERIES);
  const at = formatEndpoint(server);
  return async (command, read) => {
    for (let tries = 0; tries < TRIES; tries++) {
      while (!budget.spend(performance.now())) await sleep(budget.readyAt() - performance.now());
      const answer = await askByRcon(server, password, command, read, LINGER_MS);
      if (answer === 'refused') throw new Error(`The server ${at} refuses the rcon password in ${PASSWORD_VARIABLE}.`);
      if (answer !== undefined) return answer;
    }
    throw new Error(`The server ${at} does not answer "${command}".`);
  };
}

const readSlots = (status: string): number[] | undefined => statusRows(status)?.map(atoi);

/** The userinfo comes as a key and its value on each line. */
function readPlayer(slot: number, text: string): Player | 'gone' | undefined {
  if (!text.startsWith('userinfo')) return text.endsWith('\n') ? 'gone' : undefined;
  const valueOf = (key: string): string => new RegExp(`^${key} +(.*)$`, 'm').exec(text)?.[1] ?? '';
  const bot = valueOf('skill') !== '' && ['', 'localhost', 'bot'].includes(valueOf('ip'));
  const words = ['color2', 'g_redteam'].map((key) => valueOf(key).split(' ').at(-1)!);
  return { slot, name: printable(valueOf('name')), bot, q3mesh: words.some(showsSidecar) };
}
