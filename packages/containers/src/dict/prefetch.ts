import { type Heap, int32At, offsetOf } from '@russet/bytes/internals';
import { BUCKET_BYTES, headAt } from './buckets';
import { HASH, NEXT } from './entry';
import type { EntryTable } from './entry-table';
import { Side } from './header';

/*
 * Pulls the memory of several chains into the cache. One look-up waits for its bucket and then for each entry
 * in turn; here the loads of a round do not depend on one another, so the processor overlaps their misses.
 */

const CAPACITY = 64;
/** Chains are followed this far, which reaches nearly every key. */
const DEPTH = 3;
/** An entry with a short key and value ends about here, often in the next cache line. */
const SECOND_LINE = 40;
const SHORT_KEY_END = 23;

// Scratch space for one round of prefetching; the last slot of `entries` takes the loaded values, or they would be optimised away.
const hashes = new Int32Array(CAPACITY);
const entries = new Int32Array(CAPACITY + 1);
/** 0 for a chain that is followed to its end, as one without hashes must be. */
const areHashed = new Uint8Array(CAPACITY);
const bucketOffsets = new Int32Array(CAPACITY);
let wantedCount = 0;

export const prefetchedEntries = new Int32Array(CAPACITY);
let metCount = 0;

/** Notes a look-up for the next `prefetchLookUps`, before which no table may be used. */
export function willLookUp(table: EntryTable, hash: number): void {
  if (table.mayBeInMain(hash)) want(table, Side.Main, hash);
  if (table.isRehashing) want(table, Side.Target, hash);
}

function want(table: EntryTable, side: Side, hash: number): void {
  if (wantedCount === CAPACITY) return;
  const heads = table.headsOf(side);
  entries[wantedCount] = heads;
  bucketOffsets[wantedCount] = offsetOf(heads) + (hash & table.maskOf(side)) * BUCKET_BYTES;
  areHashed[wantedCount] = table.kind.storesHashes ? 1 : 0;
  hashes[wantedCount++] = hash;
}

/**
 * Returns how many entries with a wanted hash it met. They are in `prefetchedEntries`, in no order. For keys that
 * `areNew`, the entries' headers are enough.
 */
export function prefetchLookUps(heap: Heap, areNew = false): number {
  const count = wantedCount;
  for (let i = 0; i < count; i++) entries[i] = int32At(heap.view(entries[i]), bucketOffsets[i]);
  wantedCount = 0;
  followChains(heap, count, areNew ? HASH : SECOND_LINE);
  return metCount;
}

/** The whole chains of `count` buckets of the main table, at most 64. */
export function prefetchChains(table: EntryTable, from: number, count: number): void {
  for (let i = 0; i < count; i++) {
    entries[i] = headAt(table, Side.Main, from + i);
    areHashed[i] = 0;
  }
  followChains(table.heap, count, table.kind.storesHashes ? HASH : SHORT_KEY_END);
}

/** The headers of `count` dicts, at most 64, and then their first buckets, which are all that a small one has. */
export function prefetchTables(heap: Heap, headers: Int32Array, count: number): void {
  for (let i = 0; i < count; i++)
    entries[i] = int32At(heap.view(headers[i]), offsetOf(headers[i]) + Side.Main);
  touchEntries(heap, count, 0);
}

/** Reads each entry at its start and at `reach`. */
function followChains(heap: Heap, count: number, reach: number): void {
  metCount = 0;
  for (let depth = 0; depth < DEPTH && count > 0; depth++) {
    touchEntries(heap, count, reach);
    count = stepPastMismatches(heap, count);
  }
}

function touchEntries(heap: Heap, count: number, reach: number): void {
  let sum = 0;
  for (let i = 0; i < count; i++) {
    const entry = entries[i];
    if (entry <= 0) continue;
    const bytes = heap.bytes(entry);
    const at = offsetOf(entry);
    sum += bytes[at] + bytes[(at + reach) & (bytes.length - 1)];
  }
  entries[CAPACITY] = sum;
}

/** Keeps the chains that have not reached their hash yet, and returns how many those are. */
function stepPastMismatches(heap: Heap, count: number): number {
  let open = 0;
  for (let i = 0; i < count; i++) {
    const entry = entries[i];
    if (entry <= 0) continue;
    const view = heap.view(entry);
    if (areHashed[i] !== 0 && int32At(view, offsetOf(entry) + HASH) === hashes[i]) {
      prefetchedEntries[metCount++] = entry;
      continue;
    }
    hashes[open] = hashes[i];
    areHashed[open] = areHashed[i];
    entries[open++] = int32At(view, offsetOf(entry) + NEXT);
  }
  return open;
}
