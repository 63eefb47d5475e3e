import { type SidecarProcess, sleep } from '../../src/lab/engines';

const POLL_MS = 1000;
const FILES = ['', 'icon.svg', 'uplot.css', 'page.css', 'uplot.js', 'page.js', 'chart.js'];

/** Makes the requests of a browser that has the page open, until the sidecar ends. */
export async function openStatusPage(sidecar: SidecarProcess): Promise<void> {
  const [url] = await sidecar.waitFor(/http:\/\/\S+\//);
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
