import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { History } from './history';
import { METRICS_TYPE, metricsOf } from './metrics';
import type { StatusSource } from './monitor';
import type { Status } from './types';

export interface Resource {
  readonly type: string;
  readonly body: string | Buffer;
}

/** The page is not compiled. This leads to it from `src/status` and from `dist/status` alike. */
const PAGE = join(__dirname, '../../src/status/page');
const CSS = 'text/css; charset=utf-8';
const SCRIPT = 'text/javascript; charset=utf-8';

const FILES = new Map([
  ['/', { file: join(PAGE, 'index.html'), type: 'text/html; charset=utf-8' }],
  ['/icon.svg', { file: join(PAGE, 'icon.svg'), type: 'image/svg+xml' }],
  ['/page.css', { file: join(PAGE, 'page.css'), type: CSS }],
  ['/page.js', { file: join(PAGE, 'page.js'), type: SCRIPT }],
  ['/chart.js', { file: join(PAGE, 'chart.js'), type: SCRIPT }],
  ['/uplot.css', { file: require.resolve('uplot/dist/uPlot.min.css'), type: CSS }],
  ['/uplot.js', { file: require.resolve('uplot/dist/uPlot.iife.min.js'), type: SCRIPT }],
]);

/** All that is served, by path. An answer rests on the samples so far, and never on when it is asked for. */
export class Site {
  private readonly history = new History();
  private status!: Status;
  private json: string | undefined;
  private metrics: Promise<string> | undefined;

  private constructor(
    private readonly files: ReadonlyMap<string, Resource>,
    source: StatusSource,
  ) {
    source.watch((status) => {
      this.status = status;
      this.history.add(status);
      this.json = this.metrics = undefined;
    });
  }

  static async load(source: StatusSource): Promise<Site> {
    const files = new Map<string, Resource>();
    for (const [path, { file, type }] of FILES) files.set(path, { type, body: await readFile(file) });
    return new Site(files, source);
  }

  async get(path: string): Promise<Resource | undefined> {
    if (path === '/metrics') return { type: METRICS_TYPE, body: await (this.metrics ??= metricsOf(this.status)) };
    if (path !== '/status.json') return this.files.get(path);
    this.json ??= JSON.stringify({ ...this.status, history: this.history.series });
    return { type: 'application/json', body: this.json };
  }
}
