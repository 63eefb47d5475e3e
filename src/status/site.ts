import { extname, join } from 'node:path';
import { shipped } from '../shipped';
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

/** Files of other kinds, such as an editor's backups, are not served. */
const TYPES: Partial<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};

const OF_LIBRARIES = {
  '/uplot.css': require.resolve('uplot/dist/uPlot.min.css'),
  '/uplot.js': require.resolve('uplot/dist/uPlot.iife.min.js'),
};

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

  static load(source: StatusSource): Promise<Site> {
    const own = shipped.filesIn(PAGE).map((name) => [name === 'index.html' ? '/' : `/${name}`, join(PAGE, name)]);
    const files = new Map<string, Resource>();
    for (const [path, file] of [...own, ...Object.entries(OF_LIBRARIES)]) {
      const type = TYPES[extname(file)];
      if (type) files.set(path, { type, body: shipped.read(file) });
    }
    return Promise.resolve(new Site(files, source));
  }

  async get(path: string): Promise<Resource | undefined> {
    if (path === '/metrics') return { type: METRICS_TYPE, body: await (this.metrics ??= metricsOf(this.status)) };
    if (path !== '/status.json') return this.files.get(path);
    this.json ??= JSON.stringify({ ...this.status, history: this.history.series });
    return { type: 'application/json', body: this.json };
  }
}
