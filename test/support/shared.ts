import { existsSync } from 'node:fs';
import { join } from 'node:path';

const root = join(__dirname, '../../../shared');

/** A path in the corpus of public demos, maps, captures and traces, which is kept beside the checkout. */
export const sharedPath = (...parts: string[]) => join(root, ...parts);

export const describeWithShared = existsSync(root) ? describe : describe.skip;
