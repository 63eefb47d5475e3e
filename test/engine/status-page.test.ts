import { execFileSync } from 'node:child_process';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { LivePlayer } from '../../src/player';
import { Random } from '../../src/common';
import { serveStatus, type Status, type StatusServer } from '../../src/status';
import { readName } from '../../src/status/name';
import { EXAMPLE, peer } from '../status/example';
import { Feed } from '../status/watch';
import { withLab } from '../../src/lab/engines';

const MARKUP = '<img src=x onerror=alert(1)>';
const RAINBOW = '^0a^1b^2c^3d^4e^5f^6g^7h';
const AWKWARD: Status = {
  ...EXAMPLE,
  server: { ...EXAMPLE.server, name: readName(MARKUP + 'W'.repeat(60)), map: MARKUP },
  peers: [peer(1, RAINBOW), peer(2, MARKUP), peer(3, 'W'.repeat(35), 'it runs a release that we cannot link with')],
  others: [readName(MARKUP)],
};

let browser: Browser;
let server: StatusServer | undefined;

beforeAll(async () => {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
});
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  server?.close();
});
afterAll(() => browser.close());

/** `complaints` gathers script errors, what the content security policy blocked, and requests to anywhere else. */
async function open(url: string, options?: BrowserContextOptions) {
  const page = await browser.newPage(options);
  const complaints: string[] = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => complaints.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || complaints.push(request.url()));
  await page.goto(url);
  return { page, complaints };
}

const shows = (page: Page, selector: string, text: string | RegExp) =>
  page.locator(selector, { hasText: text }).waitFor();

/** As CSS gives them: `rgb(r, g, b)`. */
const styles = (page: Page, selector: string, property: string): Promise<string[]> =>
  page.evaluate(`[...document.querySelectorAll('${selector}')].map((it) => getComputedStyle(it).${property})`);

/** The ratio of the Web Content Accessibility Guidelines, which ask for 4.5. */
function contrast(...colours: [string, string]): number {
  const [darker, lighter] = colours
    .map((colour) => colour.match(/\d+/g)!.map((value) => ((Number(value) / 255 + 0.055) / 1.055) ** 2.4))
    .map(([red, green, blue]) => 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)
    .sort((a, b) => a - b);
  return lighter / darker;
}

test('names are text, readable in all colours, and fit a narrow screen', async () => {
  server = await serveStatus({ host: '127.0.0.1', port: 0 }, new Feed(AWKWARD));
  const { page, complaints } = await open(server.url, { viewport: { width: 360, height: 740 } });
  await shows(page, '#peers', MARKUP);
  expect(await page.locator('img').count()).toBe(1);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);

  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    const colours = await styles(page, '#peers tr:first-child .name span', 'color');
    expect(new Set(colours).size).toBe(8);
    for (const background of await styles(page, 'body, section', 'backgroundColor')) {
      expect(colours.filter((colour) => contrast(colour, background) < 4.5)).toEqual([]);
    }
  }
  expect(complaints).toEqual([]);
});

test('figures and chart follow the status, and the page says when the sidecar is gone', async () => {
  const feed = new Feed(EXAMPLE);
  server = await serveStatus({ host: '127.0.0.1', port: 0 }, feed);
  const { page, complaints } = await open(server.url);
  const chart = () => page.evaluate(`document.querySelector('#lag-chart canvas').toDataURL()`);
  await shows(page, '#gain', '104');
  await shows(page, '#saved-share', '75%');
  await shows(page, '#peers', 'it does not answer');
  const before = await chart();

  feed.push(...Array<Status>(20).fill({ ...EXAMPLE, lag: { serverMs: 111, meshMs: 31, gainMs: 80 } }));
  await shows(page, '#gain', '80');
  expect(await chart()).not.toBe(before);
  expect(complaints).toEqual([]);

  server.close();
  await shows(page, '#state', 'does not answer');
});

test('`run --status` shows a match on the real server', () =>
  withLab(async (lab) => {
    const server = await lab.server({ cvars: { sv_hostname: 'Lab' } });
    const via = await lab.relay().route(server.port, { delayMs: 25 });
    const sidecars = await Promise.all([
      lab.sidecar({ name: 'us', server, via, args: ['--status', '127.0.0.1:0'] }),
      lab.sidecar({ name: 'peer', server, via }),
    ]);
    const [url] = await sidecars[0].waitFor(/http:\/\/\S+\//);
    const { page, complaints } = await open(url);
    await shows(page, '#state', 'Waiting for the game');

    const players = ['us', '^1pe^4er'].map(
      (name, i) => new LivePlayer({ address: '127.0.0.1', port: sidecars[i].port }, { name, random: new Random(name) }),
    );
    try {
      await shows(page, '#peers', /^peermeshed\d+ ms$/);
      await shows(page, '#peers .colour-4', 'er');
      await shows(page, '#server', 'Lab');
      await shows(page, '#gain', /\d/);
      expect(Number(await page.textContent('#ping'))).toBeGreaterThanOrEqual(48);
      expect(await (await fetch(`${url}metrics`)).text()).toMatch(/^q3mesh_peer_meshed\{slot="\d",name="peer"\} 1$/m);
      expect(complaints).toEqual([]);
    } finally {
      await Promise.all(players.map((player) => player.close()));
    }
  }));
