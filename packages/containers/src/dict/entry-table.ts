import {
  blockSizeFor,
  copyBytes,
  type Heap,
  int32At,
  invariant,
  OutOfMemoryError,
  offsetOf,
  type Ref,
  Slice,
  setInt32At,
} from '@russet/bytes/internals';
import type { Context } from '../context';
import { Buckets } from './buckets';
import {
  entrySize,
  HASH,
  HEADER,
  hashOf,
  keyLengthIn,
  nextOf,
  readKey,
  setLengths,
  TAG,
  valueCapacityOf,
  valueLengthIn,
} from './entry';
import { type HashFunction, hashBytes } from './hash-function';
import { prefetchChains, prefetchLookUps, willLookUp } from './prefetch';
import type { TableImage } from './table-image';

const MIN_BUCKETS = 4;
const MIN_LOAD = 0.1;
/** A rehash step gives up after this many empty buckets. */
const EMPTY_VISITS = 10;
/** A table this large is not in the cache, so a rehash fetches its chains a window ahead. */
const LARGE_TABLE = 16_384;
const REHASH_WINDOW = 64;

/**
 * Redis's dict at the level of heap entries: chained buckets, and a second table while a resize
 * moves them over a bucket at a time. A `Ref` stays valid until its own entry is removed, resized or compacted.
 */
export class EntryTable {
  size = 0;
  /** The capacity of all entries. */
  entryBytes = 0;
  main: Buckets;
  /** The table being filled. It gets every new key, and has had the buckets of `main` below `rehashIndex`. */
  target: Buckets | undefined = undefined;
  rehashIndex = 0;
  readonly heap: Heap;
  /** The table's owner tells it of each change, since only the owner knows when an entry is complete. */
  image: TableImage | undefined = undefined;
  private compactCursor = 0;

  constructor(
    readonly context: Context,
    expectedSize = 0,
    private readonly hashFunction: HashFunction = hashBytes,
  ) {
    this.heap = context.heap;
    this.main = new Buckets(this.heap, bucketsFor(expectedSize));
  }

  hash(key: Slice): number {
    return this.hashFunction(key, this.context.hashSeed);
  }

  /** The entry of `key`, or 0. */
  find(key: Slice, hash = this.hash(key)): Ref {
    if (this.target !== undefined) this.rehash(1);
    return this.search(key, hash);
  }

  /** Adds a key that is not present, with a zero tag and room for a value that the caller then writes. */
  insert(key: Slice, valueLength: number, hash = this.hash(key)): Ref {
    const { heap } = this;
    // Searches move a resize on. A table that is only added to would outgrow the new buckets too.
    if (this.target !== undefined && this.size > this.target.mask) this.rehash(2);
    if (this.size >= (this.main.mask + 1) * this.context.maxLoad) this.reserve(this.size + 1);
    const size = entrySize(key.length, valueLength);
    const entry = heap.allocate(size);
    const view = heap.view(entry);
    const at = offsetOf(entry);
    setInt32At(view, at + HASH, hash);
    setInt32At(view, at + TAG, 0);
    setLengths(view, entry, key.length, valueLength);
    key.copyTo(heap.bytes(entry), at + HEADER);
    (this.target ?? this.main).link(entry, hash);
    this.entryBytes += blockSizeFor(size);
    this.size++;
    return entry;
  }

  remove(entry: Ref): void {
    this.removeInPlace(entry);
    if (this.target !== undefined) this.rehash(1);
    else this.shrinkIfSparse();
  }

  /** Leaves every other entry where it is, so a `scan` may do this to the entry that it visits. */
  removeInPlace(entry: Ref): void {
    const hash = hashOf(this.heap, entry);
    this.holderOf(entry, hash).unlink(entry, hash);
    this.entryBytes -= this.heap.capacity(entry);
    this.heap.free(entry);
    this.size--;
  }

  /**
   * Changes the value's length, keeping its leading bytes, in the smallest block that
   * holds `capacity` bytes of value. Returns the entry, which may have moved.
   */
  resizeValue(entry: Ref, length: number, capacity = length): Ref {
    const view = this.heap.view(entry);
    const keyLength = keyLengthIn(view, entry);
    const size = entrySize(keyLength, capacity);
    if (blockSizeFor(size) !== this.heap.capacity(entry)) return this.move(entry, size, length);
    setLengths(view, entry, keyLength, length);
    return entry;
  }

  /** Starts growing to hold `size` entries, unless a resize is under way. */
  reserve(size: number): void {
    if (this.target === undefined && size > this.main.mask + 1) this.startResize(size);
  }

  /** Moves up to `steps` chains to the new table, and says whether more remain. */
  rehash(steps: number): boolean {
    const { heap, main, target } = this;
    if (target === undefined) return false;
    for (
      let visits = steps * EMPTY_VISITS;
      steps > 0 && visits > 0 && this.rehashIndex <= main.mask;
      visits--
    ) {
      const index = this.rehashIndex++;
      if (index % REHASH_WINDOW === 0 && main.mask >= LARGE_TABLE)
        prefetchChains(heap, main.heads, index, REHASH_WINDOW);
      if (main.heads[index] === 0) continue;
      this.relink(main.take(index), target);
      steps--;
    }
    if (this.rehashIndex <= main.mask) return true;
    main.release();
    this.main = target;
    this.target = undefined;
    this.rehashIndex = 0;
    this.shrinkIfSparse();
    return this.target !== undefined;
  }

  /**
   * Visits the entries at a cursor and returns the next cursor, or 0 at the end. The cursor counts
   * with its bits reversed, so a walk meets every entry that stays present, however the table is
   * resized between calls. `visit` may resize the value of the entry that it is given, but no more.
   */
  scan(cursor: number, visit: (entry: Ref) => void): number {
    const { main, target } = this;
    if (target === undefined) {
      this.visitChain(main.heads[cursor & main.mask], visit);
      return nextCursor(cursor, main.mask);
    }
    const small = main.mask < target.mask ? main : target;
    const large = small === main ? target : main;
    this.visitChain(small.heads[cursor & small.mask], visit);
    do {
      this.visitChain(large.heads[cursor & large.mask], visit);
      cursor = nextCursor(cursor, large.mask);
    } while (cursor & (small.mask ^ large.mask));
    return cursor;
  }

  /** Pulls the chains of the next few scans into the cache together. */
  prefetchScan(cursor: number, steps: number): void {
    const { mask } = this.main;
    if (mask < LARGE_TABLE) return;
    for (let i = Math.min(steps, REHASH_WINDOW); i > 0; i--, cursor = nextCursor(cursor, mask))
      willLookUp(this, cursor);
    prefetchLookUps(this.heap);
  }

  /** Visits every entry once. `visit` must not use this table, since even `find` rehashes. */
  forEach(visit: (entry: Ref) => void): void {
    for (const { heads } of this.tables()) {
      for (let index = 0; index < heads.length; index++) this.visitChain(heads[index], visit);
    }
  }

  /** All entries, for walks that use or change the table as they go. */
  entries(): Int32Array {
    const entries = new Int32Array(this.size);
    let count = 0;
    this.forEach((entry) => {
      entries[count++] = entry;
    });
    return entries;
  }

  /** Every entry is equally likely: draw a bucket and a depth until they name one. 0 if there are none. */
  randomEntry(): Ref {
    if (this.size === 0) return 0;
    this.rehash(1);
    const { main, target, rehashIndex } = this;
    const { random } = this.context;
    const unmoved = main.mask + 1 - rehashIndex;
    const buckets = unmoved + (target === undefined ? 0 : target.mask + 1);
    const depths = Math.max(main.longestChain, target?.longestChain ?? 0);
    for (;;) {
      const draw = random.below(buckets);
      let entry = draw < unmoved ? main.heads[rehashIndex + draw] : (target as Buckets).heads[draw - unmoved];
      if (entry === 0) continue;
      for (let depth = random.below(depths); depth > 0 && entry !== 0; depth--)
        entry = nextOf(this.heap, entry);
      if (entry !== 0) return entry;
    }
  }

  memoryUsage(): number {
    return this.entryBytes + this.main.byteLength + (this.target?.byteLength ?? 0);
  }

  /** A copy with the same keys, tags and values. */
  clone(): EntryTable {
    const { heap } = this;
    const copy = new EntryTable(this.context, this.size, this.hashFunction);
    const key = new Slice();
    this.forEach((entry) => {
      const valueLength = valueLengthIn(heap.view(entry), entry);
      const twin = copy.insert(readKey(heap, entry, key), valueLength, hashOf(heap, entry));
      copyBytes(
        key.bytes,
        offsetOf(entry) + TAG,
        key.end + valueLength,
        heap.bytes(twin),
        offsetOf(twin) + TAG,
      );
    });
    return copy;
  }

  /** As `LargeValue.release`. `onEntry` sees each entry just before it is freed. */
  release(budget: number, onEntry?: (entry: Ref) => void): boolean {
    this.image?.preserveAll();
    // Sharing the rehash cursor lets this carry on from any state, over `main` and then `target`.
    for (; budget > 0; budget--) {
      if (this.rehashIndex > this.main.mask) {
        this.main.release();
        if (this.target === undefined) return true;
        this.main = this.target;
        this.target = undefined;
        this.rehashIndex = 0;
      }
      for (let entry = this.main.take(this.rehashIndex++), next = 0; entry !== 0; entry = next) {
        next = nextOf(this.heap, entry);
        onEntry?.(entry);
        this.heap.free(entry);
      }
    }
    return false;
  }

  /** As `LargeValue.compact`. `onMove` lets the owner mend its own pointers; `from` is already freed. */
  compact(budget: number, onMove?: (from: Ref, to: Ref) => void): boolean {
    const visit = (entry: Ref) => {
      if (!this.heap.shouldMove(entry)) return;
      const moved = this.relocate(entry);
      this.image?.moved(entry, moved);
      onMove?.(entry, moved);
    };
    do this.compactCursor = this.scan(this.compactCursor, visit);
    while (this.compactCursor !== 0 && --budget > 0);
    return this.compactCursor === 0;
  }

  /** Moves an entry to a fresh block of the same size. */
  relocate(entry: Ref): Ref {
    return this.move(entry, this.heap.capacity(entry), valueLengthIn(this.heap.view(entry), entry));
  }

  tables(): Buckets[] {
    return this.target === undefined ? [this.main] : [this.main, this.target];
  }

  check(): void {
    const { heap } = this;
    const count = this.tables().reduce((sum, table) => sum + table.check(), 0);
    invariant(count === this.size, 'the dict counts its entries');
    const key = new Slice();
    let bytes = 0;
    this.forEach((entry) => {
      const hash = this.hash(readKey(heap, entry, key));
      invariant(this.search(key, hash) === entry, 'each key leads to its entry');
      invariant(
        valueLengthIn(heap.view(entry), entry) <= valueCapacityOf(heap, entry),
        'a value fits its block',
      );
      bytes += heap.capacity(entry);
    });
    invariant(bytes === this.entryBytes, 'the dict counts its bytes');
  }

  /** Whether the old table may still hold a key with this hash. */
  mayBeInMain(hash: number): boolean {
    return (hash & this.main.mask) >= this.rehashIndex;
  }

  /** As `find`, without a step of the rehash: the old table first, then the new. */
  search(key: Slice, hash = this.hash(key)): Ref {
    const entry = this.mayBeInMain(hash) ? this.main.find(key, hash) : 0;
    return entry !== 0 || this.target === undefined ? entry : this.target.find(key, hash);
  }

  private holderOf(entry: Ref, hash: number): Buckets {
    const { main, target } = this;
    return target === undefined || (this.mayBeInMain(hash) && main.holds(entry, hash)) ? main : target;
  }

  private relink(first: Ref, target: Buckets): void {
    for (let entry = first, next = 0; entry !== 0; entry = next) {
      next = nextOf(this.heap, entry);
      target.link(entry, hashOf(this.heap, entry));
    }
  }

  private visitChain(first: Ref, visit: (entry: Ref) => void): void {
    for (let entry = first, next = 0; entry !== 0; entry = next) {
      next = nextOf(this.heap, entry);
      visit(entry);
    }
  }

  private move(entry: Ref, size: number, valueLength: number): Ref {
    const { heap } = this;
    const view = heap.view(entry);
    const at = offsetOf(entry);
    const keyLength = keyLengthIn(view, entry);
    const kept = HEADER + keyLength + Math.min(valueLength, valueLengthIn(view, entry));
    const moved = heap.allocate(size);
    copyBytes(heap.bytes(entry), at, at + kept, heap.bytes(moved), offsetOf(moved));
    setLengths(heap.view(moved), moved, keyLength, valueLength);
    const hash = int32At(view, at + HASH);
    this.holderOf(entry, hash).replace(entry, moved, hash);
    this.entryBytes += blockSizeFor(size) - heap.capacity(entry);
    heap.free(entry);
    return moved;
  }

  private shrinkIfSparse(): void {
    const buckets = this.main.mask + 1;
    if (buckets > MIN_BUCKETS && this.size <= buckets * MIN_LOAD) this.startResize(this.size);
  }

  private startResize(size: number): void {
    try {
      this.target = new Buckets(this.heap, bucketsFor(size));
    } catch (error) {
      // The table still works at its present size, and a removal must not fail for want of memory.
      if (!(error instanceof OutOfMemoryError)) throw error;
      return;
    }
    if (this.size > 0) return;
    this.main.release();
    this.main = this.target;
    this.target = undefined;
  }
}

function bucketsFor(size: number): number {
  return size <= MIN_BUCKETS ? MIN_BUCKETS : 1 << Math.min(30, 32 - Math.clz32(size - 1));
}

/** Adds one at the mask's top bit, carrying downwards. */
function nextCursor(cursor: number, mask: number): number {
  const zeros = ~cursor & mask;
  if (zeros === 0) return 0;
  const bit = 1 << (31 - Math.clz32(zeros));
  return (cursor & (bit - 1)) | bit;
}
