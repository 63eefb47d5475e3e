import { mean } from '../../src/common';
import { UPLOAD_KBIT } from '../../src/mesh';
import { drawPlot } from '../plot';
import { align } from '../table';
import { FPS } from './crowd';
import { compare, type CrowdLag } from './lag';
import { LINK_KBIT, type NarrowLink } from './narrow-link';
import { type Group, growth, type Rate, type Traffic } from './traffic';

export interface Report {
  readonly text: string;
  /** A value that could not be measured is NaN, and so misses. */
  readonly verdicts: readonly { readonly figure: string; readonly value: number; readonly atMost: number }[];
}

/** A fitted power is known no better than this. */
const LINEAR = 1.02;

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const cell = ({ packets, kbit }: Rate): string => `${packets.toFixed(0)} / ${kbit.toFixed(0)}`;

export function reportTraffic(results: readonly Traffic[]): Report {
  const table = (title: string, kind: 'unlimited' | 'limited'): string => {
    const rows = results.map(({ count, broadcast, meshedShare, [kind]: group }) => [
      String(count),
      percent(meshedShare),
      group.inSight.toFixed(1),
      ...[broadcast, group.sent, group.ideal].map(cell),
      `${group.cpuPercent.toFixed(1)}%`,
    ]);
    const heads = ['players', 'meshed', 'in sight', 'broadcast', 'frontiers', 'ideal', 'CPU'];
    return `${title}: packets / kbit that one player sends to peers each second\n${align([heads, ...rows], 0)}`;
  };
  const costs: Record<string, (group: Group) => number> = {
    packets: ({ sent }) => sent.packets,
    bytes: ({ sent }) => sent.kbit,
    CPU: ({ cpuPercent }) => cpuPercent,
  };
  const unlimited = results.map((result) => result.unlimited);
  return {
    text: `${table('No upload limit', 'unlimited')}\n\n${table('Default --max-upload', 'limited')}`,
    verdicts: (results.length < 2 ? [] : Object.entries(costs)).map(([name, cost]) => ({
      figure: `${name} without a limit: power of the peers in sight plus keep-alives`,
      value: growth(unlimited, cost),
      atMost: LINEAR,
    })),
  };
}

export function drawTraffic(results: readonly Traffic[], setting: string): void {
  const line = (name: string, rate: (result: Traffic) => Rate) => ({
    name,
    points: results.map((result) => [result.count, Math.round(rate(result).kbit)] as const),
  });
  drawPlot('traffic', {
    title: 'What one player sends to peers',
    subtitle: `Simulated: ${setting}, ${FPS} fps, headers included`,
    x: 'Players',
    y: 'kbit/s',
    lines: [
      line('Broadcast', ({ broadcast }) => broadcast),
      line('Ideal', ({ unlimited }) => unlimited.ideal),
      line('Frontiers, no limit', ({ unlimited }) => unlimited.sent),
      line('q3mesh, default limit', ({ limited }) => limited.sent),
    ],
  });
}

export function reportLag(count: number, plain: CrowdLag, meshed: CrowdLag): Report {
  const sides = [compare(plain, meshed, 'inView'), compare(plain, meshed, 'outOfView')];
  const rows = sides.map(({ pairs, plainMs, meshedMs, worst }, i) => [
    i === 0 ? 'in view' : 'out of view',
    String(pairs),
    ...[plainMs, meshedMs, worst?.plainMs ?? NaN, worst?.meshedMs ?? NaN].map((ms) => ms.toFixed(1)),
  ]);
  const { following } = meshed;
  const lines = [
    `Display lag in ms, with ${count} players`,
    align([['peers', 'pairs', 'plain', 'q3mesh', 'worst pair: plain', 'q3mesh'], ...rows], 1),
    `A watcher's snapshot holds ${meshed.peersInSnapshot.toFixed(1)} peers.`,
    `${percent(meshed.meshedShare)} of pairs are meshed.`,
    `Configstrings take ${meshed.configstringChars} characters, and ${plain.configstringChars} without tokens.`,
    following &&
      `Players are ${following.meanDistance.toFixed(0)} units from their trace on average, ` +
        `and are put back on it every ${following.secondsPerLoss.toFixed(1)} s.`,
  ];
  const worstShare = Math.max(...sides.map(({ worst }) => (worst ? worst.meshedMs / worst.plainMs : NaN)));
  return {
    text: lines.filter(Boolean).join('\n'),
    verdicts: [
      { figure: 'share of pairs that are not meshed', value: 1 - meshed.meshedShare, atMost: 0 },
      { figure: "kbit in any player's busiest second", value: meshed.busiestKbit, atMost: UPLOAD_KBIT.default },
      { figure: "lag in view, of the plain game's", value: sides[0].meshedMs / sides[0].plainMs, atMost: 0.22 },
      { figure: "lag of the worst pair, of the plain game's", value: worstShare, atMost: 1 },
    ],
  };
}

export function reportNarrowLinks(links: readonly NarrowLink[]): Report {
  const rises = links.map(({ pingRise }) => pingRise);
  const lines = [
    `${links.length} players on links of ${LINK_KBIT} kbit/s`,
    `They use ${mean(links.map(({ usedKbit }) => usedKbit)).toFixed(0)} kbit/s, ` +
      `and are meshed with ${percent(mean(links.map(({ meshedShare }) => meshedShare)))} of the others.`,
    `The ping rises by ${percent(mean(rises))} on average, and by ${percent(Math.max(...rises))} for the worst.`,
    `The longest wait of one packet is ${Math.max(...links.map(({ longestWaitMs }) => longestWaitMs)).toFixed(0)} ms.`,
  ];
  return {
    text: lines.join('\n'),
    verdicts: [{ figure: 'rise of the ping on the worst narrow link', value: Math.max(...rises), atMost: 0.1 }],
  };
}
