import type { Core, Feature, InfoFields } from '@russet/keyspace/host';
import { AppendLog } from './aof/append-log';
import { Rewriter } from './aof/rewriter';
import { FILE_COMMANDS } from './commands';
import { FILE_SETTINGS } from './config/settings';
import { FILE_DEBUGGING } from './debug';
import { DumpFile } from './dump-file';
import { DiskFaults } from './saving/refusals';
import { keySaveDelay, SaveQueue } from './saving/save-queue';
import { Storage } from './storage';

function dumpFields(core: Core): InfoFields {
  const { attempts, savedAt, unsavedChanges } = core.use(DumpFile);
  const { savedKeys, totalKeys } = core.use(SaveQueue).progress;
  const { lastLoad } = core.use(Storage);
  return {
    async_loading: 0,
    current_save_keys_processed: savedKeys,
    current_save_keys_total: totalKeys,
    rdb_changes_since_last_save: unsavedChanges,
    rdb_bgsave_in_progress: Number(attempts.isRunning),
    rdb_last_save_time: Math.floor(savedAt / 1000),
    rdb_last_bgsave_status: attempts.status,
    rdb_last_bgsave_time_sec: attempts.lastSeconds,
    rdb_current_bgsave_time_sec: attempts.runningSeconds,
    rdb_saves: attempts.count,
    rdb_saves_consecutive_failures: attempts.consecutiveFailures,
    rdb_last_load_keys_expired: lastLoad?.expiredKeys ?? 0,
    rdb_last_load_keys_loaded: lastLoad?.loadedKeys ?? 0,
  };
}

function aofFields(core: Core): InfoFields {
  const { isOn, file } = core.use(AppendLog);
  const rewriter = core.use(Rewriter);
  const { attempts, currentSize, baseSize } = rewriter;
  const isScheduled = Number(rewriter.isScheduled);
  const whileOn = {
    aof_current_size: currentSize,
    aof_base_size: baseSize,
    aof_pending_rewrite: isScheduled,
    aof_buffer_length: file?.unwritten ?? 0,
    aof_pending_bio_fsync: Number(file?.isSyncing === true),
  };
  return {
    aof_enabled: Number(isOn),
    aof_rewrite_in_progress: Number(attempts.isRunning),
    aof_rewrite_scheduled: isScheduled,
    aof_last_rewrite_time_sec: attempts.lastSeconds,
    aof_current_rewrite_time_sec: attempts.runningSeconds,
    aof_last_bgrewrite_status: attempts.status,
    aof_rewrites: attempts.count,
    aof_rewrites_consecutive_failures: attempts.consecutiveFailures,
    aof_last_write_status: core.use(DiskFaults).writeFault === undefined ? 'ok' : 'err',
    ...(isOn ? whileOn : {}),
  };
}

export const persistence: Feature = {
  group: 'server',
  commands: FILE_COMMANDS,
  settings: [...FILE_SETTINGS, keySaveDelay],
  debug: FILE_DEBUGGING,
  info: { persistence: (core) => ({ ...dumpFields(core), ...aofFields(core) }) },
};
