import type { InfoFields } from '../../catalog/catalog';
import type { Core } from '../../runtime/core';
import { infoFields } from '../../runtime/info-fields';
import { ObjectLimit } from '../../runtime/object-limit';
import { Double, type Tree } from '../../tree-reply';
import { clientMemory } from '../client-report';
import { maxMemory, maxMemoryPolicy } from './eviction';

const UNITS = ['B', 'K', 'M', 'G', 'T'];

/** A byte count under its INFO name, and again as people read it. */
export function sizeFields(name: string, bytes: number): InfoFields {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const human = `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 2)}${UNITS[power]}`;
  return { [name]: BigInt(bytes), [`${name}_human`]: human };
}

function measure({ context: { heap }, databases, clients }: Core) {
  const tables = databases
    .filter(({ table }) => table.size > 0)
    .map(({ index, table: { size, dict, deadlines } }) => ({
      index,
      size,
      buckets: dict.memoryUsage() - dict.entryBytes,
      deadlines: deadlines.slots.byteLength,
    }));
  const sum = <Item>(items: Item[], sizeOf: (item: Item) => number) =>
    items.reduce((all, item) => all + sizeOf(item), 0);
  const overhead = sum(tables, ({ buckets, deadlines }) => buckets + deadlines);
  const buffers = (isReplica: boolean) =>
    sum([...clients.values()], (client) =>
      (client.kind === 'replica') === isReplica ? clientMemory(client) : 0,
    );
  return {
    used: heap.usedBytes,
    peak: Math.max(heap.peakBytes, heap.usedBytes),
    slack: heap.slackBytes,
    overhead,
    dataset: heap.usedBytes - overhead,
    keys: sum(tables, ({ size }) => size),
    tables,
    clients: buffers(false),
    replicas: buffers(true),
  };
}

/** 0 is no limit, as for maxmemory. */
function objectLimit(core: Core): number {
  const { softLimit } = core.use(ObjectLimit);
  return Number.isFinite(softLimit) ? softLimit : 0;
}

export function memoryInfo(core: Core): InfoFields {
  const { used, peak, slack, overhead, dataset, clients, replicas } = measure(core);
  return {
    ...sizeFields('used_memory', used),
    ...sizeFields('used_memory_peak', peak),
    used_memory_peak_perc: `${((100 * used) / peak).toFixed(2)}%`,
    used_memory_overhead: overhead,
    used_memory_dataset: dataset,
    allocator_allocated: used,
    allocator_active: used + slack,
    allocator_frag_ratio: (1 + slack / used).toFixed(2),
    allocator_frag_bytes: slack,
    ...sizeFields('maxmemory', core.config.get(maxMemory)),
    maxmemory_policy: core.config.get(maxMemoryPolicy),
    ...sizeFields('used_memory_objects', core.context.heap.objectBytes),
    ...sizeFields('maxmemory_objects', objectLimit(core)),
    // Buffers are outside used_memory altogether.
    mem_not_counted_for_evict: core.reclaimer.bytesHeldForSnapshot,
    mem_clients_slaves: replicas,
    mem_clients_normal: clients,
    mem_allocator: 'russet-slab',
    lazyfree_pending_objects: core.reclaimer.pending,
  };
}

export function memoryStats(core: Core): Tree {
  const { used, peak, slack, overhead, dataset, keys, tables, clients, replicas } = measure(core);
  const byDatabase = tables.map(({ index, buckets, deadlines }) => [
    `db.${index}`,
    { 'overhead.hashtable.main': buckets, 'overhead.hashtable.expires': deadlines },
  ]);
  // Scripts, files, replicas and the process are other features' to measure, where the engine has them.
  const info = { ...infoFields(core, 'memory'), ...infoFields(core, 'persistence') };
  const reported = (name: string) => Number(info[name] ?? 0);
  const active = used + slack;
  const resident = reported('used_memory_rss') || active;
  const rehashing = core.databases.filter(({ table }) => table.dict.isRehashing);
  return {
    'peak.allocated': peak,
    'total.allocated': used,
    'startup.allocated': 0,
    'replication.backlog': reported('mem_replication_backlog'),
    'replica.fullsync.buffer': 0,
    'clients.slaves': replicas,
    'clients.normal': clients,
    'clients.normal.shared': 0,
    'clients.normal.unshared': clients,
    'cluster.links': 0,
    'aof.buffer': reported('aof_buffer_length'),
    'lua.caches': reported('used_memory_scripts_eval'),
    'functions.caches': reported('used_memory_functions'),
    'script.VMs': reported('used_memory_vm_total'),
    ...Object.fromEntries(byDatabase),
    'overhead.db.hashtable.lut': tables.reduce((all, { buckets }) => all + buckets, 0),
    'overhead.total': overhead,
    'db.dict.rehashing.count': rehashing.length,
    'keys.count': keys,
    'keys.bytes-per-key': keys === 0 ? 0 : Math.floor(used / keys),
    'dataset.bytes': dataset,
    'dataset.percentage': new Double((100 * dataset) / used),
    'peak.percentage': new Double((100 * used) / peak),
    'allocator.allocated': used,
    'allocator.active': active,
    // An emptied page goes back to the system, so the heap holds none but its active ones.
    'allocator.resident': active,
    'allocator.muzzy': 0,
    'allocator-fragmentation.ratio': new Double(active / used),
    'allocator-fragmentation.bytes': slack,
    'allocator-rss.ratio': new Double(1),
    'allocator-rss.bytes': 0,
    'rss-overhead.ratio': new Double(resident / active),
    'rss-overhead.bytes': resident - active,
    fragmentation: new Double(resident / used),
    'fragmentation.bytes': resident - used,
  };
}

export function diagnosis(core: Core): string {
  const { used, slack, clients, replicas } = measure(core);
  const limit = core.config.get(maxMemory);
  const { objectBytes } = core.context.heap;
  const objectRoom = objectLimit(core);
  const megabytes = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MB`;
  const isLarge = (bytes: number) => bytes > Math.max(used / 4, 8 * 2 ** 20);
  const findings = [
    isLarge(slack) && `${megabytes(slack)} of the heap is slack. MEMORY PURGE compacts it.`,
    isLarge(clients + replicas) &&
      `Connections hold ${megabytes(clients + replicas)}. CLIENT LIST shows which.`,
    limit > 0 &&
      used > limit * 0.9 &&
      `The data takes ${megabytes(used)} of the ${megabytes(limit)} allowed.`,
    objectRoom > 0 &&
      objectBytes > objectRoom * 0.9 &&
      `The data's objects take ${megabytes(objectBytes)} of the ${megabytes(objectRoom)} that the JavaScript heap allows them.`,
  ].filter((finding) => finding !== false);
  return `${findings.join('\n') || 'No memory problem was found.'}\n`;
}
