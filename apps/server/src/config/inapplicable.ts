/** Redis's settings that tune its C implementation or features that are off. Ignoring them loses nothing. */
const NAMES = `
  active-defrag-.* active-expire-effort activedefrag activerehashing always-show-logo aof-rewrite-incremental-fsync
  array-.* bind-source-addr cluster-.* .*[-_]cpulist crash-.* daemonize disable-thp dynamic-hz enable-module-command
  hide-user-data-from-log ignore-warnings io-threads.* jemalloc-bg-thread key-memory-histograms locale-collate
  lookahead max-new-.*-per-cycle oom-score-adj.* proc-title-template propagation-error-behavior rdb-del-sync-files
  rdb-save-incremental-fsync repl-disable-tcp-nodelay repl-diskless-.* replica-full-sync-buffer-limit
  replica-ignore-disk-write-errors (replica|slave)-lazy-flush set-proc-title socket-mark-id supervised syslog-.*
  tls-auth-clients-user tls-cluster tls-session-cach.* vset-.*`;
const INAPPLICABLE = new RegExp(`^(${NAMES.trim().replace(/\s+/g, '|')})$`);

export function isInapplicable(name: string): boolean {
  return INAPPLICABLE.test(name);
}

/** Why a server must not start without a setting that Russet lacks. */
export function refusalOf(name: string, values: string[]): string | undefined {
  if (name === 'bind-source-addr' && values[0]) return 'Russet leaves the source address to the system';
  if (name === 'tls-auth-clients-user' && values[0]?.toLowerCase() !== 'off')
    return 'Russet takes no user from a certificate';
  if (name === 'loadmodule') return 'Russet loads no modules';
  if (name === 'rename-command') return 'Russet does not rename commands; deny them with an ACL rule instead';
  return undefined;
}
