import { join } from 'node:path';
import type { Command } from 'commander';
import type { ReplayResult } from '../replay';
import { DEFAULT_PEER_DELAY_MS } from '../replay/types';
import { shipped } from '../shipped';
import { replayShowingProgress } from './replay';
import { milliseconds, percent, table } from './replay-report';

const CAPTURE = join(__dirname, '../../captures/arena-demo.pcap.gz');

const INTRODUCTION = `q3mesh demo

Two OpenArena players were recorded on a real server, each 25 ms away from it.
They dodge face to face, walk off to different rooms, and meet again.
That match is now played through two q3mesh sidecars, ${DEFAULT_PEER_DELAY_MS} ms apart.

`;

export function register(program: Command): void {
  program
    .command('demo')
    .description('show what the mesh gains on a bundled match; needs no game and no network')
    .action(async () => {
      process.stdout.write(INTRODUCTION);
      process.stdout.write(demoText(await shipped.onDisk(CAPTURE, (path) => replayShowingProgress(path, {}))));
    });
}

function demoText({ connections, pairs }: ReplayResult): string {
  const sum = (counts: number[]): number => counts.reduce((a, b) => a + b, 0);
  const sent = sum(connections.map(({ counters }) => counters.meshPacketsSent));
  const saved = sum(connections.map(({ counters }) => counters.meshPacketsSaved));
  const real = sum(connections.map(({ counters }) => counters.realSnapshots));
  const violations = sum(connections.map((connection) => connection.violations));
  const lagTable = (figure: 'displayLagMs' | 'reactionMs'): string[] =>
    table([
      ['', 'plain game', 'with the mesh'],
      ...pairs.map(({ watcher, mover, plain, meshed }) => [
        `${watcher.name} sees ${mover.name}`,
        milliseconds(plain[figure]),
        milliseconds(meshed[figure]),
      ]),
    ]);

  return [
    'Display lag: how far behind the other player is drawn',
    ...lagTable('displayLagMs'),
    '',
    'Reaction: from their key press until it shows on your screen',
    ...lagTable('reactionMs'),
    '',
    'Frontiers: sidecars fall silent while their players cannot see each other',
    `  ${sent} packets sent, ${saved} saved (${percent(saved / (sent + saved))})`,
    '',
    'Check: all that the server said reaches each game once and in order',
    `  ${real} snapshots, ${violations} violations`,
    '',
    'To play: q3mesh play SERVER. For all commands: q3mesh --help',
    '',
  ].join('\n');
}
