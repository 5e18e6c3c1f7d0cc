import { parseDouble, Slice, scratch } from '@russet/bytes/internals';
import {
  Encoding,
  type EntryTable,
  prefetchLookUps,
  prefetchSearches,
  type Skiplist,
  willLookUp,
  willSearch,
} from '@russet/containers/internals';
import type { RequestBatch } from '@russet/resp';
import type { Database } from '../data/database';
import type { ReadonlyEntry } from '../data/entry';

/** Smaller tables stay in the processor's cache by themselves. */
const MIN_KEYS = 2000;
const MIN_ENTRIES = 20_000;
const MIN_HEAP_BYTES = 1024 * 1024;

// In use only inside `lookAhead`, which calls nobody's code.
const key = scratch(() => new Slice());
const argument = scratch(() => new Slice());
const lists: (Skiplist | undefined)[] = [];
const memberHashes: number[] = [];

/**
 * Warms the cache for a batch of pipelined requests, which takes most of the cost out of a large table. It guesses
 * that the first argument is a key and that a member follows; a wrong guess costs only time.
 */
export function lookAhead(db: Database, batch: RequestBatch, bytes: Uint8Array): void {
  const { table } = db;
  const { dict, heap } = table;
  if (batch.size < 2 || heap.usedBytes < MIN_HEAP_BYTES) return;
  if (dict.size >= MIN_KEYS) {
    for (let i = 0; i < batch.size; i++) {
      const count = batch.argumentCount(i);
      const position = count > 3 && runsScript(batch.argument(bytes, i, 0, key)) ? 3 : 1;
      if (count > 1) willLookUp(dict, dict.hash(batch.argument(bytes, i, position, key)));
    }
    table.prefetchValues(prefetchLookUps(heap));
  }
  if (table.objects.length + table.headerCount === 0 || batch.argumentCount(0) < 3) return;
  const { entries } = db.core;
  const mark = entries.mark();
  // Looking up every key, only to find most values small, would not pay. So the first request speaks for all.
  const first = open(db, batch.argument(bytes, 0, 1, key));
  if (largeTableOf(first) !== undefined) prefetchMembers(db, batch, bytes, first);
  entries.unwind(mark);
}

/** EVAL, EVALSHA and FCALL, whose keys start at the third argument, by their first two letters in any case. */
function runsScript({ bytes, start }: Slice): boolean {
  const letters = (bytes[start] << 8) | bytes[start + 1] | 0x2020;
  return letters === 0x6576 || letters === 0x6663;
}

/** Takes no step of a rehash, which has its own use for the prefetcher. */
function open(db: Database, name: Slice): ReadonlyEntry | undefined {
  const ref = db.table.dict.search(name);
  return ref === 0 ? undefined : db.open(ref);
}

function largeTableOf(entry: ReadonlyEntry | undefined): EntryTable | undefined {
  const table = entry?.object?.table;
  return table !== undefined && table.size >= MIN_ENTRIES ? table : undefined;
}

/** `entry` is that of `key`. */
function prefetchMembers(
  db: Database,
  batch: RequestBatch,
  bytes: Uint8Array,
  entry: ReadonlyEntry | undefined,
): void {
  const { heap } = db.table;
  let hasLists = false;
  for (let i = 0; i < batch.size; i++) {
    lists[i] = undefined;
    memberHashes[i] = 0;
    const count = batch.argumentCount(i);
    if (count < 3) continue;
    if (!batch.argument(bytes, i, 1, argument).equals(key))
      entry = open(db, batch.argument(bytes, i, 1, key));
    const table = largeTableOf(entry);
    if (table === undefined) continue;
    const isSorted = entry?.encoding === Encoding.SortedSetSkiplist;
    // In ZADD and ZINCRBY a score comes before the member.
    memberHashes[i] = table.hash(batch.argument(bytes, i, isSorted ? count - 1 : 2, argument));
    willLookUp(table, memberHashes[i]);
    if (isSorted) lists[i] = entry?.object as Skiplist;
    hasLists ||= isSorted;
  }
  prefetchLookUps(heap);
  if (!hasLists) return;
  for (let i = 0; i < batch.size; i++) {
    const list = lists[i];
    if (list !== undefined) noteSearches(list, batch, bytes, i);
    lists[i] = undefined;
  }
  prefetchSearches(heap);
}

/** These commands search for the score that a member has, and the first two for the one that it gets. */
function noteSearches(list: Skiplist, batch: RequestBatch, bytes: Uint8Array, i: number): void {
  const name = batch.argument(bytes, i, 0, argument);
  const increments = name.is('zincrby');
  const scores = increments || name.is('zadd');
  if (!(scores || name.is('zrank') || name.is('zrevrank') || name.is('zrem'))) return;
  const last = batch.argumentCount(i) - 1;
  const node = list.table.search(batch.argument(bytes, i, last, argument), memberHashes[i]);
  const old = node === 0 ? 0 : list.scoreAt(node);
  if (node !== 0) willSearch(list, old);
  const given = scores ? parseDouble(batch.argument(bytes, i, last - 1, argument)) : undefined;
  if (given !== undefined) willSearch(list, increments ? old + given : given);
}
