import { isUtf8 } from 'node:buffer';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { sync as writeAtomically } from 'write-file-atomic';

const VERSION = 1;
const MAX_BYTES = 1 << 20;

export type Fields = Readonly<Record<string, unknown>>;

/** A JSON object with a `version`. Every error names the file, and a file that we cannot read is never written. */
export class VersionedFile {
  constructor(readonly path: string) {}

  /** All but the version. A file that is missing or empty has no fields. */
  read(): Fields {
    const text = this.readText();
    if (text.trim() === '') return {};
    const { version = VERSION, ...fields } = this.parse(text);
    if (version === VERSION) return fields;
    throw this.fault(
      typeof version === 'number' && version > VERSION
        ? `is of version ${version}, from a newer q3mesh. Update q3mesh, or name another file with --settings`
        : `must have "version": ${VERSION}`,
    );
  }

  /** Sets these fields, removes those that are undefined, and keeps the rest as the file has them now. */
  update(changes: Fields): void {
    const text = `${JSON.stringify({ version: VERSION, ...this.read(), ...changes }, undefined, 2)}\n`;
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      // It may hold a room's secret.
      writeAtomically(this.path, text, { mode: 0o600 });
    } catch (error) {
      throw this.fault(`cannot be written (${(error as NodeJS.ErrnoException).code})`, error);
    }
  }

  fault(predicate: string, cause?: unknown): Error {
    return new Error(`${this.path} ${predicate}.`, { cause });
  }

  private readText(): string {
    let bytes: Buffer | undefined;
    try {
      const stats = statSync(this.path);
      if (stats.isCharacterDevice()) return '';
      if (stats.isFile() && stats.size <= MAX_BYTES) bytes = readFileSync(this.path);
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      // A service may have inherited a home that it cannot enter. What is in there is not its own.
      if (code === 'ENOENT' || code === 'ENOTDIR' || (code === 'EACCES' && syscall === 'stat')) return '';
      throw this.fault(`cannot be read (${code})`, error);
    }
    if (!bytes) throw this.fault('must be a file of at most 1 MB');
    if (!isUtf8(bytes)) throw this.fault('is not in UTF-8. Save it in that encoding');
    return new TextDecoder().decode(bytes);
  }

  private parse(text: string): Fields {
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch (error) {
      // The parser's message quotes the text, secret and all.
      const position = /at position (\d+)/.exec((error as Error).message)?.[1];
      const where = position ? ` in line ${text.slice(0, Number(position)).split('\n').length}` : '';
      throw this.fault(`is not valid JSON${where}. Mend it or delete it; in a path, write each \\ as \\\\`);
    }
    if (typeof value !== 'object' || value === null || Array.isArray(value))
      throw this.fault('must hold a JSON object');
    return value as Fields;
  }
}
