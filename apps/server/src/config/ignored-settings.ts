// Settings of Redis and Valkey that change nothing here: most tune their C code. Each takes the values that they
// take, so that CONFIG GET and SET work, and so that they can read what CONFIG REWRITE writes.
import {
  type Feature,
  INT_MAX,
  integer,
  memory,
  oneOf,
  type Setting,
  SettingError,
  type SettingType,
  TEXT,
  words,
  YES_OR_NO,
} from '@russet/keyspace/host';

function ignored<Value>(names: string, type: SettingType<Value>, value: Value): Setting<Value> {
  const [name, ...aliases] = words(names);
  return { name, aliases, type, default: value, ignored: true, summary: 'Accepted, and has no effect.' };
}

const flag = (names: string, value: boolean) => ignored(names, YES_OR_NO, value);
const text = (names: string, value = '') => ignored(names, TEXT, value);
const size = (names: string, value: number) => ignored(names, memory(), value);
const count = (names: string, value: number, min = 0, max = INT_MAX) =>
  ignored(names, integer(min, max), value);
const long = (names: string, value: number, min = 0) => ignored(names, integer(min), value);
const port = (names: string) => count(names, 0, 0, 65535);
/** The first choice is the default. */
const choice = (names: string, choices: string) =>
  ignored(names, oneOf(...words(choices)), words(choices)[0]);

const atStart = (setting: Setting): Setting => ({ ...setting, access: 'startup' });

/** For one that guards something, where doing without would let through what it is set to stop. */
function refusedIfChanged(setting: Setting, reason: string): Setting {
  return {
    ...setting,
    apply(_, value) {
      if (value !== setting.default) throw new SettingError(reason);
    },
  };
}

/** For one whose effect an operator would miss. */
function warnedIfChanged(setting: Setting, reason: string): Setting {
  return {
    ...setting,
    apply(core, value) {
      if (value !== setting.default) core.log('warning', `${setting.name} has no effect: ${reason}`);
    },
  };
}

const SCORE_ADJUSTMENTS: SettingType<string> = {
  parse(given) {
    if (words(given).length !== 3) throw new SettingError('wrong number of arguments');
    return words(given)
      .map((each) => integer(-2000, 2000).parse(each, 0))
      .join(' ');
  },
  format: String,
};

const LOAD_MANNERS = oneOf('disabled', 'on-empty-db', 'swapdb', 'flushdb');
const DISKLESS_LOAD: typeof LOAD_MANNERS = {
  ...LOAD_MANNERS,
  // Valkey's word for it.
  parse: (given, current) => LOAD_MANNERS.parse(given.replace(/^flush-before-load$/i, 'flushdb'), current),
};

const GUARDS: Setting[] = [
  refusedIfChanged(text('bind-source-addr'), 'Russet leaves the source address to the system'),
  refusedIfChanged(atStart(long('socket-mark-id', 0)), 'Russet cannot mark its sockets for a firewall'),
  warnedIfChanged(atStart(flag('syslog-enabled', false)), 'the log goes only to logfile or standard output'),
  warnedIfChanged(text('locale-collate'), 'strings are ordered by their bytes'),
  warnedIfChanged(
    choice('propagation-error-behavior', 'ignore panic panic-on-replicas'),
    'after a command that fails, a replica asks for a full sync, and the loading of an AOF logs it and goes on',
  ),
];

const TUNING: Setting[] = [
  flag('activedefrag', false),
  count('active-defrag-cycle-min', 1, 1, 99),
  count('active-defrag-cycle-max', 25, 1, 99),
  size('active-defrag-ignore-bytes', 100 * 2 ** 20),
  long('active-defrag-max-scan-fields', 1000, 1),
  count('active-defrag-threshold-lower', 10, 0, 1000),
  count('active-defrag-threshold-upper', 100, 0, 1000),
  count('active-expire-effort', 1, 1, 10),
  flag('activerehashing', true),
  flag('aof-rewrite-incremental-fsync', true),
  flag('crash-log-enabled', true),
  flag('crash-memcheck-enabled', true),
  flag('dynamic-hz', true),
  text('ignore-warnings'),
  flag('jemalloc-bg-thread', true),
  flag('key-memory-histograms', false),
  count('lookahead', 16, 1),
  count('max-new-connections-per-cycle', 10, 1, 1000),
  count('max-new-tls-connections-per-cycle', 1, 1, 1000),
  choice('oom-score-adj', 'no yes relative absolute'),
  { ...ignored('oom-score-adj-values', SCORE_ADJUSTMENTS, '0 200 800'), multiword: true },
  text('proc-title-template', '{title} {listen-addr} {server-mode}'),
  flag('rdb-del-sync-files', false),
  flag('rdb-save-incremental-fsync', true),
  flag('repl-disable-tcp-nodelay', false),
  ignored('repl-diskless-load', DISKLESS_LOAD, 'disabled'),
  flag('repl-diskless-sync', true),
  count('repl-diskless-sync-delay', 5),
  count('repl-diskless-sync-max-replicas', 0),
  size('replica-full-sync-buffer-limit', 0),
  flag('replica-ignore-disk-write-errors', false),
  flag('replica-lazy-flush slave-lazy-flush', false),
  flag('tls-cluster', false),
  flag('tls-session-caching', true),
  count('tls-session-cache-size', 20480),
  flag('vset-force-single-threaded-execution', false),
  ...[
    flag('always-show-logo', false),
    // The older spellings come first, as every Redis reads them.
    ...words('aof_rewrite bgsave bio server').map((name) =>
      text(`${name}_cpulist ${name.replace('_', '-')}-cpulist`),
    ),
    flag('disable-thp', true),
    choice('enable-module-command', 'no yes local'),
    count('io-threads', 1, 1, 128),
    flag('set-proc-title', true),
    choice('syslog-facility', 'local0 local1 local2 local3 local4 local5 local6 local7 user'),
    text('syslog-ident', 'redis'),
  ].map(atStart),
];

const CLUSTER: Setting[] = [
  flag('cluster-allow-pubsubshard-when-down', true),
  flag('cluster-allow-reads-when-down', false),
  flag('cluster-allow-replica-migration', true),
  port('cluster-announce-bus-port'),
  text('cluster-announce-human-nodename'),
  count('cluster-compatibility-sample-ratio', 0, 0, 100),
  atStart(text('cluster-config-file', 'nodes.conf')),
  size('cluster-link-sendbuf-limit', 0),
  count('cluster-migration-barrier', 1),
  long('cluster-node-timeout', 15000),
  atStart(port('cluster-port')),
  flag('cluster-replica-no-failover cluster-slave-no-failover', false),
  count('cluster-replica-validity-factor cluster-slave-validity-factor', 10),
  flag('cluster-require-full-coverage', true),
  size('cluster-slot-migration-handoff-max-lag-bytes', 2 ** 20),
  long('cluster-slot-migration-write-pause-timeout', 10000),
  { ...text('cluster-slot-stats-enabled', 'no'), multiword: true },
];

/** Those that Redis 8.8 has dropped, or does not list. */
const UNLISTED: Setting[] = [
  flag('aof-disable-auto-gc', false),
  long('cluster-ping-interval', 0),
  count('cluster-slot-migration-max-archived-tasks', 32, 1),
  long('cluster-slot-migration-sync-buffer-drain-timeout', 60000),
  warnedIfChanged(flag('gopher-enabled', false), 'Russet does not speak Gopher'),
  flag('io-threads-do-reads', false),
  count('key-load-delay', 0, -INT_MAX),
  flag('lazyexpire-nested-arbitrary-keys', true),
  long('list-max-ziplist-entries', 512),
  size('list-max-ziplist-value', 64),
  count('loading-process-events-interval-bytes', 2 ** 19, 1024),
  flag('lua-enable-deprecated-api lua-enable-insecure-api', false),
  flag('lua-replicate-commands', true),
  count('prefetch-batch-max-size', 16, 0, 128),
  flag('repl-rdb-channel', true),
  flag('use-exit-on-panic', false),
  count('watchdog-period', 0),
];

const VALKEY: Setting[] = [
  refusedIfChanged(flag('import-mode', false), 'Russet cannot hold back expiry and eviction for an import'),
  warnedIfChanged(port('rdma-port'), 'Russet does not listen for RDMA'),
  warnedIfChanged(count('tls-auto-reload-interval', 0), 'renew a certificate with CONFIG SET tls-cert-file'),
  count('active-defrag-cycle-us', 500),
  text('availability-zone'),
  ...words('ipv4 ipv6').map((name) => text(`cluster-announce-client-${name}`)),
  ...words('port tls-port').map((name) => port(`cluster-announce-client-${name}`)),
  long('cluster-blacklist-ttl', 60),
  choice('cluster-config-save-behavior', 'sync best-effort'),
  count('cluster-databases', 1, 1),
  count('cluster-manual-failover-timeout', 5000, 1),
  count('cluster-message-gossip-perc', 10),
  long('cluster-slot-migration-log-max-len', 1000),
  ...words('reply request').flatMap((name) => [
    long(`commandlog-large-${name}-max-len`, 128),
    long(`commandlog-${name}-larger-than`, 2 ** 20, -1),
  ]),
  text('debug-context'),
  flag('dual-channel-replication-enabled', false),
  flag('enable-debug-assert', false),
  count('events-per-io-thread', 2),
  flag('extended-redis-compatibility', false),
  text('hash-seed'),
  flag('io-threads-always-active', false),
  choice('log-format', 'legacy logfmt json'),
  choice('log-timestamp-format', 'legacy iso8601 milliseconds'),
  count('min-io-threads-avoid-copy-reply', 7),
  size('min-string-size-avoid-copy-reply', 2 ** 14),
  size('min-string-size-avoid-copy-reply-threaded', 2 ** 16),
  flag('mptcp', false),
  choice('rdb-version-check', 'strict relaxed'),
  { ...text('rdma-bind'), multiword: true },
  count('rdma-completion-vector', -1, -1),
  size('rdma-rx-size', 2 ** 20),
  flag('repl-mptcp', false),
  text('slot-migration-max-failover-repl-bytes', '0'),
];

export const ignoredSettings: Feature = {
  group: 'server',
  settings: [
    ...GUARDS,
    ...TUNING,
    ...CLUSTER,
    ...[...UNLISTED, ...VALKEY].map((setting) => ({ ...setting, hidden: true })),
  ],
};
