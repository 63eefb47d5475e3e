// The text of `q3mesh licences`.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { thisComputer } from '../../src/games';
import type { NodeBinary } from './node-binary';

const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const RULE = '='.repeat(79);

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
  readonly author?: string | { readonly name: string };
}

const readText = (path: string): string => readFileSync(path, 'utf8').trimEnd();
const manifestIn = (folder: string): Manifest => JSON.parse(readText(join(folder, 'package.json'))) as Manifest;

/** `libraries` are their folders. */
export function allLicences(root: string, libraries: readonly string[], node: NodeBinary): string {
  const sections = [licenceOfPackage(root), licenceOfNode(node), ...libraries.map(licenceOfPackage)];
  // Several libraries may each have their own copy of another.
  return [...new Set(sections)].join('\n');
}

const section = (title: string, text: string): string => `${RULE}\n${title}\n${RULE}\n\n${text}\n`;

function licenceOfPackage(folder: string): string {
  const { name, version, license, author } = manifestIn(folder);
  const texts = thisComputer
    .namesIn(folder)
    .flatMap((file) => (LICENCE_FILE.test(file) && thisComputer.textOf(join(folder, file)).trimEnd()) || []);
  const inReadme = /^#* *licen[cs]e\b[^]*/im.exec(thisComputer.textOf(join(folder, 'README.md')))?.[0].trimEnd();
  if (texts.length === 0 && !inReadme && !license) throw new Error(`The library ${name} names no licence.`);
  const by = typeof author === 'object' ? author.name : author;
  const text =
    texts.join('\n\n') ||
    inReadme ||
    `Its package names the licence, and holds no text of it.${by ? ` By ${by}.` : ''}`;
  return section(`${name} ${version}${license ? ` (${license})` : ''}`, text);
}

/** A binary that was copied by itself has left its licence behind, and that of the Node that packages stands in. */
function licenceOfNode({ path, version }: NodeBinary): string {
  const own = nodeLicenceNear(path);
  if (own) return section(`Node.js ${version}`, own);
  const ours = nodeLicenceNear(process.execPath);
  if (!ours) throw new Error(`Node's licence is not beside ${path}. Put the LICENSE of its archive there.`);
  const note = `This text came with Node.js ${process.versions.node}. For ${version}, see https://github.com/nodejs/node/blob/v${version}/LICENSE`;
  console.error(`Node's licence is not beside ${path}, so that of Node ${process.versions.node} goes in.`);
  return section(`Node.js ${version}`, `${note}\n\n${ours}`);
}

/** Where Node's archives, Linux's packages and conda put it. */
function nodeLicenceNear(binary: string): string | undefined {
  const folders = [dirname(binary), dirname(dirname(binary))];
  return folders
    .flatMap((folder) => [folder, join(folder, 'share/doc/nodejs'), ...condaLicenceFolders(folder)])
    .map((folder) => join(folder, 'LICENSE'))
    .filter((file) => existsSync(file))
    .map(readText)
    .find((text) => text.startsWith('Node.js is licensed'));
}

function condaLicenceFolders(prefix: string): string[] {
  const records = join(prefix, 'conda-meta');
  return thisComputer
    .namesIn(records)
    .filter((name) => /^nodejs-\d/.test(name))
    .map((name) => JSON.parse(readText(join(records, name))) as { extracted_package_dir?: string })
    .map((record) => join(record.extracted_package_dir ?? prefix, 'info/licenses'));
}
