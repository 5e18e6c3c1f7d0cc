import type { Ref } from '@russet/bytes/internals';
import type { Database } from '../../data/database';
import { entryReader, type ReadonlyEntry } from '../../data/entry';
import { KeyCopy } from '../../data/key-copy';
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

const MEASURES = ['lru', 'lfu', 'lrm', 'ttl', 'random'] as const;
type Measure = (typeof MEASURES)[number];

/** The candidates that were not the best of their draw stay for later ones, up to this many. */
const POOL_SIZE = 16;
/** A search for keys with objects looks at the time after this many buckets. */
const BUCKETS_PER_STEP = 64;

class Candidate extends KeyCopy {
  databaseIndex = 0;
  /** The higher, the sooner it goes. */
  staleness = 0;
}

/** Chooses the keys to evict under one policy. */
export abstract class Candidates {
  protected readonly needsDeadline: boolean;
  /** The first `size` are in use, and the stalest of those is last. */
  private readonly pool = Array.from({ length: POOL_SIZE }, () => new Candidate());
  private size = 0;
  private readonly measure: Measure;

  constructor(
    protected readonly core: Core,
    policy: Policy,
  ) {
    this.needsDeadline = policy.startsWith('volatile');
    this.measure = MEASURES.find((measure) => policy.endsWith(measure)) as Measure;
  }

  /** Works toward the eviction of one key, the best of about `samples`. False if there is none to evict. */
  abstract step(samples: number): boolean;

  protected consider(database: Database, entry: ReadonlyEntry): void {
    const { pool } = this;
    const staleness = this.staleness(entry);
    const isFull = this.size === POOL_SIZE;
    if (isFull && staleness <= pool[0].staleness) return;
    // The freshest gives up its place, or a new one opens at the other end.
    let at = isFull ? 0 : this.size++;
    const candidate = pool[at];
    if (isFull)
      for (; at + 1 < POOL_SIZE && pool[at + 1].staleness < staleness; at++) pool[at] = pool[at + 1];
    else for (; at > 0 && pool[at - 1].staleness > staleness; at--) pool[at] = pool[at - 1];
    pool[at] = candidate;
    candidate.databaseIndex = database.index;
    candidate.staleness = staleness;
    candidate.take(entry);
  }

  /** Says whether there was any candidate. */
  protected evictBest(): boolean {
    if (this.size === 0) return false;
    while (this.size > 0) {
      const { databaseIndex, key, staleness } = this.pool[--this.size];
      const database = this.core.databases[databaseIndex];
      const entry = database.findStored(key);
      if (entry === undefined || !this.isEligible(entry)) continue;
      // A key that has been used since it was drawn gets another chance.
      if (this.measure === 'lru' && this.staleness(entry) < staleness) continue;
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
    if (this.measure === 'random') return context.random.fraction();
    if (this.measure === 'ttl') return -Number(entry.deadline);
    return access.countsFrequency ? -access.frequency(entry) : access.idleSeconds(entry);
  }
}

/** Any key frees memory, so they are drawn at random. */
export class DrawnKeys extends Candidates {
  private drawn = new Int32Array(0);

  step(samples: number): boolean {
    if (this.drawn.length !== samples) this.drawn = new Int32Array(samples);
    for (const database of this.core.databases) if (database.table.size > 0) this.draw(database);
    return this.evictBest();
  }

  private draw(database: Database): void {
    const { drawn, core } = this;
    const count = this.needsDeadline
      ? this.drawWithDeadlines(database)
      : database.table.dict.someEntries(drawn);
    const mark = core.entries.mark();
    for (let i = 0; i < count; i++) {
      this.consider(database, database.open(drawn[i]));
      core.entries.unwind(mark);
    }
  }

  private drawWithDeadlines({ table: { deadlines } }: Database): number {
    const { drawn, core } = this;
    if (deadlines.count === 0) return 0;
    for (let i = 0; i < drawn.length; i++)
      drawn[i] = deadlines.slots.refAt(core.context.random.below(deadlines.count));
    return drawn.length;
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
    return super.isEligible(entry) && entry.holdsObjects;
  }
}
