import { execFileSync } from 'node:child_process';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { LivePlayer } from '../../src/player';
import { Random } from '../../src/common';
import { serveStatus, type Status, type StatusServer } from '../../src/status';
import { because } from '../../src/sidecar/report/outlook';
import { readName } from '../../src/status/name';
import { EXAMPLE, peer } from '../status/example';
import { Feed } from '../status/watch';
import { Master, withLab } from '../../src/lab/engines';

const MARKUP = '<img src=x onerror=alert(1)>';
const RAINBOW = '^0a^1b^2c^3d^4e^5f^6g^7h';
const AWKWARD: Status = {
  ...EXAMPLE,
  server: { ...EXAMPLE.server, name: readName(MARKUP + 'W'.repeat(60)), map: MARKUP },
  peers: [peer(1, RAINBOW), peer(2, MARKUP), peer(3, 'W'.repeat(35), because('other-version'))],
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
  const { page, complaints } = await open(server.url, { viewport: { width: 320, height: 740 } });
  await shows(page, '#peers', MARKUP);
  expect(await page.locator('img').count()).toBe(1);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
  const bottoms: number[] = await page.evaluate(
    `[...document.querySelectorAll('dd')].map((it) => it.getBoundingClientRect().bottom)`,
  );
  expect(bottoms.filter((_, n) => n % 2 === 0)).toEqual(bottoms.filter((_, n) => n % 2 === 1));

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
  await shows(page, '#peers', 'their q3mesh does not answer');
  const before = await chart();

  feed.push(...Array<Status>(20).fill({ ...EXAMPLE, lag: { serverMs: 111, meshMs: 31, gainMs: 80 } }));
  await shows(page, '#gain', '80');
  expect(await chart()).not.toBe(before);

  feed.push({ ...EXAMPLE, state: because('intermission'), lag: null, server: { ...EXAMPLE.server, name: null } });
  await shows(page, '#cause', 'The match is over');
  await shows(page, '#server', 'q3mesh');
  expect(await page.isVisible('#gain')).toBe(false);
  expect(complaints).toEqual([]);

  server.close();
  await shows(page, '#state', 'does not answer');
});

test('`run --status` shows a match on the real server', () =>
  withLab(async (lab) => {
    const server = await lab.server({ cvars: { sv_hostname: 'Lab' } });
    const via = await lab.delays().route(server.port, { delayMs: 25 });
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
      await shows(page, '#peers', /^peerabout \d+ ms soonerDirect\d+ ms$/);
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

test('the page asks about the address, finds a server and joins it, and no other page can', () =>
  withLab(async (lab) => {
    const servers = await Promise.all(
      ['Alpha', MARKUP.replaceAll(' ', '_')].map((name) => lab.server({ cvars: { sv_hostname: name } })),
    );
    const master = await Master.start(servers.map(({ address }) => address));
    const sidecar = await lab.browsingSidecar({ name: 'us', master, args: ['--status', '127.0.0.1:0'] });
    const [url] = await sidecar.waitFor(/http:\/\/\S+\//);

    server = await serveStatus({ host: '127.0.0.1', port: 0 }, new Feed(EXAMPLE));
    const { page: foreign } = await open(server.url, { bypassCSP: true });
    await foreign.evaluate(`Promise.allSettled(['cors', 'no-cors'].map((mode) =>
      fetch('${url}actions/show-address', { method: 'POST', mode, headers: { 'Content-Type': 'application/json' }, body: '{"yes":true}' })))`);
    expect(sidecar.log).not.toContain('may show your address');

    const { page, complaints } = await open(url);
    await page.click('#no');
    await sidecar.waitFor('on no public server');
    await page.locator('#question').waitFor({ state: 'hidden' });
    await shows(page, '#server-count', '2 of 2');
    expect(await page.locator('img').count()).toBe(1);

    await page.fill('#search', 'ALPH');
    await page.click('#server-rows button');
    await shows(page, '#servers-note', /\/connect 127/);
    const port = Number(/:(\d+)$/.exec((await page.textContent('#servers-note'))!)![1]);
    const player = new LivePlayer({ address: '127.0.0.1', port }, { name: 'us', random: new Random(1), fps: 30 });
    try {
      await shows(page, '#cause', 'Nobody else has q3mesh');
      await page.fill('#search', 'onerror');
      await page.click('#server-rows button');
      await Promise.all([servers[0].waitFor('ClientDisconnect'), servers[1].entered('us')]);
      await shows(page, '#server', 'onerror');
      expect(complaints).toEqual([]);
    } finally {
      master.close();
      await player.close();
    }
  }));
