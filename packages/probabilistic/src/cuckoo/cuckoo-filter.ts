import { type BytesLike, invariant, murmur64, Slice } from '@russet/bytes/internals';
import { LimitError, MAX_CAPACITY, MAX_EXPANSION, requireSize, requireWithin } from '../memory/limits';
import { type Allocator, allocateAll, allocatorOf, type BlockVisitor, totalLength } from '../memory/region';
import { FREE, otherPosition, Table } from './table';

export interface CuckooOptions {
  /** The slots of the first table, rounded up to a power of two of buckets; by default 1,024. */
  capacity?: number;
  /** By default 2. Larger buckets fill better, and give more false positives. */
  bucketSize?: number;
  /** How many fingerprints are moved to make room, before a table is added; by default 20. */
  maxIterations?: number;
  /** How many times larger each further table is, rounded up to a power of two; by default 1. With 0 there is none. */
  expansion?: number;
}

/** @internal All of a filter but its slots. */
export interface CuckooHeader {
  tableCount: number;
  /** Of the first table. */
  buckets: number;
  size: number;
  deletions: number;
  bucketSize: number;
  maxIterations: number;
  expansion: number;
}

export const DEFAULT_CUCKOO = { capacity: 1024, bucketSize: 2, maxIterations: 20, expansion: 1 };

export const MAX_BUCKET_SIZE = 255;
export const MAX_ITERATIONS = 65535;
export const MAX_TABLES = 65535;

/** Deletions beyond this share of the items set off a compaction. */
const COMPACTION_SHARE = 0.1;

/** The high and low half of the last item's hash. The low one is the item's first position. */
const hash = new Int32Array(2);

/** From 1 to 255. As 2^32 mod 255 is 1, the sum of the halves leaves the same remainder as the hash. */
function fingerprintOf(item: BytesLike): number {
  hash[0] = 0;
  hash[1] = 0;
  murmur64(Slice.from(item), hash);
  return ((((hash[0] >>> 0) % 255) + ((hash[1] >>> 0) % 255)) % 255) + 1;
}

/**
 * A multiset that may wrongly say that it has an item, and can delete. An item is one byte, its fingerprint, in one of
 * two buckets. When no room can be made in them, another table is added.
 */
export class CuckooFilter {
  readonly bucketSize: number;
  readonly maxIterations: number;
  readonly expansion: number;
  /** @internal Oldest first. */
  readonly tables: Table[];
  /** @internal Since the last compaction. */
  deletions: number;
  private items: number;

  constructor(options?: CuckooOptions);
  /** @internal */
  constructor(source: CuckooOptions | CuckooHeader, allocator: Allocator);
  constructor(source: CuckooOptions | CuckooHeader = {}, allocator = allocatorOf()) {
    const header = 'tableCount' in source ? source : headerFor(source);
    const { bucketSize } = header;
    const buckets = bucketsByTable(header);
    const bytes = buckets.reduce((sum, count) => sum + count * bucketSize, 0);
    requireSize(bytes);
    allocator.reserve(bytes);
    this.bucketSize = bucketSize;
    this.maxIterations = header.maxIterations;
    this.expansion = header.expansion;
    this.tables = allocateAll(buckets, (count) => new Table(allocator.heap, count, bucketSize));
    this.deletions = header.deletions;
    this.items = header.size;
  }

  /** The items added and not deleted. */
  get size(): number {
    return this.items;
  }

  has(item: BytesLike): boolean {
    const fingerprint = fingerprintOf(item);
    const { tables } = this;
    for (let i = tables.length - 1; i >= 0; i--)
      if (tables[i].find(hash[1], fingerprint, fingerprint) >= 0) return true;
    return false;
  }

  /** At least as many times as the item is there. As in Redis, a bucket that is both of the item's counts twice. */
  count(item: BytesLike): number {
    const fingerprint = fingerprintOf(item);
    const other = otherPosition(hash[1], fingerprint);
    let count = 0;
    for (const table of this.tables)
      count += table.countIn(hash[1], fingerprint) + table.countIn(other, fingerprint);
    return count;
  }

  /** Adds the item once more. False if there is no room, and the expansion is 0. */
  add(item: BytesLike): boolean;
  /** @internal */
  add(item: BytesLike, allocator: Allocator): boolean;
  add(item: BytesLike, allocator?: Allocator): boolean {
    const fingerprint = fingerprintOf(item);
    const position = hash[1];
    const { tables } = this;
    const newest = tables[tables.length - 1];
    let isPlaced = false;
    for (let i = tables.length - 1; i >= 0 && !isPlaced; i--)
      isPlaced = tables[i].place(position, fingerprint);
    if (!isPlaced && !newest.displace(position, fingerprint, this.maxIterations)) {
      if (this.expansion === 0) return false;
      this.tableAfter(newest, allocator).place(position, fingerprint);
    }
    this.items++;
    return true;
  }

  /** Removes the item once. Deleting one that was never added may remove another with the same fingerprint. */
  delete(item: BytesLike): boolean {
    const fingerprint = fingerprintOf(item);
    const { tables } = this;
    for (let i = tables.length - 1; i >= 0; i--) {
      const slot = tables[i].find(hash[1], fingerprint, fingerprint);
      if (slot < 0) continue;
      tables[i].setByte(slot, FREE);
      // Loaded slots may hold more than their header counted.
      this.items = Math.max(0, this.items - 1);
      this.deletions++;
      if (tables.length > 1 && this.deletions > this.items * COMPACTION_SHARE) this.drainTables(false);
      return true;
    }
    return false;
  }

  /** Moves fingerprints into the free slots of older tables, and drops the newest tables if that empties them. */
  compact(): void {
    this.drainTables(true);
  }

  /** An item's fingerprint, and its two buckets in each table, oldest first. */
  probes(item: BytesLike): { fingerprint: number; buckets: [number, number][] } {
    const fingerprint = fingerprintOf(item);
    const other = otherPosition(hash[1], fingerprint);
    return {
      fingerprint,
      buckets: this.tables.map(({ buckets }) => [hash[1] & (buckets - 1), other & (buckets - 1)]),
    };
  }

  check(): void {
    for (const [i, { buckets, length }] of this.tables.entries()) {
      const isGrown = i === 0 || buckets === this.tables[i - 1].buckets * this.expansion;
      invariant(isGrown && buckets === powerOfTwoFrom(buckets), 'each table is the one before, expanded');
      invariant(length === buckets * this.bucketSize, 'a table has a byte for each slot');
    }
  }

  /** @internal */
  visitBlocks(visit: BlockVisitor): void {
    for (const table of this.tables) table.visitBlocks(visit);
  }

  private tableAfter(newest: Table, allocator: Allocator | undefined): Table {
    if (this.tables.length === MAX_TABLES) throw new LimitError(`a filter has at most ${MAX_TABLES} tables`);
    const length = newest.length * this.expansion;
    requireSize(totalLength(this.tables) + length);
    allocator?.reserve(length);
    const table = new Table(newest.heap, newest.buckets * this.expansion, this.bucketSize);
    this.tables.push(table);
    return table;
  }

  private drainTables(isThorough: boolean): void {
    const { tables } = this;
    for (let i = tables.length - 1; i > 0; i--) {
      const isEmpty = this.drain(i);
      if (isEmpty && i === tables.length - 1) tables.pop()?.free();
      if (!isEmpty && !isThorough) break;
    }
    this.deletions = 0;
  }

  /** Says whether the table is now empty. */
  private drain(index: number): boolean {
    const { tables, bucketSize } = this;
    const table = tables[index];
    let isEmpty = true;
    for (let slot = table.nextTaken(0); slot < table.length; slot = table.nextTaken(slot + 1)) {
      const fingerprint = table.byte(slot);
      const bucket = (slot / bucketSize) | 0;
      let older = 0;
      while (older < index && !tables[older].place(bucket, fingerprint)) older++;
      if (older < index) table.setByte(slot, FREE);
      else isEmpty = false;
    }
    return isEmpty;
  }
}

export function powerOfTwoFrom(count: number): number {
  return count <= 1 ? count : 1 << (32 - Math.clz32(count - 1));
}

/** @internal */
export function bucketsByTable({ tableCount, buckets, expansion }: CuckooHeader): number[] {
  const counts = [buckets];
  while (counts.length < tableCount) counts.push(counts[counts.length - 1] * expansion);
  return counts;
}

function headerFor(options: CuckooOptions): CuckooHeader {
  const {
    capacity = DEFAULT_CUCKOO.capacity,
    bucketSize = DEFAULT_CUCKOO.bucketSize,
    maxIterations = DEFAULT_CUCKOO.maxIterations,
    expansion = DEFAULT_CUCKOO.expansion,
  } = options;
  requireWithin('bucketSize', bucketSize, 1, MAX_BUCKET_SIZE);
  requireWithin('capacity', capacity, 2 * bucketSize, MAX_CAPACITY);
  return {
    tableCount: 1,
    buckets: powerOfTwoFrom((capacity / bucketSize) | 0),
    size: 0,
    deletions: 0,
    bucketSize,
    maxIterations: requireWithin('maxIterations', maxIterations, 1, MAX_ITERATIONS),
    expansion: powerOfTwoFrom(requireWithin('expansion', expansion, 0, MAX_EXPANSION)),
  };
}
