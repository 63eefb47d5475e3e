// A real duel in which one player's sidecar is the executable for Windows, under Wine.

import { Random } from '../src/common';
import { Lab, type SidecarProcess } from '../src/lab/engines';
import { packageInto } from '../src/lab/engines/executable';
import { WINDOWS_NODE, Wine } from '../src/lab/engines/wine';
import type { Figures } from './lag/figures';
import { type Setup, startPair } from './lag/pair';
import { PairCapture } from './lag/traffic';
import { steady } from './lag/trials';
import { align } from './table';
import { conclude, fail } from './verdicts';

const MEASURE_MS = 10_000;
/** As in bench:lag. */
const MOST_SHARE = 0.12;
const COLUMNS = ['displayLagMs', 'reactionMs', 'badPercent', 'proxyCpuPercent'] as const;
const PLAIN: Setup = { through: 'nothing', toServer: { delayMs: 25 } };
const MESHED: Setup = { ...PLAIN, through: 'sidecar', toPeer: { delayMs: 3 } };

/** One player's sidecar has another command. */
class MixedLab extends Lab {
  constructor(private readonly commands: Readonly<Record<string, readonly string[]>>) {
    super();
  }

  override sidecar(options: Parameters<Lab['sidecar']>[0]): Promise<SidecarProcess> {
    return super.sidecar({ ...options, command: this.commands[options.name] });
  }
}

async function duel(setup: Setup, commands: Readonly<Record<string, readonly string[]>> = {}): Promise<Figures> {
  const lab = new MixedLab(commands);
  try {
    const capture = await lab.capture();
    const pair = await startPair(lab, setup);
    const traffic = async (): Promise<PairCapture> => PairCapture.read(await capture.finish(), pair);
    return await steady({ lab, pair, random: new Random(1), measureMs: MEASURE_MS, traffic });
  } finally {
    await lab.close();
  }
}

async function bench(): Promise<void> {
  if (!WINDOWS_NODE) throw new Error('Set WINDOWS_NODE to the path of a node.exe.');
  const lab = new Lab();
  try {
    const executable = packageInto(lab, 'q3mesh.exe', WINDOWS_NODE);
    const command = (await Wine.start(lab)).command(executable);
    const native = [packageInto(lab, 'q3mesh')];
    const plain = await duel(PLAIN);
    const meshed = {
      'both the executable for Linux': await duel(MESHED, { watcher: native, mover: native }),
      "the watcher's under Wine": await duel(MESHED, { watcher: command }),
      "the mover's under Wine": await duel(MESHED, { mover: command }),
    };
    const rows = Object.entries({ none: plain, ...meshed }).map(([name, figures]) => [
      name,
      ...COLUMNS.map((column) => figures[column]?.toFixed(1) ?? ''),
    ]);
    conclude(
      [
        align(
          [['sidecars', 'display lag, ms', 'reaction, ms', 'bad frames, %', "watcher's sidecar, % of a core"], ...rows],
          1,
        ),
      ],
      Object.entries(meshed).map(([name, figures]) => ({
        met: (['displayLagMs', 'reactionMs'] as const).every((it) => figures[it]! <= MOST_SHARE * plain[it]!),
        text: `${name}: lag and reaction at most ${MOST_SHARE} of the plain game's`,
      })),
    );
  } finally {
    await lab.close();
  }
}

bench().catch(fail);
