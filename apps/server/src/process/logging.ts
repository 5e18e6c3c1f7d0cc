import { type Core, type Feature, type LogLevel, oneOf, setting, TEXT } from '@russet/keyspace/host';

const LEVELS = ['debug', 'verbose', 'notice', 'warning', 'nothing'] as const;

const logLevel = setting<(typeof LEVELS)[number]>({
  name: 'loglevel',
  type: oneOf(...LEVELS),
  default: 'notice',
  summary: 'The least important messages to log: debug, verbose, notice, warning, or nothing.',
});

export const logFile = setting({
  name: 'logfile',
  type: TEXT,
  default: '',
  access: 'startup',
  summary: 'Where `russet-server` logs; empty is standard output.',
});

export const pidFile = setting({
  name: 'pidfile',
  type: TEXT,
  default: '',
  access: 'startup',
  summary:
    'A file that holds the process id while `russet-server` runs; with `daemonize` the default is /var/run/redis.pid.',
});

export function isLogged({ config }: Core, level: LogLevel): boolean {
  return LEVELS.indexOf(level) >= LEVELS.indexOf(config.get(logLevel));
}

export const logging: Feature = { group: 'server', settings: [logLevel, logFile, pidFile] };
