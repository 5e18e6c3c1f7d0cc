import type { Slice } from '@russet/bytes';
import { Flag } from '../../catalog/command';
import { INT_MAX, integer, memory, oneOf, type Setting, setting, YES_OR_NO } from '../../config/setting';
import type { Database } from '../../data/database';
import { Entry } from '../../data/entry';
import { OUT_OF_MEMORY } from '../../errors';
import { type Attempt, Stage } from '../../runtime/admission';
import type { Core } from '../../runtime/core';
import { type Job, Next } from '../../time/background';
import { stopwatch } from '../../time/stopwatch';

const POLICIES = [
  'volatile-lru',
  'volatile-lfu',
  'volatile-random',
  'volatile-ttl',
  'volatile-lrm',
  'allkeys-lru',
  'allkeys-lfu',
  'allkeys-random',
  'allkeys-lrm',
  'noeviction',
] as const;

type Policy = (typeof POLICIES)[number];

export const maxMemory = setting({
  name: 'maxmemory',
  type: memory(0, 2n ** 64n - 1n),
  default: 0,
  summary: "The most bytes that the data may take, by the heap's own count; 0 is no limit.",
  apply: (core) => core.use(Eviction).configure(),
});

export const maxMemoryPolicy = setting<Policy>({
  name: 'maxmemory-policy',
  type: oneOf(...POLICIES),
  default: 'noeviction',
  summary:
    'Which keys go at the limit: `allkeys-` or `volatile-` with `lru`, `lfu`, `lrm` or `random`; `volatile-ttl`; or none.',
  apply(core, policy) {
    core.access.countsFrequency = policy.endsWith('lfu');
    core.access.countsReads = !policy.endsWith('lrm');
    core.use(Eviction).configure();
  },
});

const samples = setting({
  name: 'maxmemory-samples',
  type: integer(1, 64),
  default: 5,
  summary: 'Keys drawn for each eviction.',
});

const tenacity = setting({
  name: 'maxmemory-eviction-tenacity',
  type: integer(0, 100),
  default: 10,
  summary:
    'How long one command may spend evicting before the rest is left to the background; 100 is no limit.',
});

const replicaIgnoresLimit = setting({
  name: 'replica-ignore-maxmemory',
  aliases: ['slave-ignore-maxmemory'],
  type: YES_OR_NO,
  default: true,
  summary: 'Whether a replica leaves eviction to its primary.',
});

export const EVICTION_SETTINGS: Setting[] = [
  maxMemory,
  maxMemoryPolicy,
  samples,
  tenacity,
  replicaIgnoresLimit,
  setting({
    name: 'lfu-log-factor',
    type: integer(0, INT_MAX),
    default: 10,
    summary: 'The higher, the more uses an LFU counter needs to rise.',
    apply(core, factor) {
      core.access.logFactor = factor;
    },
  }),
  setting({
    name: 'lfu-decay-time',
    type: integer(0, INT_MAX),
    default: 1,
    summary: 'Idle minutes for an LFU counter to fall by one; 0 is never.',
    apply(core, minutes) {
      core.access.decayMinutes = minutes;
    },
  }),
];

/** The candidates that were not the best of their draw stay for later ones, up to this many. */
const POOL_SIZE = 16;
/** However short the time allowed, a command evicts this many keys if it needs to. */
const MIN_EVICTIONS = 16;

interface Candidate {
  database: Database;
  key: Slice;
  /** The higher, the sooner it goes. */
  staleness: number;
}

export function isOverMemory(core: Core): boolean {
  return core.peek(Eviction)?.isStuck === true;
}

/** Keeps the data within maxmemory, before each command and in the background. */
class Eviction implements Job {
  isScheduled = false;
  /** Whether the latest eviction left more than maxmemory in use. */
  isStuck = false;
  private pool: Candidate[] = [];

  constructor(private readonly core: Core) {}

  configure(): void {
    const { core } = this;
    const isOn = core.config.get(maxMemory) > 0;
    this.pool = [];
    this.isStuck = false;
    core.admission.set(Stage.Memory, isOn ? this.admit : undefined);
    if (isOn) core.background.schedule(this, Next.Soon);
  }

  run(until: number): Next {
    return this.evict(until) === 'unfinished' ? Next.Soon : Next.Done;
  }

  private readonly admit = ({ client, command, flags }: Attempt): undefined => {
    const { core } = this;
    // While a script has yielded, its keys must stay as they are.
    if (core.depth === 0) {
      const outcome = this.isOver ? this.evict(stopwatch() + this.allowedMs) : 'within';
      if (outcome === 'unfinished') core.background.schedule(this, Next.Soon);
      this.isStuck = outcome === 'stuck';
    }
    const isQueued = client.transaction !== undefined && !command.is(Flag.NotQueued);
    if (this.isStuck && (isQueued || flags & Flag.DenyOom)) throw OUT_OF_MEMORY;
  };

  private get isOver(): boolean {
    const { config, context, isReplica, isLoading } = this.core;
    const limit = config.get(maxMemory);
    return (
      limit > 0 &&
      context.heap.usedBytes > limit &&
      !isLoading &&
      !(isReplica && config.get(replicaIgnoresLimit))
    );
  }

  private get allowedMs(): number {
    const level = this.core.config.get(tenacity);
    if (level === 100) return Number.POSITIVE_INFINITY;
    return level <= 10 ? level * 0.05 : 0.5 * 1.15 ** (level - 10);
  }

  private evict(until: number): 'within' | 'unfinished' | 'stuck' {
    const { core } = this;
    if (core.areWritesPaused) return 'within';
    for (let count = 1; this.isOver; count++) {
      // What is already waiting to be freed comes first, or more keys would go than need to.
      if (!core.reclaimer.freeSome() && !core.atomically(() => this.evictOne())) return 'stuck';
      if (count % MIN_EVICTIONS === 0 && stopwatch() > until) return 'unfinished';
    }
    return 'within';
  }

  private evictOne(): boolean {
    const policy = this.core.config.get(maxMemoryPolicy);
    if (policy === 'noeviction') return false;
    const needsDeadline = policy.startsWith('volatile');
    for (const database of this.core.databases) this.draw(database, policy, needsDeadline);
    this.pool = this.pool.sort((a, b) => a.staleness - b.staleness).slice(-POOL_SIZE);
    if (this.pool.length === 0) return false;
    for (let candidate = this.pool.pop(); candidate !== undefined; candidate = this.pool.pop()) {
      const { database, key } = candidate;
      const entry = database.findStored(key);
      if (entry === undefined || (needsDeadline && !entry.hasDeadline)) continue;
      // A key that has been used since it was drawn gets another chance.
      if (policy.endsWith('lru') && this.staleness(entry, policy) < candidate.staleness) continue;
      database.drop(key, entry, 'evicted');
      break;
    }
    return true;
  }

  private draw(database: Database, policy: Policy, needsDeadline: boolean): void {
    const { table } = database;
    const { deadlines, dict } = table;
    if ((needsDeadline ? deadlines.count : dict.size) === 0) return;
    const entry = new Entry(table);
    const bar = this.pool.length >= POOL_SIZE - 1 ? this.pool[0].staleness : Number.NEGATIVE_INFINITY;
    const count = policy.endsWith('random') ? 1 : this.core.config.get(samples);
    for (let i = 0; i < count; i++) {
      const ref = needsDeadline
        ? deadlines.entries[table.context.random.below(deadlines.count)]
        : dict.randomEntry();
      const staleness = this.staleness(entry.open(table, ref), policy);
      if (staleness >= bar) this.pool.push({ database, key: entry.key().clone(), staleness });
    }
  }

  private staleness(entry: Entry, policy: Policy): number {
    const { access, context } = this.core;
    if (policy.endsWith('random')) return context.random.fraction();
    if (policy === 'volatile-ttl') return -Number(entry.deadline);
    return access.countsFrequency ? -access.frequency(entry) : access.idleSeconds(entry);
  }
}
