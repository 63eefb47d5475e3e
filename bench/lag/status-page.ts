import { type SidecarProcess, sleep } from '../../src/lab/engines';
import type { Status } from '../../src/status/types';

const POLL_MS = 1000;
const FILES = ['', 'icon.svg', 'uplot.css', 'page.css', 'uplot.js', 'page.js', 'dom.js', 'servers.js', 'chart.js'];

const urlOf = async (sidecar: SidecarProcess): Promise<string> => (await sidecar.waitFor(/http:\/\/\S+\//))[0];

/** The lag of peers, as the page gives it. */
export async function estimatedLagMs(sidecar: SidecarProcess): Promise<number> {
  const status = (await (await fetch(`${await urlOf(sidecar)}status.json`)).json()) as Status;
  return status.lag?.meshMs ?? NaN;
}

/** Makes the requests of a browser that has the page open, until the sidecar ends. */
export async function openStatusPage(sidecar: SidecarProcess): Promise<void> {
  const url = await urlOf(sidecar);
  const get = async (path: string): Promise<void> => {
    const response = await fetch(url + path);
    await response.arrayBuffer();
    if (!response.ok) throw new Error(`${url}${path} answered ${response.status}.`);
  };
  await Promise.all(FILES.map(get));

  const poll = async (): Promise<never> => {
    for (;;) await get('status.json').then(() => sleep(POLL_MS));
  };
  // A page that stopped asking would make the case pass for nothing, so this ends the benchmark.
  void poll().catch(async (error: Error) => {
    await Promise.race([sidecar.exited, sleep(10_000)]);
    if (sidecar.running) throw error;
  });
}
