import { DEFAULT_LIMITS, type Limits } from '@russet/containers';
import { DEFAULT_REQUEST_LIMITS } from '@russet/resp';
import {
  INT_MAX,
  integer,
  memory,
  oneOf,
  type Setting,
  type SettingType,
  setting,
  YES_OR_NO,
} from './setting';

function limit(
  name: string,
  field: keyof Limits,
  type: SettingType<number>,
  summary: string,
): Setting<number> {
  const hasAlias = /^(hash|zset|list)-max-listpack/.test(name);
  return {
    name,
    aliases: hasAlias ? [name.replace('listpack', 'ziplist')] : [],
    type,
    default: DEFAULT_LIMITS[field],
    summary,
    apply(core, value) {
      core.context.limits[field] = Math.min(value, INT_MAX);
    },
  };
}

const COUNT = integer(0);
const LIMITS = [
  limit('hash-max-listpack-entries', 'hashMaxListpackEntries', COUNT, 'The most fields in a listpack hash.'),
  limit(
    'hash-max-listpack-value',
    'hashMaxListpackValue',
    memory(),
    'The longest field or value in a listpack hash.',
  ),
  limit('set-max-intset-entries', 'setMaxIntsetEntries', COUNT, 'The most members in an intset.'),
  limit('set-max-listpack-entries', 'setMaxListpackEntries', COUNT, 'The most members in a listpack set.'),
  limit('set-max-listpack-value', 'setMaxListpackValue', COUNT, 'The longest member of a listpack set.'),
  limit(
    'zset-max-listpack-entries',
    'zsetMaxListpackEntries',
    COUNT,
    'The most members in a listpack sorted set.',
  ),
  limit(
    'zset-max-listpack-value',
    'zsetMaxListpackValue',
    memory(),
    'The longest member of a listpack sorted set.',
  ),
  limit(
    'list-max-listpack-size',
    'listMaxListpackSize',
    integer(-INT_MAX - 1, INT_MAX),
    'Elements per list node, or -1 to -5 for 4 to 64 KB.',
  ),
  limit(
    'list-compress-depth',
    'listCompressDepth',
    integer(0, INT_MAX),
    'The nodes at each end of a list that are left uncompressed; 0 compresses none.',
  ),
  limit(
    'stream-node-max-bytes',
    'streamNodeMaxBytes',
    memory(),
    'The most bytes in a stream node; 0 is no limit.',
  ),
  limit('stream-node-max-entries', 'streamNodeMaxEntries', COUNT, 'Entries per stream node; 0 is no limit.'),
  limit(
    'stream-idmp-duration',
    'streamIdmpDuration',
    integer(1, 86400),
    'Seconds that new streams keep idempotency keys.',
  ),
  limit(
    'stream-idmp-maxsize',
    'streamIdmpMaxsize',
    integer(1, 10000),
    'The idempotency keys that a new stream keeps for each producer.',
  ),
];

export const maxBulkLength = setting({
  name: 'proto-max-bulk-len',
  type: memory(1024 * 1024),
  default: DEFAULT_REQUEST_LIMITS.maxBulkLength,
  summary: 'The longest argument or string. Values above 512 MB act as 512 MB.',
  apply(core, length) {
    core.requestLimits.maxBulkLength = Math.min(length, DEFAULT_REQUEST_LIMITS.maxBulkLength);
  },
});

function permission(name: string, summary: string): Setting<'no' | 'yes' | 'local'> {
  return { name, type: oneOf('no', 'yes', 'local'), default: 'no', access: 'startup', summary };
}

export const enableDebugCommand = permission('enable-debug-command', 'Who may use DEBUG.');
export const enableProtectedConfigs = permission(
  'enable-protected-configs',
  'Who may change where files are written.',
);

function lazyFree(name: string, summary: string) {
  return setting({ name, type: YES_OR_NO, default: false, summary });
}

export const lazyUserFlush = lazyFree(
  'lazyfree-lazy-user-flush',
  'Whether a plain FLUSHALL or FLUSHDB means ASYNC.',
);
export const lazyExpire = lazyFree(
  'lazyfree-lazy-expire',
  'Whether expiry reaches replicas as UNLINK instead of DEL.',
);
export const lazyEviction = lazyFree(
  'lazyfree-lazy-eviction',
  'Whether eviction reaches replicas as UNLINK instead of DEL.',
);

export const lazyServerDelete = lazyFree(
  'lazyfree-lazy-server-del',
  'Accepted for compatibility: a large value that a command replaces is always freed in the background.',
);

export const databaseCount = setting({
  name: 'databases',
  type: integer(1, 65536),
  default: 16,
  access: 'startup',
  summary: 'The number of databases.',
  apply: (core, count) => core.setDatabaseCount(count),
});

const FREQUENCY: SettingType<number> = {
  parse: (text) => Math.max(1, Math.min(integer(0, INT_MAX).parse(text, 0), 500)),
  format: String,
};

export const ENGINE_SETTINGS: Setting[] = [
  ...LIMITS,
  maxBulkLength,
  enableDebugCommand,
  enableProtectedConfigs,
  lazyUserFlush,
  lazyExpire,
  lazyEviction,
  lazyFree(
    'lazyfree-lazy-user-del',
    'Accepted for compatibility: DEL always frees a large value in the background.',
  ),
  lazyServerDelete,
  databaseCount,
  setting({
    name: 'hz',
    type: FREQUENCY,
    default: 10,
    summary: 'Rounds of active expiry and other housekeeping a second, from 1 to 500.',
    apply(core, hz) {
      core.background.tickMs = 1000 / hz;
    },
  }),
];
