/** A file that cannot be read or written as a capture or demo. The message is one line that names the cause. */
export class CaptureError extends Error {
  override readonly name = 'CaptureError';
}

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EDQUOT: 'the disk quota is used up',
  EEXIST: 'the file already exists',
  EFBIG: 'the file has reached the largest size allowed',
  EISDIR: 'it is a folder',
  ENOENT: 'no such file or folder',
  ENOSPC: 'the disk is full',
  ENOTDIR: 'a part of the path is not a folder',
  EROFS: 'the file system is read-only',
  Z_DATA_ERROR: 'its gzip compression is damaged',
};

/** Puts what failed before the cause, in words where the cause is a common one. */
export function explain(failure: string, error: unknown): CaptureError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new CaptureError(`${failure}: ${CAUSES[code] ?? message}`, { cause: error });
}
