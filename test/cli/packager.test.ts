import { join } from 'node:path';
import { bundle } from '../../scripts/package/bundle';
import { allLicences } from '../../scripts/package/licences';
import { FUSE, readNodeBinary } from '../../scripts/package/node-binary';
import { folderWith } from './fixtures';

const nodeOf = (content: string) => readNodeBinary(join(folderWith({ node: content }), 'node'));

test.each([
  ['MZ', 'win32'],
  ['\x7fELF', 'linux'],
])('a Node is known by its bytes: %#', (magic, platform) => {
  expect(nodeOf(`${magic} node-v22.9.0-headers ${FUSE}:0`)).toMatchObject({ platform, version: '22.9.0' });
});

test.each([
  ['#!/bin/sh', 'is no Node'],
  ['', 'is no Node'],
  ['\x7fELF libnode.so.127', 'shared library'],
  [`MZ node-v20.9.0-headers ${FUSE}:0`, '20.9.0 is too old'],
  [`MZ node-v22.9.0-headers ${FUSE}:1`, 'single executable already'],
])('a Node that will not do is refused: %#', (content, cause) => expect(() => nodeOf(content)).toThrow(cause));

describe('the bundle', () => {
  const library = (name: string) => ({
    [`node_modules/${name}/package.json`]: JSON.stringify({ name, version: '1.0.0' }),
    [`node_modules/${name}/index.js`]: 'exports.x = 1',
    [`node_modules/${name}/LICENSE.md`]: `The terms of ${name}`,
  });
  const project = (main: string) =>
    folderWith({
      'package.json': JSON.stringify({ name: 'app', version: '1.0.0', license: 'ISC', files: ['dist/**', 'page'] }),
      'page/deep/new.css': '',
      'dist/shipped.js': '',
      'dist/cli/main.js': main,
      'dist/cli/worker.js': 'require("@of/worker")',
      LICENSE: 'Our terms',
      'node/LICENSE': 'Node.js is licensed so',
      ...Object.assign({}, ...['@of/worker', 'lazy', 'styles', 'unused'].map(library)),
    });

  test('follows imports, workers and folders, and so do the licences', async () => {
    const root = project(
      `require("../shipped"); import("lazy"); f(require.resolve("./worker"), require.resolve("styles"))`,
    );
    const { files, libraries } = await bundle(root, 'dist/cli/main.js');
    expect([...files.keys()].sort()).toEqual(
      ['dist/cli/worker.js', 'node_modules/styles/index.js', 'package.json', 'page/deep/new.css'].map(
        (it) => `/q3mesh/${it}`,
      ),
    );
    const text = allLicences(root, libraries, { path: join(root, 'node/node.exe'), version: '22.9.0' });
    expect(text.match(/^.*(terms|licensed).*$/gm)).toEqual([
      'Our terms',
      'Node.js is licensed so',
      ...['@of/worker', 'lazy', 'styles'].map((name) => `The terms of ${name}`),
    ]);
  });

  test('refuses code that would look for a file on the disk', async () => {
    await expect(bundle(project('read(__dirname)'), 'dist/cli/main.js')).rejects.toThrow('through src/shipped');
  });
});
