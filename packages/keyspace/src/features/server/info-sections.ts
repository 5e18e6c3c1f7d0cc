import type { InfoFields } from '../../catalog/catalog';
import { Offer } from '../../catalog/offer';
import type { Database } from '../../data/database';
import type { Core } from '../../runtime/core';
import { Watches } from '../transactions/watches';

/** The average time to live is taken over about this many keys. */
const TTL_SAMPLES = 256;

function server(core: Core): InfoFields {
  const uptime = Math.max(0, Math.floor((core.now - core.startedAt) / 1000));
  return {
    redis_version: core.use(Offer).version,
    server_name: 'russet',
    redis_mode: 'standalone',
    arch_bits: 64,
    run_id: core.runId,
    server_time_usec: BigInt(core.now) * 1000n,
    uptime_in_seconds: uptime,
    uptime_in_days: Math.floor(uptime / 86400),
    hz: Math.round(1000 / core.background.tickMs),
  };
}

function clients(core: Core): InfoFields {
  const all = [...core.clients.values()];
  const watches = core.peek(Watches);
  const waiters = all.flatMap(({ waiter }) => waiter ?? []);
  return {
    connected_clients: all.filter(({ kind }) => kind !== 'replica').length,
    blocked_clients: all.filter(({ waiter, postponed }) => waiter ?? postponed).length,
    pubsub_clients: all.filter(({ subscriptionCount }) => subscriptionCount > 0).length,
    watching_clients: watches?.byClient.size ?? 0,
    clients_in_timeout_table: waiters.filter(({ alarm }) => alarm !== undefined).length,
    total_watched_keys: watches?.byKey.keyCount ?? 0,
    total_blocking_keys: core.blocking.byKey.keyCount,
    total_blocking_keys_on_nokey: new Set(
      waiters.flatMap(({ keys, wakesOnLoss }) => (wakesOnLoss ? keys : [])),
    ).size,
  };
}

function stats({ stats }: Core): InfoFields {
  return {
    total_connections_received: stats.connectionsReceived,
    total_commands_processed: stats.commandsProcessed,
    total_net_input_bytes: stats.inputBytes,
    total_net_output_bytes: stats.outputBytes,
    rejected_connections: stats.connectionsRejected,
    expired_subkeys: stats.expiredFields,
    expired_subkeys_active: stats.activelyExpiredFields,
    expired_keys: stats.expiredKeys,
    evicted_keys: stats.evictedKeys,
    evicted_clients: stats.evictedClients,
    keyspace_hits: stats.keyspaceHits,
    keyspace_misses: stats.keyspaceMisses,
    total_error_replies: stats.errorReplies,
    client_query_buffer_limit_disconnections: stats.queryBufferDisconnections,
    client_output_buffer_limit_disconnections: stats.outputBufferDisconnections,
  };
}

function commandstats({ catalog, stats }: Core): InfoFields {
  const fields: InfoFields = {};
  for (const { id, shownName } of catalog.all) {
    const own = stats.commands[id];
    if (own === undefined) continue;
    const { calls, microseconds, rejected, failed } = own;
    const times = `usec=${Math.round(microseconds)},usec_per_call=${(microseconds / (calls || 1)).toFixed(2)}`;
    fields[`cmdstat_${shownName}`] =
      `calls=${calls},${times},rejected_calls=${rejected},failed_calls=${failed}`;
  }
  return fields;
}

function errorstats({ stats }: Core): InfoFields {
  const counts = [...stats.errorsByCode].sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(counts.map(([code, count]) => [`errorstat_${code}`, `count=${count}`]));
}

function averageTimeToLive({ core, table: { deadlines } }: Database): number {
  const step = Math.ceil(deadlines.count / TTL_SAMPLES);
  let sum = 0;
  let count = 0;
  for (let slot = 0; slot < deadlines.count; slot += step, count++)
    sum += Math.max(0, deadlines.slots.timeAt(slot) - core.now);
  return count === 0 ? 0 : Math.round(sum / count);
}

function keyspace({ databases }: Core): InfoFields {
  const fields: InfoFields = {};
  for (const database of databases) {
    const { size, deadlines, hashSchedule } = database.table;
    if (size === 0) continue;
    fields[`db${database.index}`] =
      `keys=${size},expires=${deadlines.count},avg_ttl=${averageTimeToLive(database)},subexpiry=${hashSchedule.size}`;
  }
  return fields;
}

export const INFO_SECTIONS: Record<string, (core: Core) => InfoFields> = {
  server,
  clients,
  persistence: (core) => ({ loading: Number(core.isLoading), rdb_changes_since_last_save: core.changes }),
  stats,
  replication: () => ({ role: 'master', connected_slaves: 0 }),
  commandstats,
  errorstats,
  cluster: () => ({ cluster_enabled: 0 }),
  keyspace,
};
