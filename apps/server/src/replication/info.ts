import { type Core, type InfoFields, stopwatch } from '@russet/keyspace/host';
import type { Replica } from './replica';
import { Replicas } from './replicas';
import { goodReplicas, isReadOnly, Role } from './role';
import { backlogSize, isAnnounced, priority } from './settings';
import type { Upstream } from './upstream';

const STATES: Record<Replica['phase'], string> = {
  queued: 'wait_bgsave',
  saving: 'send_bulk',
  loading: 'send_bulk',
  online: 'online',
};

function secondsSince(time = stopwatch()): number {
  return Math.floor((stopwatch() - time) / 1000);
}

function upstreamFields(core: Core, { primary, link, isUp, downSince, failure }: Upstream): InfoFields {
  const { config } = core;
  const { offset } = core.use(Replicas).history;
  return {
    master_host: primary.host,
    master_port: primary.port,
    master_link_status: isUp ? 'up' : 'down',
    master_last_io_seconds_ago: isUp ? secondsSince(link?.reader.waitingSince) : -1,
    master_sync_in_progress: Number(link?.state === 'sync'),
    slave_read_repl_offset: offset,
    slave_repl_offset: offset,
    ...(isUp ? {} : { master_link_down_since_seconds: downSince ? secondsSince(downSince) : -1 }),
    ...(failure === undefined ? {} : { master_link_error: failure }),
    slave_priority: config.get(priority),
    slave_read_only: Number(config.get(isReadOnly)),
    replica_announced: Number(config.get(isAnnounced)),
  };
}

function describe({ host, greeting, phase, acknowledgedOffset, lagSeconds }: Replica): string {
  const lag = phase === 'online' ? lagSeconds : 0;
  return `ip=${host},port=${greeting.port},state=${STATES[phase]},offset=${acknowledgedOffset},lag=${lag}`;
}

function backlogLength(core: Core): number {
  const backlog = core.peek(Replicas)?.history.backlog;
  return backlog === undefined ? 0 : backlog.end - backlog.start;
}

export function replicationInfo(core: Core): InfoFields {
  const { history, byClient } = core.use(Replicas);
  const { backlog, former } = history;
  const upstream = core.peek(Role)?.upstream;
  const good = goodReplicas(core);
  return {
    role: core.isReplica ? 'slave' : 'master',
    ...(upstream && upstreamFields(core, upstream)),
    connected_slaves: byClient.size,
    ...(good === undefined ? {} : { min_slaves_good_slaves: good }),
    ...Object.fromEntries([...byClient.values()].map((replica, i) => [`slave${i}`, describe(replica)])),
    master_failover_state: 'no-failover',
    master_replid: history.id,
    master_replid2: former?.id ?? '0'.repeat(40),
    master_repl_offset: history.offset,
    second_repl_offset: former === undefined ? -1 : former.offset + 1,
    repl_backlog_active: Number(backlog !== undefined),
    repl_backlog_size: core.config.get(backlogSize),
    repl_backlog_first_byte_offset: backlog === undefined ? 0 : backlog.start + 1,
    repl_backlog_histlen: backlogLength(core),
  };
}

export function replicationMemory(core: Core): InfoFields {
  const length = backlogLength(core);
  return {
    mem_replication_backlog: Math.min(length, core.config.get(backlogSize)),
    mem_total_replication_buffers: length,
  };
}
