import { type Heap, int32At, offsetOf } from '@russet/bytes';
import { HASH, NEXT } from './entry';
import type { EntryTable } from './entry-table';

const CAPACITY = 64;
/** Chains are followed this far, which reaches nearly every key. */
const DEPTH = 3;
/** An entry with a short key and value ends about here, often in the next cache line. */
const SECOND_LINE = 40;

/**
 * Pulls the memory that several look-ups will need into the cache. One look-up waits for its bucket and then for each
 * entry in turn; here the loads of a round do not depend on one another, so the processor overlaps their misses.
 */
export class Prefetcher {
  private readonly hashes = new Int32Array(CAPACITY);
  private readonly entries = new Int32Array(CAPACITY);
  private readonly heads: (Int32Array | undefined)[] = new Array(CAPACITY).fill(undefined);
  private count = 0;
  /** Uses the loaded values, or the compiler would drop the loads. */
  sink = 0;

  add(table: EntryTable, hash: number): void {
    if (this.count === CAPACITY) return;
    this.heads[this.count] = table.bucketsOf(hash).heads;
    this.hashes[this.count++] = hash;
  }

  run(heap: Heap): void {
    const { hashes, entries, heads, count } = this;
    for (let i = 0; i < count; i++) {
      const buckets = heads[i] as Int32Array;
      entries[i] = buckets[hashes[i] & (buckets.length - 1)];
    }
    for (let i = 0; i < count; i++) heads[i] = undefined;
    for (let depth = 0, open = count; depth < DEPTH && open > 0; depth++)
      open = this.followChains(heap, open);
    this.count = 0;
  }

  /** Reads one entry of each chain, and keeps those that have not reached their hash yet. */
  private followChains(heap: Heap, count: number): number {
    const { hashes, entries } = this;
    let sum = 0;
    let open = 0;
    for (let i = 0; i < count; i++) {
      const entry = entries[i];
      if (entry <= 0) continue;
      const bytes = heap.bytes(entry);
      const at = offsetOf(entry);
      sum += bytes[at] + bytes[(at + SECOND_LINE) & (bytes.length - 1)];
    }
    this.sink = sum;
    for (let i = 0; i < count; i++) {
      const entry = entries[i];
      if (entry <= 0) continue;
      const view = heap.view(entry);
      if (int32At(view, offsetOf(entry) + HASH) === hashes[i]) continue;
      hashes[open] = hashes[i];
      entries[open++] = int32At(view, offsetOf(entry) + NEXT);
    }
    return open;
  }
}
