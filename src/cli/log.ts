import type { Writable } from 'node:stream';
import { Option } from 'commander';
import { createLogger, format, type Logger, transports } from 'winston';

const LEVELS = ['error', 'warn', 'info', 'debug'] as const;
const FORMATS = ['text', 'json'] as const;

export interface LogFlags {
  readonly logLevel: (typeof LEVELS)[number];
  readonly logFormat: (typeof FORMATS)[number];
}

export const logOptions = (): Option[] => [
  new Option('--log-level <level>', 'the least that is logged').choices(LEVELS).default('info'),
  new Option('--log-format <format>', 'json writes one object a line').choices(FORMATS).default('text'),
];

/** Nothing is ever logged for each packet. */
export function makeLogger({ logLevel, logFormat }: LogFlags, stream: Writable): Logger {
  const text = format.combine(
    format.timestamp({ format: 'HH:mm:ss' }),
    format.printf(({ timestamp, level, message }) => `${String(timestamp)} ${level.padEnd(5)} ${String(message)}`),
  );
  return createLogger({
    level: logLevel,
    format: logFormat === 'json' ? format.combine(format.timestamp(), format.json()) : text,
    transports: [new transports.Stream({ stream })],
  });
}
