// Gathers the code and the files that the executable needs, by following the imports.

import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, posix, relative, resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { shipped } from '../../src/shipped';

const RESOLVED_PATH = /require\.resolve\(['"]([^'"]+)['"]\)/g;
const OWN_PATH = /__dirname|require\.resolve/;
const USES_SHIPPED = /require\(["'][./]+\/shipped["']\)/;
const LIBRARY = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

export interface Bundle {
  readonly code: string;
  /** By the paths that the code will ask for. */
  readonly files: Map<string, Buffer>;
  /** The folders of those that it holds code or files of. */
  readonly libraries: string[];
}

/** Where a file of the project seems to be, to the code in the executable. */
export const embeddedPath = (fromRoot: string): string => posix.join('/q3mesh', fromRoot.replaceAll('\\', '/'));

export async function bundle(root: string, entry: string): Promise<Bundle> {
  const files = new Map(dataFiles(root).map((path) => [embeddedPath(path), readFileSync(join(root, path))]));
  const inputs: string[] = [];
  const embedded = (path: string): string => embeddedPath(relative(root, path));

  /** A path into our own code is a worker's, which becomes a bundle too. */
  async function embed(path: string): Promise<void> {
    inputs.push(path);
    files.set(
      embedded(path),
      LIBRARY.test(relative(root, path)) ? readFileSync(path) : Buffer.from(await codeOf(path)),
    );
  }

  async function withEmbeddedPaths(path: string): Promise<string> {
    const source = readFileSync(path, 'utf8');
    if (OWN_PATH.test(source) && !USES_SHIPPED.test(source)) {
      throw new Error(`${relative(root, path)} names a file that it does not read through src/shipped.`);
    }
    const resolved = (name: string): string => createRequire(path).resolve(name);
    for (const [, name] of source.matchAll(RESOLVED_PATH)) await embed(resolved(name));
    return source
      .replace(RESOLVED_PATH, (_, name: string) => JSON.stringify(embedded(resolved(name))))
      .replaceAll('__dirname', JSON.stringify(embedded(dirname(path))));
  }

  const plugin: Plugin = {
    name: 'embed',
    setup(hooks) {
      hooks.onResolve({ filter: /^\.\/on-disk$/ }, ({ resolveDir }) => ({ path: join(resolveDir, 'embedded.js') }));
      hooks.onLoad({ filter: /\.js$/ }, async ({ path }) =>
        LIBRARY.test(relative(root, path)) ? undefined : { contents: await withEmbeddedPaths(path) },
      );
    },
  };

  async function codeOf(path: string): Promise<string> {
    const { outputFiles, metafile } = await build({
      absWorkingDir: root,
      entryPoints: [path],
      bundle: true,
      platform: 'node',
      // The executable has no loader of modules.
      supported: { 'dynamic-import': false },
      // Node keeps quiet about what libraries do only while they are in node_modules.
      banner: { js: 'process.noDeprecation = true;' },
      logOverride: { 'empty-import-meta': 'error' },
      logLevel: 'silent',
      write: false,
      metafile: true,
      plugins: [plugin],
    });
    inputs.push(...Object.keys(metafile.inputs).map((input) => resolve(root, input)));
    return outputFiles[0].text;
  }

  const code = await codeOf(join(root, entry));
  const libraries = new Set(inputs.flatMap((path) => LIBRARY.exec(relative(root, path))?.[0] ?? []));
  return { code, files, libraries: [...libraries].sort().map((folder) => resolve(root, folder)) };
}

/** What the npm package holds beside its code. */
function dataFiles(root: string): string[] {
  const { files } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as { files: string[] };
  return ['package.json', ...files.filter((entry) => !/^(!|dist\/)/.test(entry))].flatMap((entry) =>
    statSync(join(root, entry)).isDirectory()
      ? shipped.filesIn(join(root, entry)).map((name) => join(entry, name))
      : entry,
  );
}
