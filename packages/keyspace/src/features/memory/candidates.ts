import type { Slice } from '@russet/bytes';
import type { Ref } from '@russet/bytes/internals';
import type { Database } from '../../data/database';
import { entryReader, type ReadonlyEntry } from '../../data/entry';
import type { Core } from '../../runtime/core';

export const POLICIES = [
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

export type Policy = (typeof POLICIES)[number];

/** The candidates that were not the best of their draw stay for later ones, up to this many. */
const POOL_SIZE = 16;
/** A search for keys with objects looks at the time after this many buckets. */
const BUCKETS_PER_STEP = 64;

interface Candidate {
  database: Database;
  key: Slice;
  /** The higher, the sooner it goes. */
  staleness: number;
}

/** Chooses the keys to evict under one policy. */
export abstract class Candidates {
  protected readonly needsDeadline: boolean;
  private pool: Candidate[] = [];

  constructor(
    protected readonly core: Core,
    protected readonly policy: Policy,
  ) {
    this.needsDeadline = policy.startsWith('volatile');
  }

  /** Works toward the eviction of one key, the best of about `samples`. False if there is none to evict. */
  abstract step(samples: number): boolean;

  protected consider(database: Database, entry: ReadonlyEntry): void {
    const { pool } = this;
    const staleness = this.staleness(entry);
    if (pool.length < POOL_SIZE - 1 || staleness >= pool[0].staleness)
      pool.push({ database, key: entry.key().clone(), staleness });
  }

  /** Says whether there was any candidate. */
  protected evictBest(): boolean {
    this.pool = this.pool.sort((a, b) => a.staleness - b.staleness).slice(-POOL_SIZE);
    if (this.pool.length === 0) return false;
    for (let candidate = this.pool.pop(); candidate !== undefined; candidate = this.pool.pop()) {
      const { database, key } = candidate;
      const entry = database.findStored(key);
      if (entry === undefined || !this.isEligible(entry)) continue;
      // A key that has been used since it was drawn gets another chance.
      if (this.policy.endsWith('lru') && this.staleness(entry) < candidate.staleness) continue;
      database.drop(key, entry, 'evicted');
      break;
    }
    return true;
  }

  protected isEligible(entry: ReadonlyEntry): boolean {
    return !this.needsDeadline || entry.hasDeadline;
  }

  private staleness(entry: ReadonlyEntry): number {
    const { access, context } = this.core;
    if (this.policy.endsWith('random')) return context.random.fraction();
    if (this.policy === 'volatile-ttl') return -Number(entry.deadline);
    return access.countsFrequency ? -access.frequency(entry) : access.idleSeconds(entry);
  }
}

/** Any key frees memory, so they are drawn at random. */
export class DrawnKeys extends Candidates {
  step(samples: number): boolean {
    for (const database of this.core.databases)
      this.draw(database, this.policy.endsWith('random') ? 1 : samples);
    return this.evictBest();
  }

  private draw(database: Database, count: number): void {
    const { table } = database;
    const { deadlines, dict } = table;
    if ((this.needsDeadline ? deadlines.count : dict.size) === 0) return;
    const open = entryReader(table);
    for (let i = 0; i < count; i++) {
      const ref = this.needsDeadline
        ? deadlines.slots.refAt(table.context.random.below(deadlines.count))
        : dict.randomEntry();
      this.consider(database, open(ref));
    }
  }
}

/** Only some keys free JavaScript objects. They may be too few for draws to find, so a walk goes round the tables. */
export class KeysWithObjects extends Candidates {
  private databaseIndex = 0;
  private cursor = 0;
  private found = 0;
  /** How often the walk has begun anew since it met such a key. The second time, it has seen every key. */
  private emptyLaps = 0;

  step(samples: number): boolean {
    const { databases } = this.core;
    const database = databases[this.databaseIndex];
    const { table } = database;
    const open = entryReader(table);
    const visit = (ref: Ref) => {
      const entry = open(ref);
      if (!this.isEligible(entry)) return;
      this.consider(database, entry);
      this.found++;
      this.emptyLaps = 0;
    };
    let buckets = BUCKETS_PER_STEP;
    do this.cursor = table.dict.scan(this.cursor, visit);
    while (this.cursor !== 0 && this.found < samples && --buckets > 0);
    if (this.cursor === 0) this.databaseIndex = (this.databaseIndex + 1) % databases.length;
    const hasLapped = this.cursor === 0 && this.databaseIndex === 0;
    if (hasLapped) this.emptyLaps++;
    if (this.found >= samples || hasLapped) {
      this.found = 0;
      this.evictBest();
    }
    return this.emptyLaps < 2;
  }

  protected override isEligible(entry: ReadonlyEntry): boolean {
    // A block outside the slabs has an array of its own.
    return super.isEligible(entry) && (entry.object !== undefined || entry.ref < 0);
  }
}
