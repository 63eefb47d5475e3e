import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Datagram, Observer, PcapWriter } from '../../capture';
import { measureLag, Recording } from '../../lag';
import { type PlayerReport, Visit } from './desk';
import { LANES } from './pacer';
import type { Role } from './service';
import { numberSetting, textSetting } from './settings';
import { wallClockMs } from './tap';
import { tableOf, verdictOf, whatIsMissing } from './verdict';

const POLL_MS = 250;
/** A sidecar learns its game's clock for about two seconds before it inserts snapshots. */
const SETTLING_MS = 3000;
/** The last turn must have reached every screen. */
const TAIL_MS = 1000;

interface Player extends PlayerReport {
  readonly visit: Visit;
}

/** Waits for the match, measures it, and fails unless the mesh formed and was faster. */
export const judge: Role = async (service, hosts) => {
  service.statusIfStopped = 1;
  // A host stays until it has had a visit, so this comes before anything else that can fail.
  const visits = await Visit.all(hosts);
  service.defer(() => visits.forEach((visit) => visit.leave()));
  const patience = AbortSignal.timeout(1000 * numberSetting('WAIT_SECONDS', 1, 120));
  const measureMs = 1000 * numberSetting('MEASURE_SECONDS', 2, 180);
  const file = join(textSetting('CAPTURE_FOLDER'), 'lan.pcap');

  const players = await waitForMatch(visits, patience);
  const missing = whatIsMissing(players);
  const fromMs = wallClockMs() + SETTLING_MS;
  if (missing === undefined) {
    console.log(`${players.length} are playing and the mesh is up. Measuring for ${measureMs / 1000} s.`);
    await sleep(SETTLING_MS + measureMs + TAIL_MS);
  }
  const captures = await Promise.all(players.map(({ visit }) => visit.capture()));
  writeCapture(file, captures.flat());
  console.log(`What each game sent and received is in ${file}.`);
  if (missing !== undefined) throw new Error(`FAIL: ${missing}.`);

  const recordings = captures.map(recordingOf);
  const mover = players.findIndex(({ meshedWith }) => meshedWith);
  const watchers = players.flatMap(({ name, meshedWith }, i) => {
    if (i === mover) return [];
    const lag = measureLag(recordings[i], recordings[mover], { fromMs, toMs: fromMs + measureMs });
    return [{ name, meshed: meshedWith !== undefined, lag }];
  });
  console.log([`How late each sees ${players[mover].name}:`, ...tableOf(watchers)].join('\n'));
  const { passed, reason } = verdictOf(watchers);
  if (!passed) throw new Error(`FAIL: ${reason}.`);
  console.log(`PASS: ${reason}.`);
};

/** The players as they are when nothing is missing, or when patience has run out. */
async function waitForMatch(visits: readonly Visit[], patience: AbortSignal): Promise<Player[]> {
  for (;;) {
    const reports = await Promise.all(visits.map((visit) => visit.report()));
    const players = reports.flatMap((report, i) => (report ? [{ ...report, visit: visits[i] }] : []));
    const withSidecars = players.filter(({ meshedWith }) => meshedWith).length;
    if (withSidecars < 2 || withSidecars === players.length || players.length > LANES) {
      throw new Error(`A match takes two players with sidecars and a plain one, or more, up to ${LANES} in all.`);
    }
    if (whatIsMissing(players) === undefined || patience.aborted) return players;
    await sleep(POLL_MS);
  }
}

function recordingOf(datagrams: readonly Datagram[]): Recording {
  const [observer, recording] = [new Observer(), new Recording()];
  for (const datagram of datagrams) {
    const observation = observer.see(datagram);
    if (observation) recording.see(observation);
  }
  return recording;
}

function writeCapture(file: string, datagrams: Datagram[]): void {
  const chunks: Buffer[] = [];
  const pcap = new PcapWriter((bytes) => chunks.push(bytes));
  for (const datagram of datagrams.sort((a, b) => a.timeMs - b.timeMs)) pcap.write(datagram);
  // The last run's file may belong to another user.
  rmSync(file, { force: true });
  writeFileSync(file, Buffer.concat(chunks), { flag: 'wx' });
}
