// biome-ignore-all format: written by `npm run docs:reference`

import type { Release, Size, Whole, YesOrNo } from './config';

/** The settings of `createEngine`. An extension adds its own. */
export interface EngineSettings {
  'hll-sparse-max-bytes': Size;
  'rdb-version': Whole;
  rdbcompression: YesOrNo;
  rdbchecksum: YesOrNo;
  'sanitize-dump-payload': 'no' | 'yes' | 'clients' | boolean;
  'busy-reply-threshold': Whole;
  'lua-time-limit': Whole;
  'lua-hard-time-limit': Whole;
  'lua-memory-limit': Size;
  'notify-keyspace-events': string | number;
  'tracking-table-max-keys': Whole;
  'hash-max-listpack-entries': Whole;
  'hash-max-ziplist-entries': Whole;
  'hash-max-listpack-value': Size;
  'hash-max-ziplist-value': Size;
  'set-max-intset-entries': Whole;
  'set-max-listpack-entries': Whole;
  'set-max-listpack-value': Whole;
  'zset-max-listpack-entries': Whole;
  'zset-max-ziplist-entries': Whole;
  'zset-max-listpack-value': Size;
  'zset-max-ziplist-value': Size;
  'list-max-listpack-size': Whole;
  'list-max-ziplist-size': Whole;
  'list-compress-depth': Whole;
  'stream-node-max-bytes': Size;
  'stream-node-max-entries': Whole;
  'stream-idmp-duration': Whole;
  'stream-idmp-maxsize': Whole;
  'proto-max-bulk-len': Size;
  'enable-debug-command': 'no' | 'yes' | 'local' | boolean;
  'enable-protected-configs': 'no' | 'yes' | 'local' | boolean;
  'lazyfree-lazy-user-flush': YesOrNo;
  'lazyfree-lazy-expire': YesOrNo;
  'lazyfree-lazy-eviction': YesOrNo;
  'lazyfree-lazy-user-del': YesOrNo;
  'lazyfree-lazy-server-del': YesOrNo;
  databases: Whole;
  hz: Whole;
  'redis-version': Release;
  maxmemory: Size;
  'maxmemory-policy': 'volatile-lru' | 'volatile-lfu' | 'volatile-random' | 'volatile-ttl' | 'volatile-lrm' | 'allkeys-lru' | 'allkeys-lfu' | 'allkeys-random' | 'allkeys-lrm' | 'noeviction';
  'maxmemory-samples': Whole;
  'maxmemory-eviction-tenacity': Whole;
  'replica-ignore-maxmemory': YesOrNo;
  'slave-ignore-maxmemory': YesOrNo;
  'lfu-log-factor': Whole;
  'lfu-decay-time': Whole;
  'maxmemory-clients': string | number;
  'slowlog-log-slower-than': Whole;
  'slowlog-max-len': Whole;
  'slowlog-entry-max-argc': Whole;
  'slowlog-entry-max-string-len': Whole;
  'latency-monitor-threshold': Whole;
  'latency-tracking': YesOrNo;
  'latency-tracking-info-percentiles': string | number;
  requirepass: string;
  'acl-pubsub-default': 'allchannels' | 'resetchannels';
  'acllog-max-len': Whole;
}

/** The settings of `openEngine`. */
export interface StorageSettings extends EngineSettings {
  dir: string;
  dbfilename: string;
  save: string | number;
  'stop-writes-on-bgsave-error': YesOrNo;
  appendonly: YesOrNo;
  appendfsync: 'everysec' | 'always' | 'no';
  appendfilename: string;
  appenddirname: string;
  'auto-aof-rewrite-percentage': Whole;
  'auto-aof-rewrite-min-size': Size;
  'no-appendfsync-on-rewrite': YesOrNo;
  'aof-load-truncated': YesOrNo;
  'aof-load-corrupt-tail-max-size': Size;
  'aof-timestamp-enabled': YesOrNo;
  'aof-use-rdb-preamble': YesOrNo;
  'rdb-key-save-delay': Whole;
}

/** The settings of `startServer`. */
export interface ServerSettings extends StorageSettings {
  port: Whole;
  bind: string;
  timeout: Whole;
  'tls-port': Whole;
  'tls-cert-file': string;
  'tls-key-file': string;
  'tls-key-file-pass': string;
  'tls-client-cert-file': string;
  'tls-client-key-file': string;
  'tls-client-key-file-pass': string;
  'tls-ca-cert-file': string;
  'tls-ca-cert-dir': string;
  'tls-protocols': string;
  'tls-ciphers': string;
  'tls-ciphersuites': string;
  'tls-dh-params-file': string;
  'tls-prefer-server-ciphers': YesOrNo;
  'tls-auth-clients': 'no' | 'yes' | 'optional' | boolean;
  'protected-mode': YesOrNo;
  unixsocket: string;
  unixsocketperm: Whole;
  unixsocketgroup: string;
  'tcp-backlog': Whole;
  'tcp-keepalive': Whole;
  maxclients: Whole;
  'client-query-buffer-limit': Size;
  'client-output-buffer-limit': string | number;
  'shutdown-timeout': Whole;
  'shutdown-on-sigint': string | number;
  'shutdown-on-sigterm': string | number;
  replicaof: string | number;
  slaveof: string | number;
  'replica-read-only': YesOrNo;
  'slave-read-only': YesOrNo;
  'replica-serve-stale-data': YesOrNo;
  'slave-serve-stale-data': YesOrNo;
  'min-replicas-to-write': Whole;
  'min-slaves-to-write': Whole;
  'min-replicas-max-lag': Whole;
  'min-slaves-max-lag': Whole;
  masteruser: string;
  masterauth: string;
  'tls-replication': YesOrNo;
  'repl-backlog-size': Size;
  'repl-backlog-ttl': Whole;
  'repl-timeout': Whole;
  'repl-ping-replica-period': Whole;
  'repl-ping-slave-period': Whole;
  'replica-priority': Whole;
  'slave-priority': Whole;
  'replica-announced': YesOrNo;
  'replica-announce-ip': string;
  'slave-announce-ip': string;
  'replica-announce-port': Whole;
  'slave-announce-port': Whole;
  aclfile: string;
  loglevel: 'debug' | 'verbose' | 'notice' | 'warning' | 'nothing';
  logfile: string;
  pidfile: string;
}
