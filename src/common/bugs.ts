/** The language throws these. Our own errors are plain ones that name a cause. */
export const isBug = (error: unknown): boolean => error instanceof TypeError || error instanceof ReferenceError;
