import type { Writable } from 'node:stream';
import { Option } from 'commander';
import { createLogger, format, transports } from 'winston';
import { printable } from '../q3proto';

const LEVELS = ['error', 'warn', 'info', 'debug'] as const;
const FORMATS = ['text', 'json'] as const;

export interface LogFlags {
  readonly logLevel: (typeof LEVELS)[number];
  readonly logFormat: (typeof FORMATS)[number];
}

interface LogDetails {
  /** Stable, for programs. Only JSON shows it. */
  readonly code: string;
  /** Of a bug that was caught. */
  readonly stack?: string;
}

export type Log = (level: LogFlags['logLevel'], message: string, details: LogDetails) => void;

export const logOptions = (): Option[] => [
  new Option('--log-level <level>', 'the least that is logged').choices(LEVELS).default('info'),
  new Option('--log-format <format>', 'json writes one object a line').choices(FORMATS).default('text'),
];

/** The rest of a stack repeats the message, which may hold a server's text. */
const framesOf = (stack: unknown): string[] =>
  typeof stack === 'string' ? (stack.match(/^ {4}at .*/gm) ?? []).map((frame) => `    ${printable(frame)}`) : [];

/** Nothing is ever logged for each packet. */
export function makeLogger({ logLevel, logFormat }: LogFlags, stream: Writable): Log {
  const text = format.combine(
    format.timestamp({ format: 'HH:mm:ss' }),
    format.printf(({ timestamp, level, message, stack }) =>
      [`${String(timestamp)} ${level.padEnd(5)} ${String(message)}`, ...framesOf(stack)].join('\n'),
    ),
  );
  const logger = createLogger({
    level: logLevel,
    format: logFormat === 'json' ? format.combine(format.timestamp(), format.json()) : text,
    transports: [new transports.Stream({ stream })],
  });
  return (level, message, details) => void logger.log({ level, message, ...details });
}
