import { Encoding } from '@russet/containers';
import { integerArgument } from '../arguments';
import type { Feature, InfoFields } from '../catalog/catalog';
import type { CommandSpec } from '../catalog/command';
import { keyAt } from '../catalog/key-specs';
import { clientMemory } from '../commands/connection/client-list';
import { Entry } from '../data/entry';
import { SYNTAX_ERROR } from '../errors';
import type { Core } from '../runtime/core';
import { Double, replyTree, type Tree } from '../tree-reply';
import { maxMemoryClients } from './client-eviction';
import { EVICTION_SETTINGS, maxMemory, maxMemoryPolicy } from './eviction';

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
      deadlines: deadlines.times.byteLength + deadlines.entries.byteLength,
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

function memoryInfo(core: Core): InfoFields {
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
    // Buffers are outside used_memory altogether, so nothing needs taking off it.
    mem_not_counted_for_evict: 0,
    mem_clients_slaves: replicas,
    mem_clients_normal: clients,
    mem_allocator: 'russet-slab',
    lazyfree_pending_objects: core.reclaimer.pending,
  };
}

function memoryStats(core: Core): Tree {
  const { used, peak, slack, overhead, dataset, keys, tables, clients, replicas } = measure(core);
  const byDatabase = tables.map(({ index, buckets, deadlines }) => [
    `db.${index}`,
    { 'overhead.hashtable.main': buckets, 'overhead.hashtable.expires': deadlines },
  ]);
  return {
    'peak.allocated': peak,
    'total.allocated': used,
    'clients.slaves': replicas,
    'clients.normal': clients,
    ...Object.fromEntries(byDatabase),
    'overhead.total': overhead,
    'keys.count': keys,
    'keys.bytes-per-key': keys === 0 ? 0 : Math.floor(used / keys),
    'dataset.bytes': dataset,
    'dataset.percentage': new Double((100 * dataset) / used),
    'peak.percentage': new Double((100 * used) / peak),
    'allocator.allocated': used,
    'allocator.active': used + slack,
    'allocator-fragmentation.ratio': new Double(1 + slack / used),
    'allocator-fragmentation.bytes': slack,
  };
}

function diagnosis(core: Core): string {
  const { used, slack, clients, replicas } = measure(core);
  const limit = core.config.get(maxMemory);
  const megabytes = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MB`;
  const isLarge = (bytes: number) => bytes > Math.max(used / 4, 8 * 2 ** 20);
  const findings = [
    isLarge(slack) && `${megabytes(slack)} of the heap is slack. MEMORY PURGE compacts it.`,
    isLarge(clients + replicas) &&
      `Connections hold ${megabytes(clients + replicas)}. CLIENT LIST shows which.`,
    limit > 0 &&
      used > limit * 0.9 &&
      `The data takes ${megabytes(used)} of the ${megabytes(limit)} allowed.`,
  ].filter((finding) => finding !== false);
  return `${findings.join('\n') || 'No memory problem was found.'}\n`;
}

function purge(core: Core): void {
  for (const { table } of core.databases) {
    const entry = new Entry(table);
    table.dict.forEach((ref) => {
      if (entry.open(table, ref).encoding === Encoding.RawString) entry.shrinkToFit();
    });
  }
  core.reclaimer.purge();
}

const report = {
  arity: 2,
  tips: 'nondeterministic_output request_policy:all_shards response_policy:special',
};

const subcommands: CommandSpec[] = [
  {
    name: 'usage',
    arity: -3,
    flags: 'readonly',
    keys: [keyAt(2, 'RO')],
    syntax: 'key [SAMPLES count]',
    summary: 'Tells the bytes held for a key and its value. The count is exact, so SAMPLES changes nothing.',
    run({ db, reply }, args) {
      for (let i = 3; i < args.length; i += 2) {
        if (!args[i].is('samples') || i + 1 === args.length || integerArgument(args[i + 1]) < 0)
          throw SYNTAX_ERROR;
      }
      const entry = db.find(args[2]);
      if (entry === undefined) reply.null();
      else reply.integer(entry.memoryUsage());
    },
  },
  {
    ...report,
    name: 'stats',
    summary: 'Breaks down the memory in use.',
    run: ({ core, reply }) => replyTree(reply, memoryStats(core)),
  },
  {
    ...report,
    name: 'doctor',
    summary: 'Points out wasted memory.',
    run: ({ core, reply }) => reply.verbatim(diagnosis(core)),
  },
  {
    ...report,
    name: 'malloc-stats',
    summary: "Lists the heap's pages.",
    run({ core, reply }) {
      const lines = core.context.heap
        .describe()
        .map(({ size, touched, used }) => `page: size=${size} touched=${touched} used=${used}\n`);
      reply.verbatim(lines.join(''));
    },
  },
  {
    name: 'purge',
    arity: 2,
    tips: 'request_policy:all_shards response_policy:all_succeeded',
    summary: 'Trims the spare room of strings and compacts the heap.',
    run({ core, reply }) {
      purge(core);
      reply.ok();
    },
  },
];

export const memoryManagement: Feature = {
  group: 'server',
  commands: [{ name: 'memory', arity: -2, summary: 'Shows and trims the memory in use.', subcommands }],
  settings: [...EVICTION_SETTINGS, maxMemoryClients],
  info: { memory: memoryInfo },
};
