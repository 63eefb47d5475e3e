// The game sends a console command that it does not know to the server, which is how /q3mesh reaches us. Under some
// mods a server can run one too, so none of them may show the player's address to more people than was agreed.

import { type ClientMessage, tokenize } from '../../q3proto';
import type { Context } from '../context';
import { type Choices, type View, VIEWS } from '../options';

const USAGE = `type /q3mesh, or /q3mesh and one of: off, on, view ${VIEWS.join('|')}, connect HOST`;
const OFF = 'off: your token is withdrawn, and all are shown through the server. Type /q3mesh on to go back.';

/** What the commands act on. */
export interface Console {
  readonly context: Context;
  readonly list: () => void;
  /** `context.options` has changed. */
  readonly reconsider: () => void;
}

/** Obeys our commands in a message of the game, and gives the message without them. */
export function takeConsoleCommands(message: ClientMessage, console: Console): ClientMessage {
  const commands = message.commands.filter(({ text }) => {
    const [name = '', word = '', ...rest] = tokenize(text);
    if (name.toLowerCase() !== 'q3mesh') return true;
    obey(word.toLowerCase(), rest.join(' '), console);
    return false;
  });
  return { ...message, commands };
}

function obey(word: string, rest: string, console: Console): void {
  const { outbox } = console.context;
  const view = rest.toLowerCase() as View;
  if (word === '') console.list();
  else if (word === 'connect' && rest !== '') outbox.add({ kind: 'move', address: rest });
  else if (word === 'on' && rest === '') choose({ on: true }, 'on again.', console);
  else if (word === 'off' && rest === '') choose({ on: false }, OFF, console);
  else if (word === 'view' && VIEWS.includes(view)) choose({ view }, `the view is now ${view}.`, console);
  else outbox.tellPlayer(USAGE);
}

function choose(choices: Partial<Choices>, confirmation: string, { context, reconsider }: Console): void {
  const { outbox, options } = context;
  if (!options.mesh) return outbox.tellPlayer('q3mesh was started with --no-mesh, which only a restart can change.');
  outbox.tellPlayer(confirmation);
  context.options = { ...options, ...choices };
  reconsider();
  outbox.add({ kind: 'chosen', choices });
}
