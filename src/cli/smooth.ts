import { open, rm } from 'node:fs/promises';
import { format, parse } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { CaptureError, CaptureFile, DEMO_END, DemoSmoother, explain } from '../capture';
import { ProtocolError } from '../q3proto';
import { tellingOfWait } from './pipes';

export function register(program: Command): void {
  program
    .command('smooth')
    .description('copy a demo that was recorded while meshed, with a camera that does not step')
    .argument('<demo>', 'a demo (.dm_66 to .dm_71), gzipped or not')
    .option('--out <file>', 'the copy, which must not exist (default: NAME-smooth, beside the demo)')
    .action((path: string, { out }: { out?: string }) => smooth(path, out ?? copyOf(path)));
}

/** The game knows a demo by its extension. */
function copyOf(path: string): string {
  const { dir, name, ext } = parse(path.replace(/\.gz$/i, ''));
  return format({ dir, name: `${name}-smooth`, ext });
}

async function smooth(path: string, out: string): Promise<void> {
  const demo = await tellingOfWait(path, () => CaptureFile.open(path));
  if (demo.format !== 'demo')
    throw new CaptureError(`cannot smooth ${path}: it is a ${demo.format} capture, not a demo`);
  const smoother = new DemoSmoother();
  async function* records(): AsyncGenerator<Buffer> {
    for await (const batch of demo.demoRecords()) yield Buffer.concat(batch.flatMap((record) => smoother.push(record)));
    yield Buffer.concat([...smoother.flush(), DEMO_END]);
  }

  const copy = await open(out, 'wx').catch((error) => Promise.reject(explain(`cannot write ${out}`, error)));
  try {
    await pipeline(records, copy.createWriteStream());
  } catch (error) {
    await rm(out);
    if (error instanceof CaptureError) throw error;
    throw explain(
      error instanceof ProtocolError ? `cannot smooth ${path}, which is damaged` : `cannot write ${out}`,
      error,
    );
  }
  for (const warning of demo.warnings) process.stderr.write(`warning: ${warning}\n`);
  process.stdout.write(`Wrote ${out}, with the camera moved in ${smoother.smoothed} snapshots.\n`);
}
