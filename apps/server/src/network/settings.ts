import {
  type Client,
  INT_MAX,
  integer,
  memory,
  SettingError,
  type SettingType,
  setting,
  TEXT,
  words,
  YES_OR_NO,
} from '@russet/keyspace/host';

const MEGABYTE = 1024 * 1024;

export const protectedMode = setting({
  name: 'protected-mode',
  type: YES_OR_NO,
  default: true,
  summary: 'Refuses clients on other machines while the default user has no password.',
});

export const unixSocket = setting({
  name: 'unixsocket',
  type: TEXT,
  default: '',
  access: 'startup',
  summary: 'The path of a Unix socket to listen on.',
});

const OCTAL: SettingType<number> = {
  parse(text) {
    if (!/^0?[0-7]{1,3}$/.test(text)) throw new SettingError('argument must be an octal mode from 0 to 777');
    return Number.parseInt(text, 8);
  },
  format: (mode) => mode.toString(8),
};

export const unixSocketMode = setting({
  name: 'unixsocketperm',
  type: OCTAL,
  default: 0,
  access: 'startup',
  summary: 'The permissions of `unixsocket`, in octal; 0 leaves them to the umask.',
});

export const unixSocketGroup = setting({
  name: 'unixsocketgroup',
  type: TEXT,
  default: '',
  access: 'startup',
  summary: "The group that `unixsocket` belongs to, as in Valkey; empty leaves it the process's own.",
});

export const tcpBacklog = setting({
  name: 'tcp-backlog',
  type: integer(0, INT_MAX),
  default: 511,
  access: 'startup',
  summary: 'Connections that may wait to be accepted.',
});

export const tcpKeepAlive = setting({
  name: 'tcp-keepalive',
  type: integer(0, INT_MAX),
  default: 300,
  summary: 'Seconds of silence before a TCP keep-alive probe; 0 is never.',
});

export const clientQueryBufferLimit = setting({
  name: 'client-query-buffer-limit',
  type: memory(MEGABYTE),
  default: 1024 * MEGABYTE,
  summary: 'The most input, queued transactions included, that one client may have waiting.',
});

interface OutputLimit {
  hard: number;
  soft: number;
  softSeconds: number;
}

type OutputLimits = Record<'normal' | 'slave' | 'pubsub', OutputLimit>;

const OUTPUT_LIMITS: SettingType<OutputLimits> = {
  parse(text, current) {
    const parts = words(text);
    if (parts.length % 4 !== 0)
      throw new SettingError('Wrong number of arguments in buffer limit configuration.');
    const limits = { ...current };
    for (let i = 0; i < parts.length; i += 4) {
      const name = parts[i].toLowerCase().replace(/^replica$/, 'slave');
      if (!Object.hasOwn(limits, name)) {
        throw new SettingError('Invalid client class specified in buffer limit configuration.');
      }
      limits[name as keyof OutputLimits] = parseOutputLimit(parts.slice(i + 1, i + 4));
    }
    return limits;
  },
  format: (limits) =>
    Object.entries(limits)
      .map(([name, { hard, soft, softSeconds }]) => `${name} ${hard} ${soft} ${softSeconds}`)
      .join(' '),
};

function parseOutputLimit([hard, soft, seconds]: string[]): OutputLimit {
  try {
    return {
      hard: memory().parse(hard, 0),
      soft: memory().parse(soft, 0),
      softSeconds: integer(0).parse(seconds, 0),
    };
  } catch {
    throw new SettingError('Error in hard, soft or soft_seconds setting in buffer limit configuration.');
  }
}

export const clientOutputBufferLimit = setting({
  name: 'client-output-buffer-limit',
  type: OUTPUT_LIMITS,
  default: {
    normal: { hard: 0, soft: 0, softSeconds: 0 },
    slave: { hard: 256 * MEGABYTE, soft: 64 * MEGABYTE, softSeconds: 60 },
    pubsub: { hard: 32 * MEGABYTE, soft: 8 * MEGABYTE, softSeconds: 60 },
  },
  multiword: true,
  summary:
    'By class of client: the unsent output that closes it at once, and that which does after some seconds.',
});

/** A stranger who never reads is cut off before it can pile up either replies or requests. */
const BEFORE_AUTHENTICATION: OutputLimit = { hard: 64 * 1024, soft: 0, softSeconds: 0 };

export function outputLimitOf({
  core,
  kind,
  subscriptionCount,
  isMonitor,
  isAuthenticated,
}: Client): OutputLimit {
  if (!isAuthenticated) return BEFORE_AUTHENTICATION;
  const limits = core.config.get(clientOutputBufferLimit);
  if (kind === 'replica') return limits.slave;
  // Back-pressure cannot slow what a monitor is sent, so it has a subscriber's limits.
  return subscriptionCount > 0 || isMonitor ? limits.pubsub : limits.normal;
}
