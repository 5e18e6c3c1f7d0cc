import { isatty } from 'node:tty';
import type { Core, LogLevel } from '@russet/keyspace/host';
import pino from 'pino';
import { pathOf } from '../config/paths';
import { StartupError } from '../startup-error';
import { IS_IN_BACKGROUND } from './background';
import { isLogged, logFile } from './logging';

type Log = (level: LogLevel, message: string) => void;

/** Holds messages back until the settings have said where they go. */
export class ProgramLog {
  /** A daemon's warnings also reach whoever waits for it to start. */
  echoesWarnings = IS_IN_BACKGROUND;
  private readonly early: Parameters<Log>[] = [];
  private output: Log = (...entry) => this.early.push(entry);

  write(level: LogLevel, message: string): void {
    this.output(level, message);
  }

  /** `descriptor` stands in for a logfile. */
  open(core: Core, descriptor: number): void {
    const log = openLog(pathOf(core, logFile) || descriptor);
    this.output = (level, message) => {
      if (!isLogged(core, level)) return;
      log(level, message);
      if (this.echoesWarnings && level === 'warning') complain(message);
    };
    for (const entry of this.early.splice(0)) this.write(...entry);
  }
}

export function complain(message: string): void {
  console.error(`russet-server: ${printable(message)}`);
}

/** Users' text must neither start a line of its own nor steer a terminal. */
function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_C}]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code.padStart(4, '0')}` : `\\x${code.padStart(2, '0')}`;
  });
}

/** Plain lines on a terminal, and JSON lines anywhere else. */
function openLog(pathOrDescriptor: string | number): Log {
  const output = openOutput(pathOrDescriptor);
  if (typeof pathOrDescriptor === 'number' && isatty(pathOrDescriptor))
    return (level, message) =>
      output.write(`${new Date().toTimeString().slice(0, 8)} ${level.padEnd(7)} ${printable(message)}\n`);
  const logger = pino(
    {
      level: 'debug',
      customLevels: { verbose: 25, notice: 35, warning: 45 },
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    output,
  );
  return (level, message) => logger[level](message);
}

function openOutput(dest: string | number): pino.DestinationStream {
  try {
    // A log that cannot be written, as on a full disk or a closed terminal, must not take the server with it.
    return pino.destination({ dest, sync: true, maxLength: 1024 * 1024 }).on('error', () => {});
  } catch (cause) {
    throw new StartupError(`Cannot open the log file: ${(cause as Error).message}`, { cause });
  }
}
