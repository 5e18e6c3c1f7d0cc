import {
  blockSizeFor,
  copyBytes,
  invariant,
  OutOfMemoryError,
  offsetOf,
  type Ref,
  Slice,
  setInt32At,
} from '@russet/bytes/internals';
import type { Context } from '../context';
import {
  allocateBuckets,
  checkBuckets,
  compactBuckets,
  findIn,
  freeBuckets,
  holds,
  link,
  replace,
  take,
  unlink,
} from './buckets';
import {
  BARE_HEADER,
  entrySize,
  HASH,
  HASHED_HEADER,
  HEADER,
  keyOffsetFor,
  nextOf,
  readKey,
  readValue,
  setTagIn,
  setValueLength,
  UNTAGGED_HEADER,
  valueCapacityOf,
  valueLengthIn,
  valueOffsetIn,
  writeKey,
} from './entry';
import { Side, TABLE_HEADER, TableHeader, WITH_VALUES } from './header';
import { prefetchChains, prefetchLookUps, willLookUp } from './prefetch';
import { drawEntry, sampleEntries } from './sampling';
import { nextCursor, scanChains, visitChain } from './scanning';
import type { TableImage } from './table-image';

const MIN_BUCKETS = 4;
/** Their offsets still fit 31 bits. */
const MAX_BUCKET_BITS = 29;
const MIN_LOAD = 0.1;
/** A rehash step gives up after this many empty buckets. */
const EMPTY_VISITS = 10;
/** A table this large is not in the cache, so a rehash fetches its chains a window ahead. */
const LARGE_TABLE = 16_384;
const REHASH_WINDOW = 64;

/** In place of an expected size: makes only a handle, to `open` on dicts that exist. */
export const UNOPENED = -1;

/**
 * Redis's dict at the level of heap entries: chained buckets, and a second table while a resize
 * moves them over a bucket at a time. A `Ref` stays valid until its own entry is removed, resized or compacted.
 */
export class EntryTable extends TableHeader {
  /** The table's owner tells it of each change, since only the owner knows when an entry is complete. */
  image: TableImage | undefined = undefined;
  private compactCursor = 0;

  constructor(context: Context, expectedSize = 0, kind = WITH_VALUES) {
    super(context, kind);
    if (expectedSize === UNOPENED) return;
    this.open(this.heap.allocateZeroed(TABLE_HEADER + kind.ownerBytes));
    try {
      allocateBuckets(this, Side.Main, bucketsFor(expectedSize));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** As the large form of a set. */
  get table(): this {
    return this;
  }

  /** The entry of `key`, or 0. */
  find(key: Slice, hash = this.hash(key)): Ref {
    if (!this.isRehashing) return findIn(this, Side.Main, key, hash);
    this.rehash(1);
    return this.search(key, hash);
  }

  /** Adds a key that is not present, with a zero tag and room for a value that the caller then writes. */
  insert(key: Slice, valueLength: number, hash = this.hash(key)): Ref {
    const entry = this.add(key, hash, HEADER, valueLength);
    const view = this.heap.view(entry);
    setValueLength(view, entry, valueLength);
    setTagIn(view, entry, 0);
    return entry;
  }

  /** The same without the room for a tag. */
  insertUntagged(key: Slice, valueLength: number, hash: number): Ref {
    const entry = this.add(key, hash, UNTAGGED_HEADER, valueLength);
    setValueLength(this.heap.view(entry), entry, valueLength);
    return entry;
  }

  /** Gives an untagged entry a zero tag, and returns it in its new block. */
  addTag(entry: Ref): Ref {
    const { heap } = this;
    const key = readKey(heap, entry, new Slice());
    const value = readValue(heap, entry, new Slice());
    const keyOffset = keyOffsetFor(HEADER, key.length);
    const tagged = this.copy(entry, entrySize(keyOffset + key.length, value.length), UNTAGGED_HEADER);
    const view = heap.view(tagged);
    writeKey(heap, tagged, keyOffset, key);
    value.copyTo(heap.bytes(tagged), valueOffsetIn(view, tagged));
    setValueLength(view, tagged, value.length);
    setTagIn(view, tagged, 0);
    return this.supersede(entry, tagged);
  }

  /** Adds a key that is not present, with no tag or value, after `ownerBytes` that the caller then writes. */
  insertBare(key: Slice, ownerBytes = 0, hash = this.hash(key)): Ref {
    return this.add(key, hash, (this.kind.storesHashes ? HASHED_HEADER : BARE_HEADER) + ownerBytes, 0);
  }

  remove(entry: Ref): void {
    this.removeInPlace(entry);
    if (this.isRehashing) this.rehash(1);
    else this.shrinkIfSparse();
  }

  /** Leaves every other entry where it is, so a `scan` may do this to the entry that it visits. */
  removeInPlace(entry: Ref): void {
    const hash = this.hashOf(entry);
    unlink(this, this.sideOf(entry, hash), entry, hash);
    this.count(-1, -this.heap.free(entry));
  }

  /** The value, which is empty for a bare entry. */
  readValue(entry: Ref, into: Slice): Slice {
    return this.kind.hasValues ? readValue(this.heap, entry, into) : into.point(into.bytes, 0, 0);
  }

  /**
   * Changes the value's length, keeping its leading bytes, in the smallest block that
   * holds `capacity` bytes of value. Returns the entry, which may have moved.
   */
  resizeValue(entry: Ref, length: number, capacity = length): Ref {
    const { heap } = this;
    const view = heap.view(entry);
    const valueOffset = valueOffsetIn(view, entry) - offsetOf(entry);
    const size = entrySize(valueOffset, capacity);
    if (blockSizeFor(size) !== heap.capacity(entry))
      entry = this.move(entry, size, valueOffset + Math.min(length, valueLengthIn(view, entry)));
    setValueLength(heap.view(entry), entry, length);
    return entry;
  }

  /** Starts growing to hold `size` entries, unless a resize is under way. */
  reserve(size: number): void {
    if (!this.isRehashing && bucketsFor(size) > this.maskOf(Side.Main) + 1) this.startResize(size);
  }

  /** Moves up to `steps` chains to the new table, and says whether more remain. */
  rehash(steps: number): boolean {
    if (!this.isRehashing) return false;
    const { heap } = this;
    const mask = this.maskOf(Side.Main);
    let index = this.rehashIndex;
    for (let visits = steps * EMPTY_VISITS; steps > 0 && visits > 0 && index <= mask; visits--, index++) {
      if (index % REHASH_WINDOW === 0 && mask >= LARGE_TABLE) prefetchChains(this, index, REHASH_WINDOW);
      let entry = take(this, Side.Main, index);
      if (entry !== 0) steps--;
      for (let next = 0; entry !== 0; entry = next) {
        next = nextOf(heap, entry);
        link(this, Side.Target, entry, this.hashOf(entry));
      }
    }
    this.setRehashIndex(index);
    if (index <= mask) return true;
    this.dropMain();
    this.shrinkIfSparse();
    return this.isRehashing;
  }

  /**
   * Visits the entries at a cursor and returns the next cursor, or 0 at the end. A walk meets every entry that stays
   * present, however the table is resized between calls. `visit` may resize the value of its entry, but no more.
   */
  scan(cursor: number, visit: (entry: Ref) => void): number {
    return scanChains(this, cursor, visit);
  }

  /** Pulls the chains of the next few scans into the cache together. */
  prefetchScan(cursor: number, steps: number): void {
    const mask = this.maskOf(Side.Main);
    if (mask < LARGE_TABLE) return;
    for (let i = Math.min(steps, REHASH_WINDOW); i > 0; i--, cursor = nextCursor(cursor, mask))
      willLookUp(this, cursor);
    prefetchLookUps(this.heap);
  }

  /** Visits every entry once. `visit` must not use this table, since even `find` rehashes. */
  forEach(visit: (entry: Ref) => void): void {
    for (const side of this.sides()) {
      for (let index = 0, mask = this.maskOf(side); index <= mask; index++)
        visitChain(this, side, index, visit);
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

  /** Every entry is equally likely. 0 if there are none. */
  randomEntry(): Ref {
    if (this.size === 0) return 0;
    this.rehash(1);
    return drawEntry(this);
  }

  /** Fills `into` with different entries, quickly but not fairly, and returns their number. */
  someEntries(into: Int32Array): number {
    return sampleEntries(this, into);
  }

  memoryUsage(): number {
    const { heap, ref } = this;
    if (ref === 0) return 0;
    const targetBytes = this.isRehashing ? heap.capacity(this.headsOf(Side.Target)) : 0;
    return this.entryBytes + heap.capacity(ref) + heap.capacity(this.headsOf(Side.Main)) + targetBytes;
  }

  /** A copy with the same keys, tags and values. */
  clone(): EntryTable {
    const { heap } = this;
    const copy = new EntryTable(this.context, this.size, this.kind);
    this.forEach((entry) => {
      const size = heap.capacity(entry);
      link(copy, Side.Main, this.copy(entry, size, size), this.hashOf(entry));
      copy.count(1, size);
    });
    return copy;
  }

  /** As `LargeValue.release`. `onEntry` sees each entry just before it is freed. */
  release(budget: number, onEntry?: (entry: Ref) => void): boolean {
    const { heap } = this;
    this.image?.preserveAll();
    // Sharing the rehash index lets this carry on from any state, over the main table and then the target.
    while (this.ref !== 0 && budget > 0) {
      const mask = this.maskOf(Side.Main);
      let index = this.rehashIndex;
      for (; index <= mask && budget > 0; index++, budget--) {
        for (let entry = take(this, Side.Main, index), next = 0; entry !== 0; entry = next) {
          next = nextOf(heap, entry);
          onEntry?.(entry);
          heap.free(entry);
        }
      }
      this.setRehashIndex(index);
      if (index <= mask) break;
      this.dropMain();
      if (this.headsOf(Side.Main) === 0) this.close();
    }
    return this.ref === 0;
  }

  /**
   * As `LargeValue.compact`. The header may move too, which makes every other handle on it invalid.
   * `onMove` lets the owner mend its own pointers to an entry; `from` is already freed.
   */
  compact(budget: number, onMove?: (from: Ref, to: Ref) => void): boolean {
    const { heap } = this;
    if (heap.shouldMove(this.ref)) this.open(heap.relocate(this.ref));
    compactBuckets(this, Side.Main);
    compactBuckets(this, Side.Target);
    const visit = (entry: Ref) => {
      if (!heap.shouldMove(entry)) return;
      const moved = this.move(entry, heap.capacity(entry), heap.capacity(entry));
      this.image?.moved(entry, moved);
      onMove?.(entry, moved);
    };
    do this.compactCursor = this.scan(this.compactCursor, visit);
    while (this.compactCursor !== 0 && --budget > 0);
    return this.compactCursor === 0;
  }

  sides(): Side[] {
    return this.isRehashing ? [Side.Main, Side.Target] : [Side.Main];
  }

  /** For each side, a view of its buckets, and a length that no chain has passed. */
  tables(): { heads: Int32Array; longestChain: number }[] {
    return this.sides().map((side) => {
      const heads = this.headsOf(side);
      return {
        heads: new Int32Array(this.heap.bytes(heads).buffer, offsetOf(heads), this.maskOf(side) + 1),
        longestChain: this.longestChainOf(side),
      };
    });
  }

  check(): void {
    const { heap } = this;
    const count = this.sides().reduce((sum, side) => sum + checkBuckets(this, side), 0);
    invariant(count === this.size, 'the dict counts its entries');
    const key = new Slice();
    let bytes = 0;
    this.forEach((entry) => {
      const hash = this.hash(readKey(heap, entry, key));
      invariant(this.search(key, hash) === entry, 'each key leads to its entry');
      invariant(this.readValue(entry, key).length <= valueCapacityOf(heap, entry), 'an entry fits its block');
      bytes += heap.capacity(entry);
    });
    invariant(bytes === this.entryBytes, 'the dict counts its bytes');
  }

  /** Whether the old table may still hold a key with this hash. */
  mayBeInMain(hash: number): boolean {
    return (hash & this.maskOf(Side.Main)) >= this.rehashIndex;
  }

  /** As `find`, without a step of the rehash: the old table first, then the new. */
  search(key: Slice, hash = this.hash(key)): Ref {
    const entry = this.mayBeInMain(hash) ? findIn(this, Side.Main, key, hash) : 0;
    return entry !== 0 || !this.isRehashing ? entry : findIn(this, Side.Target, key, hash);
  }

  private add(key: Slice, hash: number, headerBytes: number, valueLength: number): Ref {
    const { heap } = this;
    if (this.size > this.maskOf(Side.Main)) this.growIfFull();
    const keyOffset = keyOffsetFor(headerBytes, key.length);
    const size = entrySize(keyOffset + key.length, valueLength);
    const entry = heap.allocate(size);
    if (this.kind.storesHashes) setInt32At(heap.view(entry), offsetOf(entry) + HASH, hash);
    writeKey(heap, entry, keyOffset, key);
    link(this, this.isRehashing ? Side.Target : Side.Main, entry, hash);
    this.count(1, blockSizeFor(size));
    return entry;
  }

  private growIfFull(): void {
    const { size } = this;
    // Searches move a resize on. A table that is only added to would outgrow the new buckets too.
    if (this.isRehashing && size > this.maskOf(Side.Target)) this.rehash(2);
    if (size >= (this.maskOf(Side.Main) + 1) * this.context.maxLoad) this.reserve(size + 1);
  }

  private sideOf(entry: Ref, hash: number): Side {
    const isInMain = !this.isRehashing || (this.mayBeInMain(hash) && holds(this, Side.Main, entry, hash));
    return isInMain ? Side.Main : Side.Target;
  }

  private move(entry: Ref, size: number, keptBytes: number): Ref {
    return this.supersede(entry, this.copy(entry, size, keptBytes));
  }

  private copy(entry: Ref, size: number, keptBytes: number): Ref {
    const { heap } = this;
    const copy = heap.allocate(size);
    copyBytes(
      heap.bytes(entry),
      offsetOf(entry),
      offsetOf(entry) + keptBytes,
      heap.bytes(copy),
      offsetOf(copy),
    );
    return copy;
  }

  private supersede(entry: Ref, copy: Ref): Ref {
    const hash = this.hashOf(entry);
    replace(this, this.sideOf(entry, hash), entry, copy, hash);
    this.count(0, this.heap.capacity(copy) - this.heap.free(entry));
    return copy;
  }

  private shrinkIfSparse(): void {
    const buckets = this.maskOf(Side.Main) + 1;
    if (buckets > MIN_BUCKETS && this.size <= buckets * MIN_LOAD) this.startResize(this.size);
  }

  private startResize(size: number): void {
    try {
      allocateBuckets(this, Side.Target, bucketsFor(size));
    } catch (error) {
      // The table still works at its present size, and a removal must not fail for want of memory.
      if (!(error instanceof OutOfMemoryError)) throw error;
      return;
    }
    if (this.size === 0) this.dropMain();
  }

  /** The target, if there is one, takes the place of the emptied main table. */
  private dropMain(): void {
    const { Main, Target } = Side;
    freeBuckets(this, Main);
    this.setSide(Main, this.headsOf(Target), this.maskOf(Target), this.longestChainOf(Target));
    this.setSide(Target, 0, 0, 0);
    this.setRehashIndex(0);
  }
}

function bucketsFor(size: number): number {
  return size <= MIN_BUCKETS ? MIN_BUCKETS : 1 << Math.min(MAX_BUCKET_BITS, 32 - Math.clz32(size - 1));
}
