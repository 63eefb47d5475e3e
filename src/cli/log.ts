import { createLogger, format, type Logger, transports } from 'winston';

/** Logs go to standard error, and are never written for each packet. */
export function makeLogger(): Logger {
  return createLogger({
    format: format.combine(
      format.timestamp({ format: 'HH:mm:ss' }),
      format.printf(({ timestamp, level, message }) => `${String(timestamp)} ${level.padEnd(5)} ${String(message)}`),
    ),
    transports: [new transports.Stream({ stream: process.stderr })],
  });
}
