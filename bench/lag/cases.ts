import { MODS } from '../../src/lab/engines';
import type { Figure } from './figures';
import type { Setup } from './pair';
import { cut, killAndRestart, rejoin, steady, type Trial } from './trials';

/** A figure meets its target if it keeps to any of the limits that are given. */
export interface Target {
  readonly figure: Figure;
  readonly atMost?: number;
  readonly under?: number;
  /** At most `times` a figure, by default the same, of a case. */
  readonly relative?: { readonly times: number; readonly baseline: string; readonly figure?: Figure };
}

export interface Case extends Setup {
  readonly name: string;
  readonly group: 'speed' | 'network' | 'faults' | 'distance' | 'games';
  readonly trial: Trial;
  readonly targets?: readonly Target[];
}

function lagAtMost(times: number, baseline: string): Target[] {
  return [
    { figure: 'displayLagMs', relative: { times, baseline } },
    { figure: 'reactionMs', relative: { times, baseline } },
  ];
}

const smooth: Target = { figure: 'badPercent', under: 1 };
const asSmoothAs = (baseline: string): Target => ({ ...smooth, relative: { times: 1, baseline } });
const small: Target = { figure: 'residentMiB', relative: { times: 3, baseline: 'forwarder' } };
/** The lag shows that the peer came from the mesh. Without that, a fault in the mesh would prove nothing. */
const meshed: Target = { figure: 'displayLagMs', under: 50 };
const survivesCut: Target[] = [
  meshed,
  { figure: 'fallbackMs', atMost: 250 },
  { figure: 'jumps', atMost: 0 },
  { figure: 'recoveryMs', under: 3000 },
];

const usual = { delayMs: 25 };
const near = { delayMs: 3 };
const rough = { delayMs: 25, jitterMs: 5, loss: 0.03 };
const short = { delayMs: 10 };

const speed = { group: 'speed', trial: steady, toServer: usual } as const;
const network = { group: 'network', trial: steady } as const;
const fault = { group: 'faults', through: 'sidecar', toServer: usual, toPeer: near } as const;
const nearMesh = {
  ...speed,
  through: 'sidecar',
  toPeer: near,
  targets: [...lagAtMost(0.12, 'plain'), smooth, small],
} as const;
const tuned = { serverCvars: { sv_fps: 125 }, clientCvars: { snaps: 125, cl_maxpackets: 125, rate: 90000 } };

/** The lines of the plot. Each has its case at the usual distance, and one named after that for each other distance. */
export const PLOTTED = {
  plain: 'Plain game',
  'plain-tuned': 'Server at sv_fps 125',
  'mesh-3ms': 'q3mesh, peers 3 ms apart',
};
const OTHER_DISTANCES_MS = [10, 50, 100];

const MAIN: readonly Case[] = [
  { ...speed, name: 'plain', through: 'nothing' },
  { ...speed, ...tuned, name: 'plain-tuned', through: 'nothing' },
  { ...speed, name: 'forwarder', through: 'forwarder' },
  {
    ...nearMesh,
    name: 'mesh-3ms',
    targets: [
      ...nearMesh.targets,
      { figure: 'proxyCpuPercent', relative: { times: 0.6, baseline: 'mesh-3ms', figure: 'clientCpuPercent' } },
      { figure: 'packetsPerSecond', atMost: 63 },
    ],
  },
  {
    ...nearMesh,
    name: 'mesh-3ms-status',
    statusPage: true,
    targets: [...lagAtMost(0.11, 'plain'), smooth, small, { figure: 'estimateErrorMs', atMost: 5 }],
  },
  {
    ...speed,
    name: 'mesh-25ms',
    through: 'sidecar',
    toPeer: usual,
    targets: [...lagAtMost(0.75, 'plain-tuned'), smooth, small],
  },

  {
    ...nearMesh,
    name: 'mesh-offload',
    args: ['--offload'],
    targets: [
      ...lagAtMost(0.5, 'plain'),
      smooth,
      { figure: 'serverBytesPerSecond', relative: { times: 0.65, baseline: 'plain' } },
    ],
  },

  ...[15, 30].flatMap((fps): Case[] => [
    { ...speed, name: `plain-${fps}fps`, through: 'nothing', fps },
    {
      ...nearMesh,
      name: `mesh-${fps}fps`,
      fps,
      targets: [
        ...lagAtMost(1, `plain-${fps}fps`),
        { figure: 'badPercent', relative: { times: 1, baseline: `plain-${fps}fps` } },
      ],
    },
  ]),

  { ...network, name: 'plain-lossy', through: 'nothing', toServer: rough },
  {
    ...network,
    name: 'mesh-lossy',
    through: 'sidecar',
    toServer: rough,
    toPeer: rough,
    targets: [...lagAtMost(0.5, 'plain-lossy'), asSmoothAs('plain-lossy')],
  },
  {
    ...network,
    name: 'mesh-slow',
    through: 'sidecar',
    toServer: short,
    toPeer: { delayMs: 140 },
    targets: [...lagAtMost(1, 'plain@10'), asSmoothAs('plain@10')],
  },

  { ...fault, name: 'cut-one-way', trial: cut('one'), targets: survivesCut },
  { ...fault, name: 'cut-both-ways', trial: cut('both'), targets: survivesCut },
  {
    ...fault,
    name: 'peer-killed',
    trial: killAndRestart,
    // Undisturbed: the watcher never waits for two server frames, and never loads the map again.
    targets: [meshed, { figure: 'longestGapMs', under: 100 }, { figure: 'gamestates', atMost: 1 }],
  },
];

const at40 = (cvars: Setup['serverCvars']): Pick<Setup, 'serverCvars' | 'clientCvars'> => ({
  serverCvars: { sv_fps: 40, ...cvars },
  clientCvars: { snaps: 40 },
});

/** Servers that rewind shots or have physics of their own, set up as their admins have them. */
const GAMES: Readonly<Record<string, Pick<Setup, 'mod' | 'serverCvars' | 'clientCvars'>>> = {
  rewinding: { serverCvars: { g_delagHitscan: 1 } },
  ratmod: { mod: 'ratmod', ...at40({}) },
  'ratmod-cpm': { mod: 'ratmod', ...at40({ g_movement: 3 }) },
  'ratmod-cpm-20': { mod: 'ratmod', serverCvars: { sv_fps: 20, g_movement: 3 } },
  baseq3a: { mod: 'baseq3a' },
  aftershock: { mod: 'aftershock', ...at40({ g_motd: 'q3mesh=1' }) },
  othermod: { mod: 'othermod' },
};

const ON_GAMES = Object.entries(GAMES)
  .filter(([, { mod }]) => !mod || MODS[mod])
  .flatMap(([game, setup]): Case[] => {
    const meshed = { ...nearMesh, ...setup, group: 'games' } as const;
    const cheap: Target = { figure: 'proxyCpuPercent', relative: { times: 1.5, baseline: 'mesh-3ms' } };
    const joining: Case = {
      ...meshed,
      name: `join-${game}`,
      trial: rejoin,
      targets: [{ figure: 'firstPoseMs', atMost: 3000 }],
    };
    return [
      { ...speed, ...setup, group: 'games', name: `plain-${game}`, through: 'nothing' },
      { ...meshed, name: `mesh-${game}`, targets: [...lagAtMost(0.15, `plain-${game}`), smooth, cheap] },
      ...(setup.mod ? [joining] : []),
    ];
  });

export const CASES: readonly Case[] = [
  ...MAIN,
  ...ON_GAMES,
  ...MAIN.filter(({ name }) => name in PLOTTED).flatMap((each) =>
    OTHER_DISTANCES_MS.map((delayMs): Case => ({
      ...each,
      name: `${each.name}@${delayMs}`,
      group: 'distance',
      toServer: { delayMs },
      targets: [],
    })),
  ),
];

/** The cases and groups that are named, or all if none is, with the baselines that their targets need. */
export function select(names: readonly string[], withBaselines: boolean): Case[] {
  const known = new Set(CASES.flatMap(({ name, group }) => [group, name]));
  const unknown = names.find((name) => !known.has(name));
  if (unknown) throw new Error(`There is no case "${unknown}". Choose from ${[...known].join(', ')}.`);

  const chosen = CASES.filter(({ name, group }) => names.length === 0 || names.includes(name) || names.includes(group));
  const baselines = chosen.flatMap(({ targets = [] }) => targets.map(({ relative }) => relative?.baseline));
  return CASES.filter((each) => chosen.includes(each) || (withBaselines && baselines.includes(each.name)));
}
